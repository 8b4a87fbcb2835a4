//! Operators that do not commute, on elements of every shape and size.

use crate::support::*;
use half::{bf16, f16};
use scanfold::ops::{Associative, Max, Min, Sum};
use scanfold::{Element, Error, op};

/// Around a thread's run, a warp, a tile, and the first two levels of the look-back.
fn lengths<T>() -> impl Iterator<Item = usize> {
    [1, 2, 3, 31, 32, 33, 257].into_iter().chain(
        [4096, 18_432, 45_056, 45_057, 100_000, 3_000_000]
            .map(|bytes| bytes / size_of::<T>() + bytes % 2),
    )
}

fn check_ordered<T: Value>(
    op: impl Associative<T> + Copy,
    naive: fn(T, T) -> T,
    prepare: fn(T) -> T,
) {
    for q in compiling_queues() {
        for len in lengths::<T>() {
            let input: Vec<T> = data(len).into_iter().map(prepare).collect();
            check_associative(q, &input, prepare(T::from_noise(77)), op, naive, (len % 3, len % 2));
        }
    }
}

#[test]
fn affine_maps_compose_in_order() {
    type Map = (u32, u32);
    let then = op!(|a: Map, b: Map| (a.0 * b.0, a.1 * b.0 + b.1));
    let naive = |a: Map, b: Map| (a.0.wrapping_mul(b.0), a.1.wrapping_mul(b.0).wrapping_add(b.1));
    // An even factor would soon forget what came before.
    check_ordered(then, naive, |map| (map.0 | 1, map.1));
    for q in compiling_queues() {
        for len in lengths::<Map>() {
            check_differences(q, &data(len), then, naive, (len % 3, len % 2));
        }
    }
}

#[test]
fn matrices_of_64_bytes_multiply_in_order() {
    type Matrix = [[u128; 2]; 2];
    let product = op!(|a: Matrix, b: Matrix| {
        let mut c = [[0; 2]; 2];
        for i in 0..2 {
            for j in 0..2 {
                c[i][j] = a[i][0] * b[0][j] + a[i][1] * b[1][j];
            }
        }
        c
    });
    let naive = |a: Matrix, b: Matrix| {
        a.map(|row| {
            [0, 1].map(|j| row[0].wrapping_mul(b[0][j]).wrapping_add(row[1].wrapping_mul(b[1][j])))
        })
    };
    check_ordered(product, naive, |m| [[m[0][0] | 1, m[0][1] & !1], [m[1][0], m[1][1] | 1]]);
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element)]
struct Padded {
    is_first: bool,
    total: u64,
    last: u16,
}

impl Value for Padded {
    fn from_noise(noise: u64) -> Self {
        Self { is_first: noise.is_multiple_of(5000), total: noise >> 9, last: noise as u16 }
    }

    fn bits(self) -> u64 {
        ((self.is_first, self.total), self.last).bits()
    }
}

#[test]
fn a_struct_with_padding_and_a_bool() {
    let restarting = op!(|a: Padded, b: Padded| Padded {
        is_first: a.is_first || b.is_first,
        total: if b.is_first { b.total } else { a.total + b.total },
        ..b
    });
    let naive = |a: Padded, b: Padded| match b.is_first {
        true => b,
        false => Padded { total: a.total.wrapping_add(b.total), last: b.last, ..a },
    };
    check_ordered(restarting, naive, |value| value);
}

#[test]
fn bytes_and_odd_sizes() {
    check_ordered(
        op!(|a: u8, b: u8| if b & 127 == 0 { b } else { a }),
        |a, b| if b & 127 == 0 { b } else { a },
        |v| if v & 127 == 0 { v } else { 1 },
    );
    check_ordered::<[u8; 7]>(Max, Ord::max, |mut text| {
        text[..5].iter_mut().for_each(|letter| *letter %= 4);
        text
    });
}

#[test]
fn the_left_operand_survives_a_million_elements() {
    let input: Vec<u32> = (1..=1_000_000).collect();
    for q in compiling_queues() {
        let first = op!(|a: u32, _: u32| a);
        assert!(q.scanned(&input, first).unwrap().iter().all(|value| *value == 1), "{q:?}");
    }
}

#[test]
fn halves_are_summed_in_f32() {
    let ones = vec![f16::ONE; 50_000];
    let expected: Vec<f16> = (1..=50_000).map(|count| f16::from_f32(count as f32)).collect();
    for q in compiling_queues() {
        assert_eq!(q.cumsum(&ones).unwrap(), expected, "{q:?}");
        let total =
            q.reduce(vec![bf16::ONE; 1000], bf16::from_f32(24.0), op!(|a: bf16, b: bf16| a + b));
        assert_eq!(total.unwrap().to_f32(), 1024.0, "{q:?}");
    }
}

#[test]
fn composite_extremes_go_field_by_field() {
    let q = scanfold::Queue::cpu();
    let pairs = [(f32::NAN, 1u8), (0.0, 2), (-0.0, 7), (-0.0, 3), (5.0, 0)];
    assert_eq!(
        q.reduce(pairs, pairs[0], Min).map(|least| (least.0.to_bits(), least.1)),
        Ok((1 << 31, 3))
    );
    assert_eq!(q.reduce(pairs, pairs[0], Max), Ok((5.0, 0)));
    assert_eq!(q.reduce([i128::MAX, 2], -1, Sum), Ok(i128::MIN));
}

#[test]
fn an_element_too_large_for_a_gpu_is_refused_or_reported() {
    let input = [[1u64; 32], [2; 32]];
    for q in compiling_queues() {
        if q.device().backend() != "cpu" {
            assert!(matches!(q.reduce(input, input[0], Max), Err(Error::Unsupported { .. })));
        }
        assert_eq!(lenient(q).reduce(input, input[0], Max), Ok(input[1]));
    }
}
