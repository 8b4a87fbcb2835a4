//! Positions and lines past 32 bits, and the kernel for long scans. Run with `--ignored`.

use crate::support::*;
use scanfold::ops::{Associative, Sum};
use scanfold::{InPlace, Ties, counting, op, zip};

#[test]
#[ignore = "needs 20 GB"]
fn positions_and_lines_past_32_bits() {
    for q in compiling_queues() {
        let mut bytes = q.zeros::<u8>(1 << 32).unwrap();
        q.copy([1], bytes.slice_mut(u32::MAX as usize..).unwrap()).unwrap();
        assert_eq!(q.max_loc(&bytes, Ties::First).unwrap(), Some((4_294_967_295, 1)));
        assert_eq!(q.max_val(&bytes).unwrap(), Some(1));
        let mut sums = [0; 2];
        q.segments(&[1u64, 5, 1 << 32]).sum(&bytes, &mut sums).unwrap();
        assert_eq!(sums, [0, 1]);
        drop(bytes);

        let width = (1 << 23) + 1;
        let (mut floats, mut rows) = (q.zeros::<f32>(64 * width).unwrap(), vec![0u8; width]);
        q.copy(vec![1.0; width], floats.slice_mut(32 * width..33 * width).unwrap()).unwrap();
        q.along(&[64, width], 0).max_loc(&floats, &mut rows, Ties::First).unwrap();
        assert!(rows.iter().all(|row| *row == 32));
        drop(floats);

        let shape = [(1 << 22) + 1, 1024];
        let mut words = ones(q, shape[0] * shape[1], 1u32);
        q.along(&shape, 1).inclusive_scan(InPlace, &mut words, Sum).unwrap();
        let wrong = zip(
            &words,
            counting(0u64, words.len()),
            op!(|found: u32, at: u64| found as u64 != at % 1024 + 1),
        );
        assert_eq!(q.max_val(wrong).unwrap(), Some(false));
    }
}

#[test]
#[ignore = "needs 2 GB"]
fn a_long_scan_takes_its_tiles_in_pairs() {
    // Affine maps with odd factors, so that every element and its place show in all later results.
    let packed = op!(|a: u32, b: u32| ((a >> 16) * (b >> 16)) << 16 | (a * (b >> 16) + b) & 0xffff);
    check_pairs(packed, |map: u32| map | 1 << 16);
    let narrow = op!(|a: (u32, u32), b: (u32, u32)| (a.0 * b.0, a.1 * b.0 + b.1));
    check_pairs(narrow, |map: (u32, u32)| (map.0 | 1, map.1));
    let wide = op!(|a: (u64, u64), b: (u64, u64)| (a.0 * b.0, a.1 * b.0 + b.1));
    check_pairs(wide, |map: (u64, u64)| (map.0 | 1, map.1));
}

/// The last pair is whole, or ends early in its first tile, with it, early in its second or late.
fn check_pairs<T: Value + Default>(then: impl Associative<T> + Copy, make_odd: fn(T) -> T) {
    let tile = 128 * 19 * 16 / size_of::<T>();
    let input: Vec<T> = data(7002 * tile).into_iter().map(make_odd).collect();
    let mut expected = vec![make_odd(T::from_noise(3))];
    for value in &input {
        expected.push(then.apply(expected[expected.len() - 1], *value));
    }
    for q in compiling_queues() {
        for len in [0, 1, tile, tile + 1, 2 * tile - 1].map(|more| 7000 * tile + more) {
            let (mut x, mut y) = (q.upload(&input[..len]).unwrap(), q.zeros(len + 2).unwrap());
            let (mut total, inner) =
                (q.upload([expected[0]]).unwrap(), y.slice_mut(1..=len).unwrap());
            q.exclusive_scan_with_total(&x, inner, &mut total, InPlace, then).unwrap();
            let found = y.to_vec().unwrap();
            assert_same(&found[1..=len], &expected[..len], || format!("{len} on {q:?}"));
            assert_eq!(
                [found[0], found[len + 1], total.to_vec().unwrap()[0]],
                [T::default(), T::default(), expected[len]]
            );

            q.copy([expected[2]], x.slice_mut(1..2).unwrap()).unwrap();
            q.inclusive_scan(InPlace, x.slice_mut(1..).unwrap(), then).unwrap();
            assert_same(&x.to_vec().unwrap()[1..], &expected[2..=len], || {
                format!("{len}, misaligned and in place, on {q:?}")
            });
        }
    }
}
