//! Inits and totals in buffers, for the calls that compile their kernels.

use crate::support::*;
use half::f16;
use scanfold::ops::Sum;
use scanfold::{InPlace, Queue, masked, op};

#[test]
fn an_operators_total_keeps_its_order() {
    let then = op!(|a: (u32, u32), b: (u32, u32)| (a.0 * b.0, a.1 * b.0 + b.1));
    for q in compiling_queues().map(discrete) {
        for len in [0, 1, 43, 5376, 1_400_001] {
            let input: Vec<(u32, u32)> =
                data::<(u32, u32)>(len).into_iter().map(|(a, b)| (a | 1, b)).collect();
            let expected = input.iter().fold((3, 5), |a: (u32, u32), b| {
                (a.0.wrapping_mul(b.0), a.1.wrapping_mul(b.0).wrapping_add(b.1))
            });
            let (x, mut totals) = (q.upload(&input).unwrap(), q.upload(vec![(3, 5); 3]).unwrap());
            let (mut output, mut on_host) = (q.allocate(len).unwrap(), input.clone());
            q.exclusive_scan_with_total(
                &x,
                &mut output,
                totals.slice_mut(..1).unwrap(),
                InPlace,
                then,
            )
            .unwrap();
            q.reduce_into(&x, totals.slice_mut(1..2).unwrap(), InPlace, then).unwrap();
            q.exclusive_scan_with_total(
                InPlace,
                &mut on_host,
                totals.slice_mut(2..).unwrap(),
                InPlace,
                then,
            )
            .unwrap();
            assert_eq!(totals.to_vec().unwrap(), [expected; 3], "{len} on {q:?}");
            assert!(output.to_vec().unwrap() == on_host);
        }
    }
}

#[test]
fn a_mask_needs_no_identity() {
    let last = op!(|_: u32, b: u32| b);
    for q in compiling_queues() {
        let (x, mut total) = (q.upload([4u32, 5, 6]).unwrap(), q.upload([9]).unwrap());
        for (keep, expected) in [([false; 3], 9), ([true, true, false], 5), ([false; 3], 5)] {
            q.reduce_into(masked(&x, q.upload(keep).unwrap()), &mut total, InPlace, last).unwrap();
            assert_eq!(total.to_vec().unwrap(), [expected]);
        }
    }
}

#[test]
fn halves_are_totalled_in_f32() {
    let (ones, init) = (vec![f16::ONE; 5000], f16::from_f32(8.0));
    for q in compiling_queues() {
        let (mut x, mut totals) = (q.upload(&ones).unwrap(), q.upload([init, init]).unwrap());
        q.reduce_into(&x, totals.slice_mut(..1).unwrap(), init, Sum).unwrap();
        q.exclusive_scan_with_total(InPlace, &mut x, totals.slice_mut(1..).unwrap(), InPlace, Sum)
            .unwrap();
        assert_eq!(totals.to_vec().unwrap(), [f16::from_f32(5008.0); 2]);
        assert_eq!(x.to_vec(), Queue::cpu().scanned_exclusive(&ones, init, Sum));
    }
}

#[test]
fn nothing_totals_init() {
    for q in compiling_queues() {
        let (none, mut total) = (q.zeros::<u32>(0).unwrap(), q.upload([9]).unwrap());
        q.sum_into(&none, &mut total).unwrap();
        assert_eq!(total.to_vec().unwrap(), [0]);
        q.exclusive_scan_with_total(&none, &mut [], &mut total, 4, Sum).unwrap();
        assert_eq!(total.to_vec().unwrap(), [4]);
        q.reduce_into(&none, &mut total, &q.upload([6]).unwrap(), Sum).unwrap();
        assert_eq!(total.to_vec().unwrap(), [6]);

        let mut filled = q.zeros::<u32>(70_000).unwrap();
        q.fill(filled.slice_mut(1..).unwrap(), 3).unwrap();
        assert_eq!(q.sum(&filled), Ok(3 * 69_999));
    }
}
