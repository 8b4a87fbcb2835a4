//! Lazy inputs over host slices that cross the bus in windows.

use crate::support::*;
use scanfold::ops::{Sub, Sum};
use scanfold::{InPlace, Queue, counting, gather, op, reversed, zip};

const LEN: usize = 2_500_001;

#[test]
fn each_array_and_position_finds_its_window() {
    let (x, table) = (data::<u32>(LEN), data::<u32>(LEN + 5));
    let run = |q: &Queue| {
        let (resident, mut output) = (q.upload(&x).unwrap(), x.clone());
        let mix = op!(|a: u32, b: u32| a * 3 + b);
        let mirrored = reversed(zip(zip(&x, counting(0u32, LEN), mix), &resident, mix));
        let looked_up = gather(&table, counting(5u32, LEN));
        let input = zip(zip(mirrored, &x, mix), zip(looked_up, InPlace, mix), mix);
        q.inclusive_scan(input, reversed(&mut output), Sum).unwrap();
        output
    };
    let expected = run(&Queue::cpu());
    for q in compiling_queues() {
        assert_same(&run(&discrete(q)), &expected, || format!("{q:?}"));
    }
}

#[test]
fn a_difference_may_read_its_output_on_either_side() {
    let x = data::<u32>(LEN);
    let run = |q: &Queue| {
        let (mut resident, mut on_host) = (q.upload(&x).unwrap(), x.clone());
        q.adjacent_difference(zip(InPlace, &x, Sum), reversed(&mut resident), Sub).unwrap();
        q.adjacent_difference_right(zip(InPlace, &resident, Sum), reversed(&mut on_host), Sub)
            .unwrap();
        on_host
    };
    let expected = run(&Queue::cpu());
    for q in compiling_queues() {
        assert_same(&run(&discrete(q)), &expected, || format!("{q:?}"));
    }
}
