//! Timing, and the table of results.

use std::time::{Duration, Instant};

const SAMPLES: usize = 15;
const SAMPLE_TIME: Duration = Duration::from_millis(2);

/// The median seconds for one `call`, over samples of calls back to back and then one `wait`.
pub fn time(mut call: impl FnMut(), wait: impl Fn()) -> f64 {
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
    while samples.len() < SAMPLES
        && (samples.len() < 3 || samples.iter().sum::<Duration>() < 50 * SAMPLE_TIME)
    {
        samples.push(sample(calls));
    }
    samples.sort();
    samples[samples.len() / 2].as_secs_f64() / f64::from(calls)
}

pub struct Table {
    words: Vec<String>,
    speedups: Vec<f64>,
    /// A case, a peer that runs in another process, and its seconds.
    pub timed_elsewhere: Vec<(String, String, f64)>,
}

impl Table {
    pub fn new(title: &str, words: Vec<String>) -> Self {
        println!(
            "{title}\n\n| Case | scanfold | Floor | x floor | Fastest peer | Speed-up | Other peers |"
        );
        println!("|---|--:|--:|--:|---|--:|---|");
        Self { words, speedups: Vec::new(), timed_elsewhere: Vec::new() }
    }

    pub fn wants(&self, name: &str) -> bool {
        self.words.iter().all(|word| word.split('|').any(|choice| name.contains(choice)))
    }

    /// Times are in seconds, and are printed multiplied by `scale`.
    pub fn row(&mut self, name: &str, scale: f64, ours: f64, floor: f64, peers: Vec<(&str, f64)>) {
        let mut peers: Vec<(&str, f64)> = peers;
        let show = |seconds: f64| {
            let value = seconds * scale;
            format!("{value:.*}", (2.0 - value.log10().floor()).max(0.0) as usize)
        };
        peers.extend(
            self.timed_elsewhere
                .iter()
                .filter(|row| row.0 == name)
                .map(|row| (row.1.as_str(), row.2)),
        );
        if peers.is_empty() {
            return println!(
                "| {name} | {} | {} | {:.2} | | | |",
                show(ours),
                show(floor),
                ours / floor
            );
        }
        peers.sort_by(|a, b| a.1.total_cmp(&b.1));
        let speedup = peers[0].1 / ours;
        let peers: Vec<String> =
            peers.iter().map(|(peer, seconds)| format!("{peer} {}", show(*seconds))).collect();
        let (ratio, others) = (ours / floor, peers[1..].join(", "));
        println!(
            "| {name} | {} | {} | {ratio:.2} | {} | {speedup:.2} | {others} |",
            show(ours),
            show(floor),
            peers[0]
        );
        self.speedups.push(speedup);
    }

    /// Sums up the rows since the last summary.
    pub fn summarise(&mut self, name: &str) {
        let speedups = std::mem::take(&mut self.speedups);
        if !speedups.is_empty() {
            let mean = speedups.iter().map(|speedup| speedup.min(10.0).ln()).sum::<f64>()
                / speedups.len() as f64;
            println!("| **{name}, geometric mean** | | | | | **{:.2}** | |", mean.exp());
        }
    }
}
