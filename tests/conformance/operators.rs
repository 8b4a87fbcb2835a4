//! Every built-in operator on every size of element, and closures.

use crate::support::*;
use scanfold::ops::*;
use scanfold::{Bitwise, Number};

fn check<T: Value>(
    op: impl Associative<T> + Copy,
    naive: fn(T, T) -> T,
    make: impl Fn(usize, T) -> T,
) {
    for (bytes, offsets) in [(8, (0, 0)), (700, (1, 2)), (70_000, (0, 0)), (1_100_000, (3, 0))] {
        let input: Vec<T> = data(bytes / size_of::<T>())
            .into_iter()
            .enumerate()
            .map(|(at, value)| make(at, value))
            .collect();
        for q in queues() {
            check_associative(q, &input, input[input.len() / 16], op, naive, offsets);
            check_differences(q, &input, op, naive, offsets);
        }
    }
}

/// Mostly `usual`, or the running result would settle within a few elements.
fn sparse<T>(usual: T) -> impl Fn(usize, T) -> T + Copy
where
    T: Copy,
{
    move |at, value| if noise(at as u64).is_multiple_of(at as u64 / 4 + 1) { value } else { usual }
}

fn check_ordered<T: Value>(least: T, most: T) {
    check(Min, |a, b| if b < a { b } else { a }, sparse(most));
    check(Max, |a, b| if b > a { b } else { a }, sparse(least));
}

fn check_bits<T>()
where
    T: Value
        + Bitwise
        + std::ops::BitAnd<Output = T>
        + std::ops::BitOr<Output = T>
        + std::ops::BitXor<Output = T>
        + std::ops::Not<Output = T>,
{
    let one_bit =
        |at: usize| T::from_noise(1 << (noise(at as u64 + 9) % (8 * size_of::<T>() as u64)));
    check(BitAnd, |a, b| a & b, |at, _| !sparse(T::default())(at, one_bit(at)));
    check(BitOr, |a, b| a | b, |at, _| sparse(T::default())(at, one_bit(at)));
    check(BitXor, |a, b| a ^ b, |_, value: T| value);
}

macro_rules! integers {
    ($($name:ident: $t:ty $(, $more:expr)?;)*) => {$(
        #[test]
        fn $name() {
            check::<$t>(Sum, <$t>::wrapping_add, |_, value| value);
            check_ordered(<$t>::MIN, <$t>::MAX);
            $($more;)?
        }
    )*};
}

macro_rules! the_rest {
    ($t:ty) => {{
        check::<$t>(Product, <$t>::wrapping_mul, |_, value| value | 1);
        check_bits::<$t>()
    }};
}

// Types of one size have the same kernels and keys for the rest, and each pair is slow to compile.
integers! {
    on_u8: u8, the_rest!(u8);
    on_i8: i8;
    on_u16: u16, the_rest!(u16);
    on_i16: i16;
    on_u32: u32, the_rest!(u32);
    on_i32: i32, the_rest!(i32);
    on_u64: u64, the_rest!(u64);
    on_i64: i64;
    on_usize: usize;
}

#[test]
fn on_bool() {
    check_ordered(false, true);
    check_bits::<bool>();
}

fn check_float_product<T: Value + Number + From<f32>>(multiply: fn(T, T) -> T) {
    // Signs and a few dozen powers of two multiply exactly in any order.
    check(Product, multiply, |at, _| {
        T::from(
            sparse(1.0)(at, [2.0, 0.5][at % 2]) * [1.0, -1.0][noise(at as u64) as usize >> 9 & 1],
        )
    });
}

macro_rules! floats {
    ($($name:ident: $t:ty),*) => {$(
        #[test]
        fn $name() {
            check_float_product::<$t>(|a, b| a * b);
            let special = [0.0, -0.0, <$t>::INFINITY, <$t>::NEG_INFINITY, <$t>::MIN_POSITIVE / 2.0, <$t>::NAN, -<$t>::NAN];
            let min: fn($t, $t) -> $t = |a, b| if a.is_nan() || (!b.is_nan() && b.total_cmp(&a).is_lt()) { b } else { a };
            let max: fn($t, $t) -> $t = |a, b| if a.is_nan() || (!b.is_nan() && b.total_cmp(&a).is_gt()) { b } else { a };
            let minimum: fn($t, $t) -> $t = |a, b| if b.is_nan() || (!a.is_nan() && b.total_cmp(&a).is_lt()) { b } else { a };
            let maximum: fn($t, $t) -> $t = |a, b| if b.is_nan() || (!a.is_nan() && b.total_cmp(&a).is_gt()) { b } else { a };
            check(Min, min, sparse(<$t>::NAN));
            check(Max, max, sparse(-<$t>::NAN));
            check(Minimum, minimum, |at, value| if at == 9000 { <$t>::NAN } else { value });
            check(Maximum, maximum, |at, value| if at == 9000 { -<$t>::NAN } else { value });
            for (a, b) in special.into_iter().flat_map(|a| special.map(|b| (a, b))) {
                for q in queues() {
                    check_associative(q, &[a, b], a, Min, min, (0, 0));
                    check_associative(q, &[a, b], a, Max, max, (0, 0));
                    check_associative(q, &[a, b], a, Minimum, minimum, (0, 0));
                    check_associative(q, &[a, b], a, Maximum, maximum, (0, 0));
                }
            }
        }
    )*};
}
floats!(on_f32: f32, on_f64: f64);

/// x -> a x + b on 32-bit integers, packed in a word: associative, and not commutative.
pub fn compose(first: u64, second: u64) -> u64 {
    let [a, b, c, d] = [first >> 32, first, second >> 32, second].map(|half| half as u32);
    u64::from(a.wrapping_mul(c)) << 32 | u64::from(b.wrapping_mul(c).wrapping_add(d))
}

#[test]
fn closures_keep_operand_order() {
    for threads in [1, 2, 7] {
        for len in [0, 1, 2, 63, 64, 67, 131_071, 131_072, 600_011] {
            let input: Vec<u64> = data::<u64>(len).iter().map(|map| map | 1 << 32).collect();
            for q in queues().iter().map(lenient) {
                pool(threads).install(|| {
                    check_associative(&q, &input, 3 << 32 | 5, compose, compose, (1, 2));
                    check_differences(&q, &input, compose, compose, (2, 1));
                });
            }
        }
    }
}
