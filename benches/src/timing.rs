//! The clock.

use std::time::{Duration, Instant};

const SAMPLE_TIME: Duration = Duration::from_millis(2);

/// The median seconds for one `call`, over samples of calls back to back and then one `wait`.
#[cfg(feature = "gpu")]
pub fn time(call: impl FnMut(), wait: impl Fn()) -> f64 {
    median_of(15, call, wait)
}

pub fn median_of(most: usize, mut call: impl FnMut(), wait: impl Fn()) -> f64 {
    // The last contestant's threads may still be spinning.
    std::thread::sleep(Duration::from_millis(3));
    let mut sample = |calls: u32| {
        let start = Instant::now();
        (0..calls).for_each(|_| call());
        wait();
        start.elapsed()
    };
    sample(1);
    let mut calls = 1;
    while sample(calls) < SAMPLE_TIME {
        calls *= 2;
    }
    let mut samples: Vec<Duration> = Vec::new();
    while samples.len() < most
        && (samples.len() < 3 || samples.iter().sum::<Duration>() < 50 * SAMPLE_TIME)
    {
        samples.push(sample(calls));
    }
    samples.sort();
    samples[samples.len() / 2].as_secs_f64() / f64::from(calls)
}
