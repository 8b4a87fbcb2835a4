//! `op!` bodies mean what Rust means, and the same on every device. Each table is one operator that
//! chooses a body by number, so that a type costs one compilation.

use crate::support::*;
use half::{bf16, f16};
use scanfold::ops::Function;
use scanfold::{Element, Float, Integer, Queue, map, op};
use std::fmt::Debug;

/// Runs bodies `0..count` on every pair of edge values.
fn check_table<T: Element + Debug, R: Element + Debug>(
    edges: &[T],
    count: u32,
    table: impl Function<((u32, T, T),), Output = R> + Copy,
    agree: impl Fn(u32, R, R) -> bool,
) {
    let pairs = || edges.iter().flat_map(|a| edges.iter().map(|b| (*a, *b)));
    let cases: Vec<_> =
        (0..count).flat_map(|body| pairs().map(move |(a, b)| (body, a, b))).collect();
    for q in compiling_queues() {
        let found = q.upload(map(&cases, table)).unwrap().to_vec().unwrap();
        for (case, found) in cases.iter().zip(found) {
            let expected = table.evaluate((*case,));
            assert!(
                agree(case.0, found, expected),
                "{q:?}, {}: {case:?} gave {found:?}, not {expected:?}",
                std::any::type_name::<T>()
            );
        }
    }
}

fn from<T: scanfold::Number, U: scanfold::Scalar>(value: U) -> T {
    op!(|value: U| value as T).evaluate((value,))
}

fn check_integer<T: Integer + Debug>() {
    let bits = 8 * size_of::<T>() as u32;
    let top = 1u128 << (bits - 1);
    let small = [0, 1, 2, 3, 7, 64, 100, 1 << 24 | 1, top >> (bits / 2), u128::from(bits)];
    let large =
        [top - 1, top, top + 1, u128::MAX / 3, top | top >> 24 | 1, (top >> 1) + (top >> 54)];
    let edges: Vec<T> = small.into_iter().flat_map(|v| [v, !v]).chain(large).map(from).collect();
    #[rustfmt::skip]
    let table = op!(|(body, a, b): (u32, T, T)| -> u128 {
        let count = b as u32;
        if body < 26 {
            let results = [
                a + b, a - b, a * b, a / b, a % b, -a, a & b, a | b, a ^ !b, a << b, a >> b,
                a.min(b), a.max(b), a.abs(), a.signum(), a.saturating_add(b), a.saturating_sub(b),
                a.saturating_mul(b), a.div_euclid(b), a.rem_euclid(b), a.pow(count),
                a.rotate_left(count), a.rotate_right(count), a.clamp(b, 7 as T),
                a + b * a - b / a << 1 | a & b ^ a, a.wrapping_sub(b.wrapping_neg()),
            ];
            return results[body as usize] as u128;
        }
        let tests = [a == b, a != b, a < b, a <= b, a > b, a >= b];
        let others = [
            a.count_ones() as u128, a.count_zeros() as u128, a.leading_zeros() as u128,
            a.trailing_zeros() as u128, a as i8 as u128, a as u16 as u128, a as i32 as u128,
            a as i64 as u128, (a as f32).to_bits() as u128, (a as f64).to_bits() as u128,
            (a as f16).to_bits() as u128, tests[count as usize % 6] as u128,
        ];
        others[body as usize - 26]
    });
    check_table(&edges, 38, table, |_, found, expected| found == expected);
}

#[test]
fn narrow_integers_agree() {
    check_integer::<u8>();
    check_integer::<i8>();
    check_integer::<i16>();
}

#[test]
fn word_integers_agree() {
    check_integer::<i32>();
    check_integer::<u32>();
    check_integer::<i64>();
}

#[test]
fn wide_integers_agree() {
    check_integer::<u128>();
    check_integer::<i128>();
}

const EXACT: u32 = 20;
const INEXACT: u32 = 20;

fn check_float<T: Float + Debug>(least: T, tolerance: f64) {
    let sizes = [
        0.0,
        0.1,
        0.5,
        1.0,
        1.5,
        2.5,
        3.0,
        127.5,
        256.0,
        65_519.0,
        3e9,
        1e19,
        2e38,
        1e300,
        6.1e-5,
        f64::INFINITY,
    ];
    let edges: Vec<T> = sizes
        .into_iter()
        .flat_map(|v| [v, -v])
        .chain([f64::NAN])
        .map(from)
        .chain([least])
        .collect();
    #[rustfmt::skip]
    let table = op!(|(body, a, b): (u32, T, T)| -> (f64, i128) {
        let floats = [
            a + b, a - b, a * b, a / b, a % b, -a, a.min(b), a.max(b), a.abs(), a.signum(), a.sqrt(),
            a.floor() - b.ceil(), a.round(), a.round_ties_even(), a.trunc() + b.fract(), a.recip(),
            a.copysign(if b.is_nan() { a } else { b }), a.mul_add(b, a), a * b + a, a.powi(b as i8 as i32),
            a.exp(), a.exp2(), a.exp_m1(), a.ln(), a.ln_1p(), a.log2(), a.log10(), a.sin(), a.cos(),
            a.tan(), a.asin(), a.acos(), a.atan(), a.sinh(), a.cosh(), a.tanh(), a.cbrt(),
            a.powf(b), a.atan2(b), a.hypot(b),
        ];
        let integers = [
            a as u8 as i128, a as i8 as i128, a as i16 as i128, a as u32 as i128, a as i32 as i128,
            a as u64 as i128, a as i64 as i128, a as u128 as i128, a as i128,
            (a == b) as i128, (a != b) as i128, (a < b) as i128, (a <= b) as i128, (a >= b) as i128,
            a.is_finite() as i128, a.is_infinite() as i128,
            if a.is_nan() { 0 } else { (a as f16).to_bits() as i128 + a.is_sign_negative() as i128 },
            if a.is_nan() { 0 } else { (a as bf16).to_bits() as i128 },
            if a.is_nan() { 0 } else { (T::from_bits(a.to_bits()) as f32).to_bits() as i128 },
        ];
        (floats[body as usize] as f64, integers[body as usize])
    });
    let spacing: f64 = from(least);
    check_table(&edges, EXACT + INEXACT, table, |body, found, expected| {
        let is_close = body >= EXACT
            && (found.0 - expected.0).abs() <= tolerance * expected.0.abs() + 4.0 * spacing;
        found.1 == expected.1 && (found.0.bits() == expected.0.bits() || is_close)
    });
}

#[test]
fn floats_agree() {
    check_float(f32::from_bits(1), 2e-6);
    check_float(f64::from_bits(1), 4e-15);
}

#[test]
fn halves_agree() {
    check_float(f16::from_bits(1), 1e-3);
    check_float(bf16::from_bits(1), 8e-3);
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Sample {
    is_valid: bool,
    position: (u8, f32),
    counts: [i16; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Pair<T>(T, T);

const LIMIT: u32 = 12;

/// The same text as plain Rust and as an operator, for bodies that never overflow.
macro_rules! plain_and_op {
    ([$($capture:ident),*] $($closure:tt)*) => { ($($closure)*, op!([$($capture),*] $($closure)*)) };
}

#[test]
#[allow(clippy::unnecessary_cast)]
fn control_flow_and_records_mean_what_rust_means() {
    let (bias, weights) = (3u32, [1u32, 10, 100]);
    let (plain, traced) = plain_and_op!([bias, weights] |(mut n, sample): (u32, Sample)| -> (u32, Sample) {
        if n == 7 || (n > 40 && !sample.is_valid) {
            return (0, Sample { is_valid: true, ..sample });
        }
        let Sample { position: (step, x), mut counts, .. } = sample;
        let before = n;
        let mut total = 0;
        for i in 0..LIMIT {
            if i % 3 == 1 {
                continue;
            } else if n == 1 {
                break;
            }
            n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
            total += n * weights[i as usize % weights.len()] + bias;
        }
        for i in (253..=u8::MAX).rev() {
            total = total * 2 + u32::from(i - 250);
        }
        for _ in 0..before.min(3) {
            counts[counts[0] as usize % 3] -= 1;
        }
        let mut grid = [Pair(1.5, x); 2];
        grid[before as usize % 2].1 *= std::f32::consts::PI;
        let [Pair(first, _), second] = grid;
        let big = 3_000_000_000 as u64 >> 30;
        (total + before + big as u32, Sample { is_valid: step > 9, position: (step ^ b'a', first - second.1), counts })
    });
    let sample = |n: u32| Sample {
        is_valid: n % 5 < 2,
        position: (n as u8, n as f32),
        counts: [n as i16 + 4, -2, 9],
    };
    let input: Vec<(u32, Sample)> = (0..64).map(|n| (n, sample(n))).collect();
    for q in compiling_queues() {
        let found = q.upload(map(&input, traced)).unwrap().to_vec().unwrap();
        assert_eq!(found, input.iter().copied().map(plain).collect::<Vec<_>>(), "{q:?}");
    }
}

#[test]
fn what_would_panic_has_a_stated_result() {
    let divide = op!(|a: i32, b: i32| (a / b, a % b, a.div_euclid(b), a.abs_diff(b)));
    assert_eq!(divide.evaluate((7, 0)), (0, 7, 0, 7));
    assert_eq!(divide.evaluate((i32::MIN, -1)), (i32::MIN, 0, i32::MIN, i32::MAX as u32));
    assert_eq!(divide.evaluate((-7, 2)), (-3, -1, -4, 9));
    let wrap = op!(|a: u8, count: i64| (a + 200, a << count, -(a as i8), a as f32 * 3.0));
    assert_eq!(wrap.evaluate((128, 9)), (72, 0, i8::MIN, 384.0));
    assert_eq!(wrap.evaluate((3, 9)).1, 6);
    let index = op!(|mut values: [u8; 3], at: usize| {
        values[at] += values[usize::MAX];
        values
    });
    assert_eq!(index.evaluate(([1, 2, 3], 99)), [1, 2, 6]);
    assert_eq!(op!(|v: f32| (v as u8, v.min(1.0))).evaluate((f32::NAN,)), (0, 1.0));
}

fn scaled<T: scanfold::Number>(factor: T) -> impl Function<(T,), Output = T> + Copy {
    op!([factor: T] |v: T| v * factor)
}

#[test]
fn operators_call_each_other_and_captures_are_arguments() {
    let run = |q: &Queue, first: i64, second: i64| {
        let (inner, outer, most) = (scaled(first), scaled(second), scanfold::ops::Max);
        let both = op!([inner, outer, most] |v: i64| most(outer(inner(v) + 1), v));
        q.upload(map(&[5i64, -5], both)).unwrap().to_vec().unwrap()
    };
    for q in compiling_queues() {
        assert_eq!((run(q, 2, 3), run(q, -1, 10)), (vec![33, -5], vec![5, 60]), "{q:?}");
    }
}
