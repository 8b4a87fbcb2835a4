//! Extrema, norms and masks on whole arrays.

use crate::support::*;
use proptest::prelude::*;
use scanfold::ops::{Associative, Max, Min, Sum};
use scanfold::{Error, Integer, Queue, Ties, bitmap, masked, op, reversed};
use std::iter::repeat;

pub const EDGES: [f32; 10] =
    [f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0, -0.0, 1e-45, -1e-45, 1.0, -1.0];

/// The contract's position among the selected elements.
pub fn naive_loc<T: Value>(
    values: &[T],
    keep: impl Fn(usize) -> bool,
    largest: bool,
    ties: Ties,
) -> Option<usize> {
    let is_number = |at: usize| values[at].partial_cmp(&values[at]).is_some();
    let beats = |a: usize, b: usize| {
        is_number(a)
            && (!is_number(b)
                || if largest { values[a] > values[b] } else { values[a] < values[b] })
    };
    let selected = (0..values.len()).filter(|at| keep(*at));
    selected.reduce(|best, at| {
        if beats(at, best) || (ties == Ties::Last && !beats(best, at)) { at } else { best }
    })
}

fn check_positions<T: Value>(q: &Queue, input: &[T], offset: usize) {
    let buffer = q.upload([&data(offset), input].concat()).unwrap();
    let slice = buffer.slice(offset..).unwrap();
    for ties in [Ties::First, Ties::Last] {
        for (largest, found) in [(true, q.max_loc(slice, ties)), (false, q.min_loc(slice, ties))] {
            let expected =
                naive_loc(input, |_| true, largest, ties).map(|at| (at, input[at].bits()));
            let context = (q, std::any::type_name::<T>(), input.len(), largest, ties);
            assert_eq!(
                found.unwrap().map(|(at, value)| (at, value.bits())),
                expected,
                "{context:?}"
            );
        }
    }
}

fn check_type<T: Value>() {
    for len in boundary_lengths::<T>(2 << 20).into_iter().chain([(40 << 20) / size_of::<T>() + 5]) {
        let input = data::<T>(len);
        queues().iter().for_each(|q| check_positions(q, &input, len % 4));
    }
}

#[test]
fn positions_in_narrow_types() {
    check_type::<u8>();
    check_type::<i16>();
    queues().iter().for_each(|q| check_positions(q, &data::<bool>(5000), 1));
}

#[test]
fn positions_in_wide_types() {
    check_type::<i32>();
    check_type::<u64>();
    check_type::<f32>();
    check_type::<f64>();
}

#[test]
fn a_lone_extreme_is_found_at_each_position_and_alignment() {
    fn check<T: Value>(usual: T, least: T) {
        let len = 9000 / size_of::<T>();
        let mut values = vec![usual; len + 64];
        for at in 0..len {
            let start = at % 61;
            values[start + at] = least;
            for (q, ties) in queues().iter().flat_map(|q| [(q, Ties::First), (q, Ties::Last)]) {
                let found = q.min_loc(&values[start..start + len], ties).unwrap().unwrap();
                assert_eq!((found.0, found.1.bits()), (at, least.bits()), "{q:?}");
            }
            values[start + at] = usual;
        }
    }
    check(1u8, 0);
    // Some bytes of the others, within an element or across two, spell the extreme.
    check(0x0100i16, 0x0001);
    check(2f32, -0.0);
    check(1u64 << 56, 0);
}

#[test]
fn ties_are_broken_between_distant_blocks() {
    fn check<T: Value>(usual: T, least: T) {
        let len = 37_100 / size_of::<T>();
        let mut values = vec![usual; len + 64];
        for at in (0..70).chain((70..len).step_by(53)).chain(len - 300..len) {
            let (window, other) = (&mut values[at % 61..][..len], at * 7919 % len);
            (window[at], window[other]) = (least, least);
            for q in queues() {
                let found = [Ties::First, Ties::Last]
                    .map(|ties| q.min_loc(&*window, ties).unwrap().unwrap().0);
                assert_eq!(found, [at.min(other), at.max(other)], "{q:?}");
            }
            (window[at], window[other]) = (usual, usual);
        }
    }
    check(1u8, 0);
    check(2f32, -0.0);
    check(1f64, 0.5);
}

#[test]
fn a_lone_extreme_wins_from_each_place_in_a_short_line() {
    fn check<T: Value>(op: impl Associative<T> + Copy, pairs: &[(T, T)]) {
        for (&(usual, winner), len) in pairs.iter().flat_map(|pair| repeat(pair).zip(1..140)) {
            let mut square = vec![usual; len * len];
            square.iter_mut().step_by(len + 1).for_each(|value| *value = winner);
            for q in compiling_queues() {
                let context = || format!("{winner:?} among {len} on {q:?}");
                for axis in 0..2 {
                    let mut found = vec![usual; len];
                    q.along(&[len, len], axis).reduce(&square, &mut found, usual, op).unwrap();
                    assert_same(&found, &vec![winner; len], context);
                }
                let found = q.reduce(&square[len / 2 * len..][..len], usual, op).unwrap();
                assert_same(&[found], &[winner], context);
            }
        }
    }
    let (nan, infinity) = (f32::NAN, f32::INFINITY);
    check(Max, &[(1.0, 2.0), (-0.0, 0.0), (-1.0, -0.0), (nan, -infinity), (-nan, 3.0), (nan, nan)]);
    check(Min, &[(2f64, 1.0), (0.0, -0.0), (1.0, 0.0), (nan.into(), infinity.into())]);
    check(Max, &[(-7i8, 3)]);
}

#[test]
fn strings_are_in_lexicographic_order() {
    for q in compiling_queues() {
        for len in [1, 77, 30_000] {
            check_positions(
                q,
                &data::<[u16; 3]>(len)
                    .iter()
                    .map(|text| text.map(|letter| letter & 0x103))
                    .collect::<Vec<_>>(),
                1,
            );
        }
    }
}

#[test]
fn reported_faults() {
    for q in queues() {
        assert_eq!(q.min_loc([f32::INFINITY], Ties::First), Ok(Some((0, f32::INFINITY))));
        assert_eq!(q.min_val([f64::INFINITY; 2]), Ok(Some(f64::INFINITY)));
        assert_eq!(q.max_loc([i32::MIN], Ties::First), Ok(Some((0, i32::MIN))));
        assert!(
            matches!(q.max_loc([f32::NAN; 2], Ties::First), Ok(Some((0, value))) if value.is_nan())
        );
        assert_eq!(
            (q.min_val([2.0, f32::NAN]), q.min_val([f32::NAN, 2.0])),
            (Ok(Some(2.0)), Ok(Some(2.0)))
        );
        assert_eq!(
            [Ties::First, Ties::Last].map(|ties| q.min_loc([9, 2, 5, 2], ties).unwrap().unwrap().0),
            [1, 3]
        );
        assert_eq!((q.max_val([0u8; 0]), q.max_loc([0u8; 0], Ties::Last)), (Ok(None), Ok(None)));
    }
    for q in compiling_queues() {
        assert_eq!(q.min_loc(masked(&[4, 1], &[false; 2]), Ties::First), Ok(None));
        assert_eq!(
            q.sum(masked(&[4, 1], &[true; 3])),
            Err(Error::InputsDiffer { first: 2, other: 3 })
        );
    }
}

/// Long stretches of one edge value, so that whole pages are NaN, zero or left out.
pub fn stretches(longest: usize) -> impl Strategy<Value = (Vec<f32>, Vec<bool>)> {
    let stretch = (0..EDGES.len(), any::<bool>(), prop_oneof![1..4usize, 1..longest]);
    prop::collection::vec(stretch, 0..6).prop_map(|stretches| {
        stretches
            .into_iter()
            .flat_map(|(edge, keep, len)| std::iter::repeat_n((EDGES[edge], keep), len))
            .unzip()
    })
}

pub fn naive_val(values: &[f32], keep: impl Fn(usize) -> bool, largest: bool) -> Option<f32> {
    let selected = || (0..values.len()).filter(|at| keep(*at)).map(|at| values[at]);
    let numbers = selected().filter(|value| !value.is_nan());
    (if largest { numbers.max_by(f32::total_cmp) } else { numbers.min_by(f32::total_cmp) })
        .or(selected().next())
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn edge_values_and_masks((values, keep) in stretches(3000), last in any::<bool>()) {
        let ties = if last { Ties::Last } else { Ties::First };
        let (kept, bits) = (|at: usize| keep[at], |value: Option<f32>| value.map(Value::bits));
        for q in compiling_queues() {
            check_positions(q, &values, 0);
            let selection = masked(&values, &keep);
            prop_assert_eq!(q.max_loc(selection, ties).unwrap().map(|found| found.0), naive_loc(&values, kept, true, ties));
            prop_assert_eq!(bits(q.min_val(selection).unwrap()), bits(naive_val(&values, kept, false)));
            let positions = q.min_max_loc(selection, ties).unwrap().map(|both| both.map(|found| Some(found.0)));
            prop_assert_eq!(positions.unwrap_or_default(), [false, true].map(|largest| naive_loc(&values, kept, largest, ties)));
            let (least, greatest) = q.min_max_val(selection).unwrap().unzip();
            prop_assert_eq!([least, greatest].map(bits), [false, true].map(|largest| bits(naive_val(&values, kept, largest))));
            let (least, greatest) = q.min_max_val(&values).unwrap().unzip();
            prop_assert_eq!([least, greatest].map(bits), [false, true].map(|largest| bits(naive_val(&values, |_| true, largest))));
        }
    }
}

#[test]
fn each_kind_of_mask() {
    let (values, words) = (data::<u32>(70_001), data::<u16>(4376));
    let keep: Vec<bool> =
        (0..values.len()).map(|at| words[at / 16] >> (at % 16) & 1 == 1).collect();
    let selected = || values.iter().zip(&keep).filter(|pair| *pair.1).map(|pair| *pair.0);
    for q in compiling_queues() {
        let packed = bitmap(&words, values.len()).unwrap();
        assert_eq!(
            q.sum(masked(&values, packed)),
            Ok(selected().fold(0, u32::wrapping_add)),
            "{q:?}"
        );
        let last = op!(|_: u32, b: u32| b);
        assert_eq!(q.reduce(masked(&values, &keep), 7, last).ok(), selected().next_back(), "{q:?}");
        assert_eq!(q.reduce(masked(&values, &vec![false; values.len()]), 7, last), Ok(7));
    }
    let q = Queue::cpu();
    assert_eq!([true, false].map(|all| q.reduce(masked(&[4, 1], all), 9, Min).unwrap()), [1, 9]);
    assert_eq!(q.reduce(masked(&[4, 1], &[true, false]), 9, Sum), Ok(13));
    assert_eq!(q.min_max_val(masked(&[4, 1, 9, 5], &[true, false, false, true])), Ok(Some((4, 5))));
    assert_eq!(q.min_max_loc([4, 1, 9, 1], Ties::Last), Ok(Some([(3, 1), (2, 9)])));
    assert!(matches!(bitmap(&[0u8], 9), Err(Error::Shape(_))));
}

#[test]
fn a_bitmap_is_read_from_any_position() {
    fn check<W: Value + Integer>(bit: fn(W, usize) -> bool) {
        let (rows, row, width) = (601usize, 75, 8 * size_of::<W>());
        let words = data::<W>((rows * row).div_ceil(width));
        let (values, packed) = (data::<u32>(rows * row), bitmap(&words, rows * row).unwrap());
        let kept: Vec<u32> = (0..values.len())
            .map(|at| values[at] * u32::from(bit(words[at / width], at % width)))
            .collect();
        let sum = |row: &[u32]| row.iter().copied().fold(0, u32::wrapping_add);
        for q in compiling_queues() {
            let mut sums = vec![0; rows];
            q.along(&[rows, row], 1).sum(masked(&values, packed), &mut sums).unwrap();
            assert!(sums.into_iter().eq(kept.chunks(row).map(sum)), "{q:?}");
        }
    }
    check::<i8>(|word, at| word >> at & 1 == 1);
    check::<u64>(|word, at| word >> at & 1 == 1);
}

/// Each pack of sixteen starts within a byte, and the last starts before the words.
#[test]
fn a_bitmap_is_read_backwards() {
    for len in [5usize, 70_003] {
        let words = data::<u8>(len.div_ceil(8));
        let expected: Vec<bool> =
            (0..len).rev().map(|at| words[at / 8] >> (at % 8) & 1 == 1).collect();
        for q in compiling_queues() {
            let found = q.upload(reversed(bitmap(&words, len).unwrap())).unwrap();
            assert_same(&found.to_vec().unwrap(), &expected, || format!("{len} on {q:?}"));
        }
    }
}

#[test]
fn ranges_of_narrow_integers_keep_their_signs() {
    for q in compiling_queues() {
        for len in [1, 77, 300_001] {
            let (mut bytes, mut shorts) = (vec![130u8; len], vec![-3i16; len]);
            (bytes[len / 3], shorts[len / 3]) = (255, i16::MIN);
            (bytes[len - 1], shorts[len - 1]) = (127, 9);
            let alone = len == 1;
            assert_eq!(
                q.min_max_val(&bytes),
                Ok(Some((127, if alone { 127 } else { 255 }))),
                "{q:?}"
            );
            assert_eq!(
                q.min_max_val(&shorts),
                Ok(Some((if alone { 9 } else { i16::MIN }, 9))),
                "{q:?}"
            );
        }
    }
}

#[test]
fn running_extremes_of_short_rows() {
    for (q, row) in compiling_queues().flat_map(|q| [(q, 5), (q, 40)]) {
        let values: Vec<f32> =
            (0..500 * row as u64).map(|at| EDGES[noise(at) as usize % EDGES.len()]).collect();
        let (shape, mut found) = ([500, row], [values.clone(), values.clone()]);
        let lines = q.along(&shape, 1);
        lines.inclusive_scan(&values, &mut found[0], Max).unwrap();
        lines.exclusive_scan(&values, &mut found[1], f32::NAN, Max).unwrap();
        for (skipped, found) in found.iter().enumerate() {
            let best =
                |at: usize| naive_val(&values[at / row * row..at + 1 - skipped], |_| true, true);
            let expected: Vec<f32> =
                (0..values.len()).map(|at| best(at).unwrap_or(f32::NAN)).collect();
            assert_same(found, &expected, || format!("rows of {row} on {q:?}"));
        }
    }
}

#[test]
fn norms_neither_overflow_nor_underflow() {
    for q in compiling_queues() {
        for scale in [1.0, 1e200, 1e-200, 5e-324, 3.5e307, 2f64.powi(448), 2f64.powi(-452)] {
            let found = q.norm2([3.0 * scale, 0.0, -4.0 * scale]).unwrap();
            assert!((found / (5.0 * scale) - 1.0).abs() < 4e-16, "{q:?}: {found} for {scale}");
        }
        for scale in [1.0, 2f32.powi(125), 1e-45] {
            assert_eq!(q.norm2([3.0 * scale, 0.0, -4.0 * scale]), Ok(5.0 * scale), "{q:?}");
        }
        for (other, expected) in
            [(f64::NEG_INFINITY, f64::INFINITY), (1e300, f64::NAN), (1e-300, f64::NAN)]
        {
            assert_eq!(q.norm2([f64::NAN, other]).unwrap().bits(), expected.bits(), "{q:?}");
        }
        assert_eq!(q.norm2([f32::NAN, f32::INFINITY]), Ok(f32::INFINITY));
        assert!(q.norm2([f32::NAN, f32::MAX]).unwrap().is_nan());
        assert_eq!((q.norm2([0f32; 0]), q.norm2([f64::MAX; 2])), (Ok(0.0), Ok(f64::INFINITY)));
    }
}

#[test]
fn norms_have_the_same_bits_everywhere() {
    for len in (1..20).chain([255, 4097, 100_003, 3_000_001]) {
        // A value that needs scaling, and adds nothing, sends its neighbours another way.
        let value = |at| if at % 70_000 == 16 { 1e-200 } else { noise(at) as i64 as f64 / 1e15 };
        let doubles: Vec<f64> = (0..len).map(value).collect();
        let singles: Vec<f32> = doubles.iter().map(|value| *value as f32).collect();
        let squares: Vec<f64> = doubles.iter().map(|value| value * value).collect();
        let wide: Vec<f64> = singles.iter().map(|value| f64::from(*value).powi(2)).collect();
        for q in compiling_queues() {
            assert_eq!(
                q.norm2(&doubles),
                Ok(crate::model::pairwise(&squares).sqrt()),
                "{q:?}, {len}"
            );
            assert_eq!(
                q.norm2(&singles),
                Ok(crate::model::reduce(&wide, -0.0).sqrt() as f32),
                "{q:?}, {len}"
            );
        }
    }
}
