//! Runs the bodies that build.rs wrote on edge values and on noise.
#![allow(unused, clippy::all)]

#[path = "../../../tests/common/support.rs"]
mod support;

use scanfold::ops::Function;
use scanfold::{map, op};
use support::*;

type Inputs = (u8, i16, i32, u32, i64, u128, f32, f64);

fn inputs(case: u64) -> Inputs {
    let mut draws = (case * 32..).map(noise);
    let mut integer = |bits: u32| {
        let (choice, any, top) =
            (draws.next().unwrap(), u128::from_noise(draws.next().unwrap()), 1u128 << (bits - 1));
        [0, 1, u128::MAX, top, top - 1, any % 70, any, any >> (choice >> 8) % 128]
            [choice as usize % 8]
    };
    let mut float = || {
        let any = integer(64) as u64;
        let edges = [
            0.0,
            -0.0,
            f64::NAN,
            f64::INFINITY,
            1e-42,
            -2.5,
            f64::from_bits(noise(any ^ case)),
            rough(case as usize),
        ];
        edges[noise(any.wrapping_add(case)) as usize % 8]
    };
    let floats = (float() as f32, float());
    (
        integer(8) as u8,
        integer(16) as i16,
        integer(32) as i32,
        integer(32) as u32,
        integer(64) as i64,
        integer(128),
        floats.0,
        floats.1,
    )
}

#[track_caller]
fn check(bodies: u8, table: impl Function<((u8, Inputs),), Output = (u128, f64)> + Copy) {
    let cases: Vec<(u8, Inputs)> =
        (0..bodies).flat_map(|body| (0..1000).map(move |case| (body, inputs(case)))).collect();
    for q in compiling_queues() {
        for (case, found) in
            cases.iter().zip(q.upload(map(&cases, table)).unwrap().to_vec().unwrap())
        {
            let expected = table.evaluate((*case,));
            assert!(
                (found.0, found.1.bits()) == (expected.0, expected.1.bits()),
                "{q:?}: {case:?} gave {found:?}, not {expected:?}"
            );
        }
    }
}

/// ptxas gets each of these wrong as a 16-bit negation.
#[test]
fn the_least_i16_negates_to_itself() {
    let widened = op!(|v: i16| [-v as i32, v.abs() as i32, (v * -1) as i32, (!v + 1) as i32]);
    for q in compiling_queues() {
        assert_eq!(
            q.upload(map(&[i16::MIN], widened)).unwrap().to_vec().unwrap(),
            [[-32_768; 4]],
            "{q:?}"
        );
    }
}

/// NVVM would make each of these a minimum, which is -0.
#[test]
fn a_choice_between_zeros_keeps_its_sign() {
    let chosen = op!(|v: f32| [if v < 0.0 { v } else { 0.0 }, 0.0f32.clamp(v, v)]);
    for q in compiling_queues() {
        let found = q.upload(map(&[-0.0f32], chosen)).unwrap().to_vec().unwrap();
        assert_eq!(found[0].map(f32::to_bits), [0, 0], "{q:?}");
    }
}

include!(concat!(env!("OUT_DIR"), "/tables.rs"));
