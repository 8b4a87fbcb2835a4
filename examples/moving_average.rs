//! An exponential moving average. Each step is an affine map, and maps compose associatively.

use scanfold::{Element, Queue, map, op};

/// `average -> keep * average + add`.
#[derive(Clone, Copy, Element)]
struct Step {
    keep: f32,
    add: f32,
}

fn main() -> scanfold::Result<()> {
    let q = Queue::auto()?;
    let (signal, weight): (Vec<f32>, f32) =
        ((0..1_000_000).map(|at| (at as f32 / 500.0).sin()).collect(), 0.02);
    let on_device = q.upload(&signal)?;

    let step = op!([weight] |value: f32| Step { keep: 1.0 - weight, add: weight * value });
    let then = op!(|a: Step, b: Step| Step { keep: a.keep * b.keep, add: a.add * b.keep + b.add });
    let steps = q.scanned(map(&on_device, step), then)?;

    let mut average = 0.0;
    for (found, value) in steps.to_vec()?.iter().zip(&signal) {
        average += weight * (value - average);
        assert!((found.add - average).abs() < 1e-4);
    }
    println!("the last average is {average:.4}, on {}", q.device());
    Ok(())
}
