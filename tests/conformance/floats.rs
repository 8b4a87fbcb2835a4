//! Float sums have the model's bits on every backend, and are accurate.

use crate::model::{self, Float};
use crate::support::*;
use scanfold::ops::Sum;
use scanfold::{InPlace, Number, Queue};

fn check_bits<'a, T: Value + Number + Float>(
    queues: impl Iterator<Item = &'a Queue>,
    input: &[T],
    init: T,
    offsets: Offsets,
) {
    let expected = [(T::NEGATIVE_ZERO, false), (init, false), (init, true)]
        .map(|(init, exclusive)| model::scan(input, init, exclusive));
    let total = model::reduce(input, init);
    for q in queues {
        check_scans(q, input, init, Sum, expected.each_ref().map(Vec::as_slice), offsets);
        check_reduce(q, input, init, Sum, total, offsets.0);
    }
}

fn check_lengths<T: Value + Number + Float>(convert: fn(f64) -> T) {
    let (size, init) = (size_of::<T>(), convert(0.3));
    let input: Vec<T> = (0..((70 << 20) + 24) / size).map(|at| convert(rough(at))).collect();
    for len in boundary_lengths::<T>(4 << 20).into_iter().chain([((9 << 20) + 1000) / size]) {
        check_bits(native_queues(), &input[..len], init, (len % 3, len % 2 * 3));
    }
    for offset in 0..64 / size {
        check_bits(native_queues(), &input[..13_000 / size], init, (offset, 0));
    }
    // Three levels of the look-back tree, and streaming stores.
    let (scanned, total) = (model::scan(&input, init, true), model::reduce(&input, init));
    for q in native_queues() {
        check_rewrite(q, "scan", &input, &scanned, (2, 0), either!(q.exclusive_scan(init, Sum)));
        check_reduce(q, &input, init, Sum, total, 2);
    }
}

#[test]
fn singles_match_the_model() {
    check_lengths(|value| value as f32);
}

#[test]
fn doubles_match_the_model() {
    check_lengths(|value| value);
}

#[test]
fn thread_count_changes_no_bit() {
    let input: Vec<f32> = (0..2_345_678).map(|at| rough(at) as f32).collect();
    for threads in [1, 2, 3, 16] {
        pool(threads).install(|| check_bits([Queue::cpu()].iter(), &input, 0.3, (1, 2)));
    }
    // Past every cache, pages are read out of turn.
    let input: Vec<f32> = (0..8_765_432).map(|at| rough(at) as f32).collect();
    let total = model::reduce(&input, 0.3);
    pool(1).install(|| check_reduce(&Queue::cpu(), &input, 0.3, Sum, total, 1));
}

#[test]
fn zeros_subnormals_and_infinities() {
    let subnormal: Vec<f32> =
        (0..50_000).map(|at| f32::from_bits(noise(at) as u32 % 100)).collect();
    let mut infinite = subnormal.clone();
    (infinite[20_000], infinite[40_000]) = (f32::INFINITY, f32::NEG_INFINITY);
    for input in [vec![-0.0; 1], vec![-0.0; 50_000], subnormal, infinite] {
        check_bits(native_queues(), &input, -0.0, (0, 0));
    }
    for q in native_queues() {
        assert_eq!(q.sum([-0.0f32; 5000]).unwrap().to_bits(), (-0.0f32).to_bits());
        assert_eq!(q.sum([0f64; 0]).unwrap().to_bits(), 0);
    }
}

/// The contract's bounds, at its size: 2^28 values.
#[test]
fn accuracy() {
    let makers: [fn(u64) -> f32; 2] = [|_| 0.1, |at| (noise(at) >> 40) as f32 / (1 << 24) as f32];
    for make in makers {
        let input: Vec<f32> = (0..1 << 28).map(make).collect();
        // All devices give the same bits, so the first and any real GPU stand for the rest.
        for (_, q) in native_queues().enumerate().filter(|(at, q)| *at == 0 || q.device().is_gpu())
        {
            let mut buffer = q.upload(&input).unwrap();
            let sum = q.sum(&buffer).unwrap();
            q.inclusive_scan(InPlace, &mut buffer, Sum).unwrap();
            let mut exact = 0.0;
            for (value, found) in input.iter().zip(buffer.to_vec().unwrap()) {
                exact += f64::from(*value);
                assert!(
                    (f64::from(found) - exact).abs() <= 1e-5 * exact,
                    "{q:?}: {found} for {exact}"
                );
            }
            assert!((f64::from(sum) - exact).abs() <= 1e-6 * exact, "{q:?}: {sum} for {exact}");
        }
    }
}
