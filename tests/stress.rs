//! Long runs of mixed calls against a plain model. The ignored tests are the full-size ones: run them
//! with `--ignored --test-threads=1`.

#[allow(dead_code, unused_imports)]
#[path = "common/support.rs"]
mod support;

use scanfold::ops::{Sub, Sum};
use scanfold::{Buffer, InPlace, Queue, Ties};
use std::alloc::{GlobalAlloc, Layout, System};
use std::ops::Range;
use std::process::Command;
use std::sync::atomic::{AtomicIsize, Ordering};
use support::*;

struct Counting;
static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);

// SAFETY: it is the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size() as isize, Ordering::Relaxed);
        // SAFETY: passed on to the caller.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size() as isize, Ordering::Relaxed);
        // SAFETY: passed on to the caller.
        unsafe { System.dealloc(address, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const LEN: usize = 1 << 20;

/// Every rewrite is one to one, so a wrong value anywhere is still wrong at the end.
struct Run {
    x: Buffer<u32>,
    total: Buffer<u32>,
    model: Vec<u32>,
    model_total: u32,
    draws: u64,
}

impl Run {
    fn draw(&mut self, below: usize) -> usize {
        self.draws += 1;
        (noise(self.draws) % below as u64) as usize
    }

    /// Every order of magnitude is as likely, but for the largest few.
    fn range(&mut self) -> Range<usize> {
        let magnitudes = if self.draw(16) == 0 { 21 } else { 17 };
        let most = 1 << self.draw(magnitudes);
        let len = self.draw(most + 1);
        let start = self.draw(LEN - len + 1);
        start..start + len
    }

    fn call(&mut self, q: &Queue) -> scanfold::Result<()> {
        let (kind, range, row) = (self.draw(10), self.range(), 1 + self.draw(300));
        let (mut x, model) = (self.x.slice_mut(range.clone())?, &mut self.model[range]);
        let sum = |values: &[u32]| values.iter().fold(0u32, |a, b| a.wrapping_add(*b));
        let scan = |values: &mut [u32]| {
            (1..values.len()).for_each(|at| values[at] = values[at].wrapping_add(values[at - 1]))
        };
        match kind {
            0 => q.inclusive_scan(InPlace, x, Sum).map(|()| scan(model))?,
            1 => {
                q.inclusive_scan_with_total(InPlace, x, &mut self.total, InPlace, Sum)?;
                model
                    .first_mut()
                    .into_iter()
                    .for_each(|first| *first = first.wrapping_add(self.model_total));
                scan(model);
                self.model_total = model.last().copied().unwrap_or(self.model_total);
            }
            2 => {
                q.adjacent_difference(InPlace, x, Sub)?;
                (1..model.len())
                    .rev()
                    .for_each(|at| model[at] = model[at].wrapping_sub(model[at - 1]));
            }
            3 => {
                q.adjacent_difference_right(InPlace, x, Sub)?;
                (1..model.len())
                    .for_each(|at| model[at - 1] = model[at - 1].wrapping_sub(model[at]));
            }
            4 => assert_eq!(q.sum(x)?, sum(model)),
            5 => assert_eq!(
                q.max_loc(x, Ties::Last)?,
                model.iter().copied().enumerate().max_by_key(|found| found.1)
            ),
            6 => {
                q.reduce_into(x, &mut self.total, InPlace, Sum)?;
                self.model_total = self.model_total.wrapping_add(sum(model));
            }
            // Both temporaries are dropped in flight.
            7 => q
                .inclusive_scan(q.differences(q.cumsum(&x)?)?, &mut x, Sum)
                .map(|()| scan(model))?,
            8 => q.inclusive_scan(x.to_vec()?, x, Sum).map(|()| scan(model))?,
            _ => {
                let shape = [model.len() / row, row];
                q.along(&shape, 1).inclusive_scan(InPlace, x.slice_mut(..shape[0] * row)?, Sum)?;
                model.chunks_exact_mut(row).for_each(scan);
            }
        }
        Ok(())
    }
}

/// Each call goes to one of the queues, which are on one device.
fn run(queues: &[Queue], seed: u64, calls: usize) {
    let (q, model) = (&queues[0], data::<u32>(LEN));
    let mut run = Run {
        x: q.upload(&model).unwrap(),
        total: q.zeros(1).unwrap(),
        model,
        model_total: 0,
        draws: seed << 32,
    };
    for _ in 0..calls {
        let q = &queues[run.draw(queues.len())];
        run.call(q).unwrap();
    }
    assert_same(&run.x.to_vec().unwrap(), &run.model, || format!("seed {seed} on {q:?}"));
    assert_eq!(run.total.to_vec().unwrap(), [run.model_total]);
}

/// Each thread has the shared queue, or one with scratch of its own, or mixes those with another stream.
fn run_threads(q: &Queue, threads: u64, calls: usize) {
    // SAFETY: `q` outlives the threads.
    let adopt = |stream| unsafe { Queue::from_raw_stream(q.device().id(), stream) };
    let own =
        || q.raw_stream().map_or_else(|| Queue::open(q.device().id()), adopt).unwrap().strict();
    for arrangement in 0..3 {
        let queues = || match arrangement {
            0 => vec![q.clone()],
            1 => vec![own()],
            _ => vec![q.clone(), discrete(q), own()],
        };
        std::thread::scope(|scope| {
            (0..threads).for_each(|seed| _ = scope.spawn(move || run(&queues(), seed, calls)))
        });
    }
}

fn spawn_self(test: &str, q: &Queue) -> std::process::Child {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args(["--exact", test, "--include-ignored", "--nocapture"])
        .env("SCANFOLD_TEST_CHILD", "1");
    command
        .env("SCANFOLD_TEST_DEVICES", q.device().id())
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap()
}

fn is_child() -> bool {
    std::env::var_os("SCANFOLD_TEST_CHILD").is_some()
}

fn assert_ends_well(child: std::process::Child) {
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success()
            && String::from_utf8_lossy(&output.stdout).contains("the child ran"),
        "{output:?}"
    );
}

#[test]
fn a_short_mix() {
    for q in compiling_queues() {
        run(std::slice::from_ref(q), 0, 1000);
        run_threads(q, 3, 50);
    }
}

#[test]
fn a_process_may_exit_with_work_pending() {
    if !is_child() {
        return native_queues()
            .for_each(|q| assert_ends_well(spawn_self("a_process_may_exit_with_work_pending", q)));
    }
    let q = &queues()[0];
    let mut x = q.zeros::<u32>(if q.device().is_gpu() { 1 << 28 } else { 1 << 20 }).unwrap();
    (0..200).for_each(|_| q.inclusive_scan(InPlace, &mut x, Sum).unwrap());
    println!("the child ran");
    std::process::exit(0);
}

/// What is left of a GPU's memory, in MiB.
fn room(q: &Queue) -> usize {
    let take_all = |bytes| std::iter::from_fn(move || q.allocate::<u8>(bytes).ok());
    let hoard: Vec<Buffer<u8>> = [1 << 32, 1 << 27, 1 << 21]
        .into_iter()
        .filter(|_| q.device().is_gpu())
        .flat_map(take_all)
        .collect();
    hoard.iter().map(|buffer| buffer.len() >> 20).sum()
}

#[test]
#[ignore = "long, and fills the GPU's memory"]
fn a_hundred_thousand_calls_leak_nothing() {
    for q in compiling_queues() {
        run(std::slice::from_ref(q), 1, 5000);
        let before = (room(q), LIVE_BYTES.load(Ordering::Relaxed));
        run(std::slice::from_ref(q), 2, 100_000);
        let after = (room(q), LIVE_BYTES.load(Ordering::Relaxed));
        assert!(
            after.0 + 4 >= before.0 && after.1 <= before.1 + (64 << 10),
            "{before:?}, then {after:?}"
        );
    }
}

#[test]
#[ignore = "long"]
fn sixteen_threads() {
    compiling_queues().for_each(|q| run_threads(q, 16, 2000));
}

#[test]
#[ignore = "long"]
fn four_processes() {
    if is_child() {
        run(queues(), std::process::id().into(), 3000);
        return println!("the child ran");
    }
    for q in compiling_queues() {
        [0; 4].map(|_| spawn_self("four_processes", q)).into_iter().for_each(assert_ends_well);
    }
}
