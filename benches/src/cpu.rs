//! The CPU's cases, on host slices. Integer peers wrap, because this is a release build.

use crate::case::{Case, Task, Value, data};
use crate::cpu_peers::Peers;
use crate::sweep::Sweep;
use crate::table::{Table, Target, Times};
use crate::timing::median_of;
use rayon::prelude::*;
use rayon_scan::ScanParallelIterator;
use scanfold::{Queue, Result};
use std::ffi::c_void;
use std::hint::black_box;

unsafe extern "C" {
    fn tbb_run(task: Task, number: i32, input: *const c_void, output: *mut c_void, len: usize);
    fn copy_bytes(from: *const u8, to: *mut u8, len: usize, zero: u8);
    fn read_bytes(bytes: *const u8, len: usize) -> u8;
}

const TASKS: [Task; 3] = [Task::Scan, Task::Sum, Task::Difference];
/// The least that rayon's peers give one job.
pub const GRAIN: usize = 1 << 14;

pub fn run(words: Vec<String>) -> Result<()> {
    let q = Queue::auto()?;
    let mut table =
        Table::new(&title(), &format!("Nanoseconds per element, on {}.", model()), words);
    let each_type = |table: &mut Table, case: Case, has_target: bool| {
        for row in [builtin::<u8>, builtin::<i32>, builtin::<f32>, builtin::<f64>] {
            row(table, &q, case, has_target);
        }
    };
    for task in TASKS {
        table.family = task.name();
        [12, 16, 20, 26]
            .into_iter()
            .for_each(|power| each_type(&mut table, Case::new(task, 1 << power), true));
    }
    crate::cpu_shapes::max_locs(&q, &mut table);
    table.summarise();

    table.section("Fused inputs and lines");
    crate::cpu_shapes::others(&q, &mut table);
    table.section("Short and misaligned slices, and closures");
    for task in TASKS {
        each_type(&mut table, Case::new(task, 16), true);
        for len in [13, 1000, 300_007, 5_000_011] {
            builtin::<f32>(&mut table, &q, Case::misaligned(task, len), false);
        }
    }
    for task in TASKS {
        for len in [16, 1 << 12, 1 << 18, 1 << 24] {
            closure(&mut table, &q, Case::new(task, len), |a: i32, b: i32| a + b, |a, b| a - b);
            closure(&mut table, &q, Case::new(task, len), |a: f64, b: f64| a + b, |a, b| a - b);
        }
    }
    Ok(())
}

pub fn sweep(words: Vec<String>) -> Result<()> {
    let floor = |only_reads: bool, bytes: usize| {
        let input = data::<u8>(bytes);
        match only_reads {
            true => floor(Task::Sum, &input, &mut []),
            false => floor(Task::Scan, &input, &mut data(bytes)),
        }
    };
    Sweep::new(&title(), Queue::cpu(), words, &floor).run(None)
}

fn title() -> String {
    format!("CPU, {} cores", rayon::current_num_threads())
}

fn model() -> String {
    let facts = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name =
        facts.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(": ")?.1));
    format!("{}, as {}", name.unwrap_or("a CPU"), Queue::cpu().device().id())
}

pub fn target<T: Value>(case: Case) -> Target {
    let (is_float, has_many_cores) = (T::TYPE >= f32::TYPE, rayon::current_num_threads() >= 16);
    match (case.task, case.len.ilog2()) {
        (_, 4) => Target::OverLoop(15.0),
        (Task::Scan, ..=16) => Target::Speedup(if is_float { 4.0 } else { 2.0 }),
        (Task::Sum, ..=16) if is_float => Target::Speedup(2.0),
        (Task::MaxLoc, ..=16) => Target::Speedup(1.0),
        (_, 20) => Target::Floor(1.25),
        (Task::Scan | Task::MaxLoc, 26) if has_many_cores => Target::Floor(1.1),
        (_, 26) if has_many_cores => Target::Floor(1.05),
        _ => Target::Peers,
    }
}

pub fn on_host(call: impl FnMut()) -> f64 {
    median_of(7, call, || ())
}

const ROUNDS: usize = 3;

/// The median of each time over a few rounds, so that a slow spell of the machine hits all alike.
pub fn in_rounds(measure: impl FnMut() -> Times) -> Times {
    let rounds: Vec<Times> = std::iter::repeat_with(measure).take(ROUNDS).collect();
    let median = |of: &dyn Fn(&Times) -> f64| {
        let mut times: Vec<f64> = rounds.iter().map(of).collect();
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    };
    let peer = |at: usize| (rounds[0].peers[at].0, median(&|round| round.peers[at].1));
    Times {
        ours: median(&|round| round.ours),
        floor: median(&|round| round.floor),
        peers: (0..rounds[0].peers.len()).map(peer).collect(),
    }
}

fn builtin<T: Value>(table: &mut Table, q: &Queue, case: Case, has_target: bool) {
    let name = case.name::<T>();
    if !table.wants(&name) {
        return;
    }
    let (input, mut output) =
        (data::<T>(case.len + case.offset), data::<T>(case.len + 3 * case.offset));
    let (input, output) = (&input[case.offset..], &mut output[3 * case.offset..]);

    let expected = case.expected(input);
    expected.check(&name, case.run(q, input, &mut *output).unwrap(), || output.to_vec());
    let mut peers = Peers::new(&name, &expected);
    let times = in_rounds(|| time_builtin(q, case, &mut peers, input, output));
    let target = if has_target { target::<T>(case) } else { Target::None };
    table.row(&name, 1e9 / case.len as f64, target, times);
}

fn time_builtin<T: Value>(
    q: &Queue,
    case: Case,
    peers: &mut Peers<'_, T>,
    input: &[T],
    output: &mut [T],
) -> Times {
    let ours =
        on_host(|| _ = black_box(case.run(q, black_box(input), black_box(&mut *output)).unwrap()));
    let mut times = vec![
        plain_loop(case.task, peers, input, output, |a, b| a + b, |a, b| a - b),
        tbb(case.task, peers, input, output),
    ];
    match case.task {
        Task::Scan => {
            let scan = |input: &[T]| {
                input
                    .par_iter()
                    .copied()
                    .with_min_len(GRAIN)
                    .scan(|a, b| *a + *b, T::zero())
                    .collect::<Vec<T>>()
            };
            times.push(peers.collecting("rayon-scan", input, scan));
        }
        Task::Sum => {
            let sum = |chunk: &[T]| ndarray::aview1(chunk).sum();
            let in_parallel = || input.par_chunks(GRAIN).map(sum).reduce(T::zero, T::add);
            times.push(peers.returning("ndarray", || sum(black_box(input)), |sum| sum));
            times.push(peers.returning("rayon", in_parallel, |sum| sum));
        }
        _ => {
            let difference = |output: &mut [T]| {
                let chunks = output
                    .par_chunks_mut(GRAIN)
                    .zip(input[1..].par_chunks(GRAIN))
                    .zip(input.par_chunks(GRAIN));
                chunks.for_each(|((out, new), old)| {
                    out.iter_mut().zip(new).zip(old).for_each(|((out, a), b)| *out = *a - *b)
                });
            };
            times.push(peers.writing("rayon", &mut output[1..], difference));
        }
    }
    Times { ours, floor: floor(case.task, input, output), peers: times }
}

/// A reduction writes its value to the first element.
pub fn tbb<T: Value>(
    task: Task,
    peers: &mut Peers<'_, T>,
    input: &[T],
    output: &mut [T],
) -> (&'static str, f64) {
    let written = if task.only_reads() { 1 } else { input.len() };
    // SAFETY: both slices are of the type that `TYPE` numbers, and the output has room for the task.
    peers.writing("oneTBB", &mut output[..written], |output| unsafe {
        tbb_run(task, T::TYPE, input.as_ptr().cast(), output.as_mut_ptr().cast(), input.len())
    })
}

fn closure<T: Value>(
    table: &mut Table,
    q: &Queue,
    case: Case,
    add: impl Fn(T, T) -> T + Copy + Sync,
    subtract: impl Fn(T, T) -> T + Copy + Sync,
) {
    let name = format!("closure {}", case.name::<T>());
    if !table.wants(&name) {
        return;
    }
    let (input, mut output) = (data::<T>(case.len), data::<T>(case.len));
    let run = |input: &[T], output: &mut [T]| match case.task {
        Task::Scan => q.inclusive_scan(input, output, add).map(|()| None),
        Task::Sum => q.reduce(input, T::zero(), add).map(|sum| Some((0, sum))),
        _ => q.adjacent_difference(input, output, subtract).map(|()| None),
    };
    let expected = case.expected(&input);
    expected.check(&name, run(&input, &mut output).unwrap(), || output.clone());
    let mut peers = Peers::new(&name, &expected);
    let times = in_rounds(|| Times {
        ours: on_host(|| _ = black_box(run(black_box(&input), black_box(&mut output)).unwrap())),
        peers: vec![plain_loop(case.task, &mut peers, &input, &mut output, add, subtract)],
        floor: floor(case.task, &input, &mut output),
    });
    let target = if case.len == 16 { target::<T>(case) } else { Target::TimesLoop(1.1) };
    table.row(&name, 1e9 / case.len as f64, target, times);
}

fn plain_loop<T: Value>(
    task: Task,
    peers: &mut Peers<'_, T>,
    input: &[T],
    output: &mut [T],
    add: impl Fn(T, T) -> T,
    subtract: impl Fn(T, T) -> T,
) -> (&'static str, f64) {
    peers.writing("loop", &mut output[..peers.expected.len()], |output| {
        let (input, output) = (black_box(input), black_box(output));
        let mut total = T::zero();
        match task {
            Task::Scan => output.iter_mut().zip(input).for_each(|(out, value)| {
                total = add(total, *value);
                *out = total;
            }),
            Task::Sum => output[0] = input.iter().fold(total, |total, value| add(total, *value)),
            _ => {
                output[0] = input[0];
                output[1..]
                    .iter_mut()
                    .zip(&input[1..])
                    .zip(input)
                    .for_each(|((out, a), b)| *out = subtract(*a, *b));
            }
        }
    })
}

/// A read or a copy, on one thread or on all, whichever is faster.
pub fn floor<T: Value>(task: Task, input: &[T], output: &mut [T]) -> f64 {
    let read = |chunk: &[T]| {
        // SAFETY: the pointer and length are one slice's.
        black_box(unsafe { read_bytes(chunk.as_ptr().cast(), size_of_val(chunk)) });
    };
    let grain = (256 << 10) / size_of::<T>();
    if task == Task::Sum {
        return on_host(|| read(input)).min(on_host(|| input.par_chunks(grain).for_each(read)));
    }
    let serial = on_host(|| black_box(&mut *output).copy_from_slice(input));
    // SAFETY: the slices are disjoint, and have that many bytes.
    let looped = on_host(|| unsafe {
        copy_bytes(input.as_ptr().cast(), output.as_mut_ptr().cast(), size_of_val(input), 0)
    });
    serial.min(looped).min(on_host(|| {
        output
            .par_chunks_mut(grain)
            .zip(input.par_chunks(grain))
            .for_each(|(to, from)| to.copy_from_slice(from))
    }))
}
