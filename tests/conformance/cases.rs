//! Faults that users of similar libraries have met. Those that need billions of elements are in
//! `huge`.

use crate::support::*;
use scanfold::ops::{Max, Min, Sub, Sum};
use scanfold::{Error, InPlace};

#[test]
fn operands_are_not_swapped_between_tiles() {
    let input: Vec<u32> = (1..=1_000_000).collect();
    for q in queues().iter().map(lenient) {
        let output = q.scanned(q.upload(&input).unwrap(), |left: u32, _: u32| left).unwrap();
        assert!(output.to_vec().unwrap().iter().all(|value| *value == 1));
    }
}

#[test]
fn an_operator_sees_no_garbage() {
    for q in queues().iter().map(lenient) {
        for len in [1000, 300_000] {
            drop(q.cumsum(q.upload(data::<u32>(len)).unwrap()));
            let add = |a: u32, b: u32| {
                assert!(a >= 1 && b >= 1 && a + b <= len as u32, "{a} and {b}");
                a + b
            };
            assert!(q.scanned(vec![1; len], add).unwrap().into_iter().eq(1..=len as u32));
        }
    }
}

#[test]
fn accumulators_are_as_wide_as_the_input() {
    for q in queues() {
        assert_eq!(
            q.scanned_exclusive([1i64 << 40, 1, 0], 0, Sum).unwrap(),
            [0, 1 << 40, (1 << 40) + 1]
        );
    }
}

#[test]
fn in_place() {
    for q in queues() {
        let mut small = [2, 7, 1];
        q.exclusive_scan(InPlace, &mut small, 0, Sum).unwrap();
        assert_eq!(small, [0, 2, 9]);
        let mut ramp: Vec<u32> = (1..=1_000_000).collect();
        q.adjacent_difference(InPlace, &mut ramp, Sub).unwrap();
        assert!(ramp.iter().all(|value| *value == 1));
    }
}

#[test]
fn look_back_state_is_never_stale() {
    for q in queues() {
        let (ones, mut output) =
            (q.upload(vec![1u32; 1 << 19]).unwrap(), q.zeros(1 << 19).unwrap());
        let other = q.upload(data::<f64>(1 << 19)).unwrap();
        for run in 0..60 {
            drop(q.cumsum(other.slice(..noise(run) as usize % other.len()).unwrap()).unwrap());
            q.inclusive_scan(&ones, &mut output, Sum).unwrap();
            assert_eq!(
                output.slice((1 << 19) - 1..).unwrap().to_vec().unwrap(),
                [524_288],
                "{q:?}"
            );
        }
    }
}

/// A 16-bit tag recurs after 2^15 scans. Slots written just before must not pass for fresh ones.
#[test]
fn look_back_tags_may_recur() {
    for q in native_queues().filter(|q| q.device().backend() != "cpu").take(1) {
        let mut small = q.zeros::<u64>(2049).unwrap();
        for value in [1u64, 2] {
            let sums = q.cumsum(q.upload(vec![value; 1 << 20]).unwrap()).unwrap().to_vec().unwrap();
            assert!(sums.into_iter().eq((1..=1 << 20).map(|count| count * value)), "{q:?}");
            for _ in 0..(2 - value) * ((1 << 15) - 1) {
                q.inclusive_scan(InPlace, &mut small, Sum).unwrap();
            }
        }
    }
}

#[test]
fn float_scans_repeat() {
    let fractions: Vec<f32> = (1..=1_000_000).map(|at| 1.0 / at as f32).collect();
    for q in native_queues() {
        let input = q.upload(&fractions).unwrap();
        let run = || q.cumsum(&input).unwrap().to_vec().unwrap();
        let first = run();
        (0..100).for_each(|_| assert_same(&run(), &first, || format!("{q:?}")));
    }
}

#[test]
fn extremes_and_nan_are_ordinary_values() {
    for q in queues() {
        assert_eq!(q.reduce([f32::INFINITY; 2], f32::NAN, Min).unwrap(), f32::INFINITY);
        assert_eq!(q.reduce([i32::MIN], i32::MIN, Max).unwrap(), i32::MIN);
        assert_eq!(q.reduce([2.0, f64::NAN], f64::INFINITY, Min).unwrap(), 2.0);
        assert_eq!(q.reduce([f64::NAN, 2.0], f64::INFINITY, Min).unwrap(), 2.0);
        assert!(q.reduce([f32::NAN; 2], f32::NAN, Max).unwrap().is_nan());
    }
}

#[test]
fn a_failed_allocation_leaves_the_queue_working() {
    for q in queues() {
        for len in [usize::MAX, usize::MAX / 16] {
            assert!(matches!(q.zeros::<u32>(len), Err(Error::OutOfMemory { .. })), "{q:?}");
        }
        assert_eq!(q.cumsum([1, 2, 3]).unwrap(), [1, 3, 6]);
    }
}
