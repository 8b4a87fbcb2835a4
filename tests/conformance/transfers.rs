//! Host slices on a GPU's queue, which cross the bus in windows when they are large.

use crate::model;
use crate::support::*;
use scanfold::ops::{BitOr, Sub, Sum};
use scanfold::{Error, InPlace, Queue, Ties};

/// Several rounds of the slots and a ragged end, and whole windows only.
const LENGTHS: [usize; 2] = [5_300_003, 1 << 21];

fn both_ways() -> impl Iterator<Item = Queue> {
    native_queues().flat_map(|q| [q.clone(), discrete(q)])
}

#[test]
fn windows_keep_the_float_order() {
    for len in LENGTHS {
        let input: Vec<f32> = (0..len).map(|at| rough(at) as f32).collect();
        let (inclusive, exclusive) =
            (model::scan(&input, -0.0, false), model::scan(&input, 0.3, true));
        for q in both_ways() {
            let context = || format!("{len} on {q:?}");
            assert_same(&q.cumsum(&input).unwrap(), &inclusive, context);
            let (mut pinned, mut total) = (q.pinned(len).unwrap(), q.upload([0.3]).unwrap());
            pinned.copy_from_slice(&input);
            assert_same(
                &[q.reduce(&pinned, 0.3, Sum).unwrap()],
                &[model::reduce(&input, 0.3)],
                context,
            );
            q.exclusive_scan_with_total(InPlace, &mut pinned, &mut total, InPlace, Sum).unwrap();
            assert_same(&pinned, &exclusive, context);
            q.reduce_into(&input, &mut total, InPlace, Sum).unwrap();
            assert_same(
                &total.to_vec().unwrap(),
                &[model::reduce(&input, 0.3 + model::pairwise(&input))],
                context,
            );
        }
    }
}

#[test]
fn differences_reach_into_the_next_window() {
    let (cpu, input) = (Queue::cpu(), data::<u32>(LENGTHS[0]));
    let (left, mut right) = (cpu.differences(&input).unwrap(), input.clone());
    cpu.adjacent_difference_right(InPlace, &mut right, Sub).unwrap();
    for q in both_ways() {
        let (mut ordinary, mut pinned) = (input.clone(), q.pinned(input.len()).unwrap());
        for host in [&mut ordinary[..], &mut pinned[..]] {
            q.copy(&input, &mut *host).unwrap();
            q.adjacent_difference(InPlace, &mut *host, Sub).unwrap();
            assert_same(host, &left, || format!("left on {q:?}"));
            q.copy(&input, &mut *host).unwrap();
            q.adjacent_difference_right(InPlace, &mut *host, Sub).unwrap();
            assert_same(host, &right, || format!("right on {q:?}"));
        }
        let mut buffer = q.allocate(input.len()).unwrap();
        q.adjacent_difference(&input, &mut buffer, Sub).unwrap();
        q.inclusive_scan(&buffer, &mut ordinary, Sum).unwrap();
        assert_same(&ordinary, &input, || format!("through a buffer on {q:?}"));
    }
}

#[test]
fn positions_count_from_the_first_window() {
    let mut input = vec![0u32; LENGTHS[0]];
    (input[1_600_000], input[4_300_000]) = (5, 5);
    for q in both_ways() {
        assert_eq!(q.max_loc(&input, Ties::First), Ok(Some((1_600_000, 5))));
        assert_eq!(q.max_loc(&input, Ties::Last), Ok(Some((4_300_000, 5))));
    }
}

#[test]
fn bools_come_back_into_pinned_memory() {
    for q in both_ways() {
        let mut flags = q.pinned::<bool>(13 << 20).unwrap();
        flags[5_000_000] = true;
        q.inclusive_scan(InPlace, &mut flags, BitOr).unwrap();
        assert!(flags.iter().enumerate().all(|(at, flag)| *flag == (at >= 5_000_000)));
        assert!(q.upload(&flags).unwrap().to_vec().unwrap() == *flags);
    }
}

#[test]
fn any_iterator_can_be_uploaded_or_copied() {
    for q in queues() {
        let mut odd = q.upload_iter((0..2000u32).filter(|value| value % 2 == 1)).unwrap();
        assert_eq!((odd.len(), q.sum(&odd)), (1000, Ok(1_000_000)));
        assert_eq!(
            q.copy_iter(0.., &mut odd),
            Err(Error::LengthMismatch { input: 1001, output: 1000 })
        );
        assert_eq!(
            q.copy_iter(0..3, &mut odd),
            Err(Error::LengthMismatch { input: 3, output: 1000 })
        );
        q.copy_iter([8, 9], odd.slice_mut(1..3).unwrap()).unwrap();
        assert_eq!(odd.slice(..4).unwrap().to_vec().unwrap(), [1, 8, 9, 7]);
        assert!(matches!(q.upload_iter(std::iter::repeat(0u64)), Err(Error::OutOfMemory { .. })));
        assert!(matches!(q.pinned::<u64>(usize::MAX), Err(Error::OutOfMemory { .. })));
        assert!(q.pinned::<u8>(0).unwrap().is_empty());
    }
}
