//! Inits and totals that are arrays.

use crate::model;
use crate::support::*;
use scanfold::ops::{Associative, BitOr, Max, Sum};
use scanfold::{Error, InPlace, Queue};

/// `totals` are a scan's and a reduce's.
fn check_ends<T: Value>(
    q: &Queue,
    input: &[T],
    init: T,
    op: impl Associative<T> + Copy,
    totals: [T; 2],
) {
    let context = || format!("{} x {} on {q:?}", input.len(), std::any::type_name::<T>());
    let (x, first) = (q.upload(input).unwrap(), q.upload([init]).unwrap());
    let (mut found, mut output) = (q.upload([init; 6]).unwrap(), q.allocate(input.len()).unwrap());
    let (mut on_host, mut expected) = ([init; 2], input.to_vec());
    macro_rules! one {
        ($at:literal) => {
            found.slice_mut($at..=$at).unwrap()
        };
    }
    q.exclusive_scan_with_total(&x, &mut output, one!(0), init, op).unwrap();
    q.exclusive_scan_with_total(&x, &mut output, &mut on_host[..1], &first, op).unwrap();
    q.exclusive_scan_with_total(&x, &mut output, one!(1), InPlace, op).unwrap();
    Queue::cpu().exclusive_scan(input, &mut expected, init, op).unwrap();
    assert_same(&output.to_vec().unwrap(), &expected, context);
    q.inclusive_scan_with_total(&x, &mut output, one!(2), &first, op).unwrap();
    Queue::cpu().inclusive_scan_from(input, &mut expected, init, op).unwrap();
    assert_same(&output.to_vec().unwrap(), &expected, context);

    q.reduce_into(&x, one!(3), init, op).unwrap();
    q.reduce_into(&x, one!(4), InPlace, op).unwrap();
    q.reduce_into(&x, one!(5), &first, op).unwrap();
    q.reduce_into(&x, &mut on_host[1..], InPlace, op).unwrap();
    assert_same(&found.to_vec().unwrap(), totals.map(|total| [total; 3]).as_flattened(), context);
    assert_same(&on_host, &totals, context);
}

const LENGTHS: [usize; 9] = [1, 5, 40, 128, 1000, 16_384, 65_537, 700_001, 3 << 20];

#[test]
fn integer_totals_match_a_loop() {
    for q in queues() {
        for len in LENGTHS {
            let (words, bytes) = (data::<u32>(len), data::<i8>(len));
            check_ends(
                q,
                &words,
                7,
                Sum,
                [words.iter().fold(7, |a: u32, b| a.wrapping_add(*b)); 2],
            );
            check_ends(q, &bytes, -100, Max, [bytes.iter().fold(-100, |a, b| a.max(*b)); 2]);
        }
        check_ends(q, &[false, true, false], false, BitOr, [true; 2]);
        check_ends(q, &[-3.0, f32::NAN, -2.0], -9.0, Max, [-2.0; 2]);
    }
}

#[test]
fn a_scans_float_total_is_the_pairwise_sum() {
    for len in LENGTHS {
        let input: Vec<f32> = (0..len).map(|at| rough(at) as f32).collect();
        let totals = [0.3 + model::pairwise(&input), model::reduce(&input, 0.3)];
        native_queues().for_each(|q| check_ends(q, &input, 0.3, Sum, totals));
    }
}

#[test]
fn a_chain_of_pieces_is_the_whole() {
    let input = data::<u32>(300_000);
    for q in queues() {
        let (mut x, mut running, mut sum) =
            (q.upload(&input).unwrap(), q.zeros(1).unwrap(), q.allocate(1).unwrap());
        q.sum_into(&x, &mut sum).unwrap();
        for piece in [0..1, 1..1, 1..70_000, 70_000..300_000] {
            q.inclusive_scan_with_total(
                InPlace,
                x.slice_mut(piece).unwrap(),
                &mut running,
                InPlace,
                Sum,
            )
            .unwrap();
        }
        assert_eq!(x.to_vec(), Queue::cpu().cumsum(&input));
        assert_eq!(running.to_vec(), sum.to_vec());
    }
}

#[test]
fn ends_have_one_element() {
    for q in queues() {
        let (mut output, mut two, mut one) =
            (q.upload([9]).unwrap(), q.upload([9, 9]).unwrap(), [9]);
        let refusal = Err(Error::NotOne { len: 2 });
        assert_eq!(q.inclusive_scan_with_total([1], &mut output, &mut two, 0, Sum), refusal);
        assert_eq!(q.reduce_into([1], &mut one, &two, Sum), refusal);
        assert_eq!(q.sum_into([1], &mut one[..0]), Err(Error::NotOne { len: 0 }));
        assert_eq!(
            (output.to_vec().unwrap(), two.to_vec().unwrap(), one),
            (vec![9], vec![9, 9], [9])
        );
    }
}
