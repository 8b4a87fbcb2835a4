//! NVRTC and hipRTC need no GPU. Calls on the CPU show them the kernels that a GPU would ask for.

use super::compiler::machine_code;
use super::source_text::source_text;
use super::{Program, Runtime};
use crate::ops::{Max, Product, Sub, Sum};
use crate::{InPlace, Queue, Ties, cast, counting, gather, map, masked, op, reversed, zip};
use scanfold_probe::Backend;
use std::cell::Cell;

thread_local! {
    static TARGET: Cell<Option<(Backend, &'static str, u32)>> = const { Cell::new(None) };
    static COMPILED: Cell<usize> = const { Cell::new(0) };
}

pub fn compile_if_wanted(describe: &dyn Fn(&mut Program) -> String) {
    let Some((backend, architecture, width)) = TARGET.get() else { return };
    let mut program = Program::new(true).with_text();
    let name = describe(&mut program);
    assert_eq!(program.refusal, None);
    let source = source_text(&name, &program.definitions.unwrap(), width);
    let start = std::time::Instant::now();
    let code = machine_code(Runtime::load(backend).unwrap(), architecture, &source);
    println!("{architecture}, {:.2?}: {name}", start.elapsed());
    let code = code.unwrap_or_else(|reason| panic!("{reason}"));
    assert!(code.windows(8).any(|symbol| symbol == b"describe"));
    COMPILED.set(COMPILED.get() + 1);
}

/// One kernel of each kind, which between them use each header.
fn compile_all(backend: Backend, architecture: &'static str, width: u32) {
    TARGET.set(Some((backend, architecture, width)));
    let (q, x) = (Queue::cpu(), [1.0f32, 2.0]);
    let decay = 0.5f32;
    let step = op!([decay: f32] |v: f32| (decay, v));
    let then = op!(|a: (f32, f32), b: (f32, f32)| (a.0 * b.0, a.1 * b.0 + b.1));
    let assorted = op!(|v: f32, i: u8| {
        let wide = (v.powf(v).atan2(1.0) as i128 / 3).saturating_mul(i.leading_zeros() as i128);
        (half::f16::from_bits(i as u16) + (wide as f64).ln_1p() as half::f16, [i; 3])
    });
    q.sum(map(&x, op!(|v: f32| v * v))).unwrap();
    q.dot(x, x).unwrap();
    q.cumsum(cast::<u32, _>(&[1u8])).unwrap();
    q.scanned(map(&x, step), then).unwrap();
    q.reduce(map(&x, step), (1.0, 0.0), then).unwrap();
    q.scanned(zip(gather(&x, &[1u8, 0]), counting(0, 2), assorted), Max).unwrap();
    q.adjacent_difference(zip(InPlace, &x, Product), reversed(&mut [1.0; 2]), Sub).unwrap();
    q.copy(zip(&x, &x, Sum), &mut [0.0; 2]).unwrap();
    q.max_loc(masked(&x, true), Ties::Last).unwrap();
    q.along(&[2], 0).max_loc(x, &mut [0u32], Ties::First).unwrap();
    q.along(&[4], 0).sum([0u32; 4], &mut [0]).unwrap();
    q.along(&[1, 65], 0).sum([0u32; 65], &mut [0; 65]).unwrap();
    q.along(&[1, 2], 0).inclusive_scan(x, &mut [0.0; 2], Sum).unwrap();
    q.along(&[2000, 32], 0).inclusive_scan(InPlace, &mut vec![0u64; 64_000], Sum).unwrap();
    q.along(&[300, 65], 0).inclusive_scan(InPlace, &mut vec![0u64; 19_500], Sum).unwrap();
    q.along(&[2000, 3], 0).inclusive_scan(InPlace, &mut [0u64; 6000], Sum).unwrap();
    q.segments(&[0u8]).sum(x, &mut [0.0; 0]).unwrap();
    q.by_key(&x).norm2(x, &mut [0.0; 2]).unwrap();
    // Only a very long input leads to this one.
    compile_if_wanted(&|program| {
        format!("TileScan, {}, Array<Record<8>, 0>, Store, WholeInPairs", program.custom(&then))
    });
    assert!(COMPILED.get() >= 19);
}

#[test]
#[cfg(scanfold_cuda)]
fn nvrtc_compiles_each_kind() {
    compile_all(Backend::Cuda, "sm_90", 32);
}

#[test]
#[cfg(scanfold_hip)]
fn hiprtc_compiles_each_kind_for_64_lanes() {
    compile_all(Backend::Hip, "gfx90a", 64);
}
