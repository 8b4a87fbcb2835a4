//! Runs each primitive on a device, checks the result, and times it.

use scanfold::ops::{Sub, Sum};
use scanfold::{Buffer, Queue};
use std::error::Error;
use std::time::Instant;

/// Well beyond the caches, and no power of two. An unoptimised build would take minutes over that.
const LEN: usize = if cfg!(debug_assertions) { 100_003 } else { 48_000_037 };
const RUNS: usize = 5;

pub struct Check {
    pub device: String,
    pub primitive: &'static str,
    /// Gigabytes read and written each second, or what went wrong.
    pub outcome: Result<f64, String>,
}

type Outcome = Result<f64, Box<dyn Error>>;

struct Bench {
    queue: Queue,
    values: Vec<u32>,
    input: Buffer<u32>,
    output: Buffer<u32>,
}

pub fn run(device: &str) -> Vec<Check> {
    let check = |primitive: &'static str, outcome: Outcome| Check {
        device: device.to_owned(),
        primitive,
        outcome: outcome.map_err(|error| error.to_string()),
    };
    match Bench::new(device) {
        Err(error) => vec![check("upload", Err(error.into()))],
        Ok(mut bench) => vec![
            check("copy", bench.rewrite(|q, x, y| q.copy(x, y), |_, _, value| value)),
            check(
                "scan",
                bench.rewrite(
                    |q, x, y| q.inclusive_scan(x, y, Sum),
                    |sum, _, value| sum.wrapping_add(value),
                ),
            ),
            check(
                "difference",
                bench.rewrite(
                    |q, x, y| q.adjacent_difference(x, y, Sub),
                    |_, previous, value| value.wrapping_sub(previous),
                ),
            ),
            check("reduce", bench.reduce()),
        ],
    }
}

impl Bench {
    fn new(device: &str) -> scanfold::Result<Self> {
        let queue = Queue::open(device)?.strict();
        let values: Vec<u32> =
            (0..LEN as u32).map(|i| i.wrapping_mul(0x9e37_79b9).rotate_left(i % 32)).collect();
        Ok(Self { input: queue.upload(&values)?, output: queue.zeros(LEN)?, queue, values })
    }

    /// `expect` gives each result from the result before it, the input before it and its own input.
    fn rewrite(
        &mut self,
        call: impl Fn(&Queue, &Buffer<u32>, &mut Buffer<u32>) -> scanfold::Result<()>,
        expect: impl Fn(u32, u32, u32) -> u32,
    ) -> Outcome {
        let speed = best_speed(2, || {
            call(&self.queue, &self.input, &mut self.output).and_then(|()| self.queue.synchronize())
        })?;
        let (mut result, mut previous) = (0, 0);
        for (at, (value, found)) in self.values.iter().zip(self.output.to_vec()?).enumerate() {
            (result, previous) = (expect(result, previous, *value), *value);
            if found != result {
                return Err(format!("element {at} is {found}, not {result}").into());
            }
        }
        Ok(speed)
    }

    fn reduce(&self) -> Outcome {
        let mut found = 0;
        let speed = best_speed(1, || self.queue.sum(&self.input).map(|sum| found = sum))?;
        let expected = self.values.iter().fold(0u32, |sum, value| sum.wrapping_add(*value));
        if found == expected {
            Ok(speed)
        } else {
            Err(format!("the sum is {found}, not {expected}").into())
        }
    }
}

fn best_speed(passes: usize, mut call: impl FnMut() -> scanfold::Result<()>) -> Outcome {
    let mut best = f64::INFINITY;
    for _ in 0..RUNS {
        let start = Instant::now();
        call()?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    Ok((passes * LEN * size_of::<u32>()) as f64 / best / 1e9)
}
