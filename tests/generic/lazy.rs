//! Lazy inputs and outputs give what their evaluated forms would.

use crate::model;
use crate::support::*;
use scanfold::ops::{Max, Product, Sub, Sum};
use scanfold::{Error, InPlace, Queue, cast, constant, counting, gather, map, op, reversed, zip};

const LENGTHS: [usize; 10] = [0, 1, 5, 127, 1024, 4099, 16_384, 16_385, 140_001, 1_200_003];

fn rough(len: usize, seed: u64) -> Vec<f32> {
    (0..len as u64).map(|at| noise(at + seed) as i32 as f32 / 1e6).collect()
}

fn running<T: Copy>(values: impl Iterator<Item = T>, op: impl Fn(T, T) -> T) -> Vec<T> {
    values
        .scan(None, |total, value| {
            Some(*total.insert(total.map_or(value, |total| op(total, value))))
        })
        .collect()
}

#[test]
fn inner_products_have_the_same_bits_everywhere() {
    for len in LENGTHS {
        let (x, y) = (rough(len + 1, 0), rough(len + 2, 1 << 40));
        let products: Vec<f32> = x[1..].iter().zip(&y[2..]).map(|(x, y)| x * y).collect();
        let wide: Vec<f64> = x[1..].iter().map(|x| f64::from(*x)).collect();
        for q in queues() {
            let (x, y) = (q.upload(&x).unwrap(), q.upload(&y).unwrap());
            let (x, y) = (x.slice(1..).unwrap(), y.slice(2..).unwrap());
            let found = q.reduce(zip(x, y, Product), 0.5, Sum).unwrap();
            assert_eq!(found.to_bits(), model::reduce(&products, 0.5).to_bits(), "{q:?}, {len}");
            assert_eq!(
                q.reduce(cast(x), 0.5, Sum).unwrap(),
                model::reduce(&wide, 0.5),
                "{q:?}, {len}"
            );
        }
    }
}

#[test]
fn casts_widen_before_they_accumulate() {
    for q in queues() {
        assert_eq!(q.cumsum(cast::<u32, _>(&[200u8, 100])).unwrap(), [200, 300]);
        for len in LENGTHS {
            let bytes = data::<u8>(len + 3);
            let (buffer, offset) = (q.upload(&bytes).unwrap(), len % 4);
            let (input, bytes) =
                (buffer.slice(offset..offset + len).unwrap(), &bytes[offset..offset + len]);
            let expected = running(bytes.iter().map(|byte| u32::from(*byte)), |a, b| a + b);
            assert_same(
                &q.cumsum(cast::<u32, _>(input)).unwrap().to_vec().unwrap(),
                &expected,
                || format!("{q:?}, {len}"),
            );
            assert_eq!(
                q.sum::<u64>(cast(input)).unwrap(),
                expected.last().map_or(0, |last| u64::from(*last))
            );
        }
    }
}

#[test]
fn a_suffix_sum_in_place_has_the_bits_of_the_reversed_array() {
    for len in LENGTHS {
        let (x, y) = (rough(len, 0), rough(len, 1 << 40));
        let terms: Vec<f32> = x.iter().rev().zip(&y).map(|(x, y)| x - y).collect();
        let mut expected = model::scan(&terms, 0.25, true);
        expected.reverse();
        for q in compiling_queues() {
            let mut buffer = q.upload(&x).unwrap();
            q.exclusive_scan(zip(InPlace, &y, Sub), reversed(&mut buffer), 0.25, Sum).unwrap();
            assert_same(&buffer.to_vec().unwrap(), &expected, || format!("{q:?}, {len}"));
        }
    }
}

#[test]
fn inputs_nest() {
    let table = data::<u16>(1000);
    for len in LENGTHS {
        let indices: Vec<i32> = data::<i32>(len).iter().map(|index| index % 1100).collect();
        let element = |at: usize| {
            let picked = table.get(indices[len - 1 - at] as usize).unwrap_or(&table[999]);
            (u64::from(*picked) * 3, at as u32 + 10)
        };
        let expected = running((0..len).map(element), |a, b| (a.0 + b.0, b.1));
        for q in compiling_queues() {
            let scaled = zip(
                cast::<u64, _>(reversed(gather(&table, &indices))),
                constant(3u64, len),
                Product,
            );
            let input = zip(scaled, counting(10u32, len), op!(|value: u64, at: u32| (value, at)));
            let add = op!(|a: (u64, u32), b: (u64, u32)| (a.0 + b.0, b.1));
            assert_same(&q.scanned(input, add).unwrap(), &expected, || format!("{q:?}, {len}"));
            assert_eq!(
                q.reduce(input, (0, 0), add).unwrap(),
                expected.last().copied().unwrap_or((0, 0))
            );
        }
    }
}

#[test]
fn differences_of_a_function_of_the_output() {
    for len in LENGTHS {
        let input = data::<i16>(len);
        let mapped: Vec<i16> = input.iter().map(|value| value / 3).collect();
        let expected = |step: isize| -> Vec<i16> {
            (0..len)
                .map(|at| mapped[at] - mapped.get(at.wrapping_add_signed(step)).unwrap_or(&0))
                .collect()
        };
        for q in compiling_queues() {
            let third = map(InPlace, op!(|value: i16| value / 3));
            let (mut left, mut right) = (q.upload(&input).unwrap(), input.clone());
            q.adjacent_difference(third, &mut left, Sub).unwrap();
            q.adjacent_difference_right(third, &mut right, Sub).unwrap();
            assert_same(&left.to_vec().unwrap(), &expected(-1), || format!("left on {q:?}, {len}"));
            assert_same(&right, &expected(1), || format!("right on {q:?}, {len}"));
        }
    }
}

#[test]
fn outputs_that_bypass_the_cache() {
    let (q, input) = (Queue::cpu(), data::<u32>((8 << 20) + 3));
    let expected = q.differences(&input).unwrap();
    assert_eq!(q.differences(map(&input, |value: u32| value)).unwrap(), expected);
    let mut found = vec![0; input.len()];
    q.adjacent_difference(&input, reversed(&mut found), Sub).unwrap();
    assert!(found.iter().rev().eq(&expected));
    assert_eq!(q.cumsum(reversed(&found)).unwrap(), input);
}

#[test]
fn a_closure_brings_buffers_to_the_cpu_and_back() {
    let input = data::<u32>(300_000);
    let mut expected = running(input.iter().rev().map(|value| value >> 1), u32::max);
    expected.reverse();
    for q in queues().iter().map(lenient) {
        let mut buffer = q.upload(&input).unwrap();
        q.inclusive_scan(map(InPlace, |value: u32| value >> 1), reversed(&mut buffer), Max)
            .unwrap();
        assert_same(&buffer.to_vec().unwrap(), &expected, || format!("{q:?}"));
    }
}

#[test]
fn thread_count_changes_no_bit() {
    let input = rough(1_234_567, 0);
    let doubled: Vec<f32> = input.iter().map(|value| value * 2.0).collect();
    let (q, lazy) = (Queue::cpu(), map(&input, op!(|value: f32| value * 2.0)));
    for threads in [1, 3, 16] {
        pool(threads).install(|| {
            assert_same(&q.cumsum(lazy).unwrap(), &model::scan(&doubled, -0.0, false), || {
                format!("{threads} threads")
            });
            assert_eq!(q.sum(lazy).unwrap(), model::reduce(&doubled, -0.0));
            assert_eq!(q.max_val(lazy).unwrap(), doubled.iter().copied().reduce(f32::max));
        });
    }
}

#[test]
fn mistakes_are_errors_before_any_write() {
    for q in queues() {
        let mut output = q.upload([7u32; 2]).unwrap();
        let uneven = q.inclusive_scan(zip(&[1u32, 2], &[1u32], Sum), &mut output, Sum);
        assert_eq!(uneven, Err(Error::InputsDiffer { first: 2, other: 1 }));
        let long = q.copy(counting(0, 3), reversed(&mut output));
        assert_eq!(long, Err(Error::LengthMismatch { input: 3, output: 2 }));
        let mistyped = q.copy(map(InPlace, op!(|value: u64| value as u32)), &mut output);
        assert_eq!(mistyped, Err(Error::InPlaceType { read: "u64", output: "u32" }));
        assert_eq!(
            q.copy(gather(&[0u32; 0], &[0u8, 0]), &mut output),
            Err(Error::NothingToGather { indices: 2 })
        );
        assert_eq!(output.to_vec().unwrap(), [7; 2]);
    }
}
