//! Looks for cliffs: the time over the floor's, for lengths and shapes that nothing was tuned to.

use crate::case::{Answer, Case, Task, Value, data};
use crate::oracle::{self, Grid, check};
use crate::table::is_wanted;
use crate::timing::median_of;
use ndarray::{Array2, ArrayView2, Axis, aview_mut1, aview1};
use rayon::prelude::*;
use scanfold::ops::Sum;
use scanfold::{Buffer, Element, Queue, Result, Slice, Ties, op};
use std::collections::HashMap;
use std::fmt::Debug;
use std::hint::black_box;

const MOST_BYTES: usize = 1 << 30;
const LENGTHS: [usize; 13] = [
    1,
    7,
    100,
    1_001,
    9_973,
    50_021,
    300_007,
    1_000_003,
    5_000_011,
    30_000_001,
    130_000_003,
    260_000_003,
    1_070_000_003,
];
/// Of rows, columns and segments, in an array of `GRID_BYTES`.
const WIDTHS: [usize; 14] =
    [2, 3, 5, 7, 11, 17, 33, 100, 257, 1_001, 4_099, 20_011, 300_007, 5_000_011];
const GRID_BYTES: usize = 256 << 20;
const TASKS: [Task; 4] = [Task::Scan, Task::Sum, Task::Difference, Task::MaxLoc];

/// A call to time, and what it must compute.
#[derive(Clone, Copy)]
pub struct Trial<'a, T> {
    pub name: &'a str,
    pub case: Case,
    pub values: &'a [T],
    pub expected: &'a Answer<T>,
}

/// A name, and a way to run a trial that checks it and returns its seconds.
type Interface<'a, T> = (&'a str, &'a dyn Fn(Trial<'_, T>) -> f64);

pub struct Sweep<'a> {
    q: Queue,
    words: Vec<String>,
    /// The seconds to read so many bytes, or else to copy them.
    measure: &'a dyn Fn(bool, usize) -> f64,
    floors: HashMap<(bool, usize), f64>,
}

pub fn timed<R>(q: &Queue, mut call: impl FnMut() -> Result<R>) -> (f64, R) {
    (median_of(5, || _ = black_box(call().unwrap()), || q.synchronize().unwrap()), call().unwrap())
}

/// Each item with what `prepare` makes of it. Every thread prepares one at a time, which bounds the
/// memory, and all have finished before any is handed out, so that none runs beside a timed call.
fn prepared<I: Copy + Send + Sync, P: Send>(
    items: &[I],
    prepare: impl Fn(I) -> P + Sync,
) -> impl Iterator<Item = (I, P)> {
    items.chunks(rayon::current_num_threads()).flat_map(move |batch| {
        let each = batch.par_iter().with_max_len(1);
        each.map(|item| (*item, prepare(*item))).collect::<Vec<(I, P)>>()
    })
}

/// A few long segments hold most elements, and most segments are empty.
pub fn skewed_offsets(len: usize, segments: usize) -> Vec<u32> {
    (0..=segments)
        .map(|at| ((at as f64 / segments as f64).powi(4096) * len as f64) as u32)
        .collect()
}

fn print_heading(name: &str, columns: &[usize]) {
    let cells: Vec<String> = columns.iter().map(usize::to_string).collect();
    println!(
        "\n## {name}\n\n| Call | {} |\n|---|{}",
        cells.join(" | "),
        "--:|".repeat(cells.len())
    );
}

fn print_row(name: &str, ratios: &[f64]) {
    let cells: Vec<String> = ratios
        .iter()
        .map(|ratio| format!("{ratio:.*}", if *ratio < 10.0 { 2 } else { 0 }))
        .collect();
    println!("| {name} | {} |", cells.join(" | "));
}

impl<'a> Sweep<'a> {
    pub fn new(
        title: &str,
        q: Queue,
        words: Vec<String>,
        measure: &'a dyn Fn(bool, usize) -> f64,
    ) -> Self {
        println!(
            "# {title}, sweep\n\nEach time over that of reading or copying the same bytes on the device."
        );
        Self { q, words, measure, floors: HashMap::new() }
    }

    pub fn run(mut self, other: Option<Interface<'_, f32>>) -> Result<()> {
        let q = &self.q.clone();
        print_heading("Lengths", &LENGTHS);
        self.lengths::<u8>(&[("buffer", &|trial| on_buffers(q, trial, 0))]);
        self.lengths::<i16>(&[("buffer", &|trial| on_buffers(q, trial, 0))]);
        self.lengths::<f64>(&[("buffer", &|trial| on_buffers(q, trial, 0))]);
        let own: [Interface<'_, f32>; 5] = [
            ("buffer", &|trial| on_buffers(q, trial, 0)),
            ("misaligned", &|trial| on_buffers(q, trial, 1)),
            ("op!", &|trial| with_operator(q, trial)),
            ("slice", &|trial| on_slices(q, trial, |x, y| trial.case.run(q, x, y))),
            ("ndarray", &|trial| {
                on_slices(q, trial, |x, y| trial.case.run(q, aview1(x), aview_mut1(y)))
            }),
        ];
        self.lengths(&own.into_iter().chain(other).collect::<Vec<Interface<'_, f32>>>());

        print_heading("Lengths of rows and segments, and numbers of columns", &WIDTHS);
        self.grids::<u8>()?;
        self.grids::<f32>()?;
        self.grids::<f64>()?;
        self.segments()?;
        self.views()
    }

    fn floor(&mut self, read: usize, written: usize) -> f64 {
        let mut floor = |only_reads: bool| {
            *self
                .floors
                .entry((only_reads, read))
                .or_insert_with(|| (self.measure)(only_reads, read))
        };
        let share = written as f64 / read as f64;
        if share == 0.0 || share == 1.0 {
            floor(share == 0.0)
        } else {
            floor(true) * (1.0 - share).abs() + floor(false) * share.min(1.0)
        }
    }

    fn lengths<T: Value>(&mut self, interfaces: &[Interface<'_, T>]) {
        let mut rows = Vec::new();
        for task in TASKS {
            for (interface, run) in interfaces {
                let name = format!("{}, {}, {interface}", task.name(), std::any::type_name::<T>());
                if is_wanted(&self.words, &name) && (task, *interface) != (Task::MaxLoc, "op!") {
                    rows.push((task, name, run, Vec::new()));
                }
            }
        }
        let mut tasks: Vec<Task> = rows.iter().map(|(task, ..)| *task).collect();
        tasks.dedup();
        let most = if rows.is_empty() { 0 } else { MOST_BYTES / size_of::<T>() };
        for len in LENGTHS.into_iter().filter(|len| *len <= most) {
            let (values, bytes) = (&data::<T>(len), len * size_of::<T>());
            for (task, expected) in prepared(&tasks, |task| Case::new(task, len).expected(values)) {
                let floor = self.floor(bytes, if task.only_reads() { 0 } else { bytes });
                for (_, name, run, ratios) in rows.iter_mut().filter(|row| row.0 == task) {
                    let (name, case) = (&format!("{name}, {len}"), Case::new(task, len));
                    ratios.push(run(Trial { name, case, values, expected: &expected }) / floor);
                }
            }
        }
        rows.iter().for_each(|(_, name, _, ratios)| print_row(name, ratios));
    }

    /// `prepare` does a width's untimed work on the host. From that, `cell` gives its seconds, and the
    /// bytes that it read besides the array and that it wrote.
    fn widths<P: Send>(
        &mut self,
        name: &str,
        prepare: impl Fn(usize) -> P + Sync,
        cell: impl Fn(&Queue, usize, P) -> Result<(f64, [usize; 2])>,
    ) -> Result<()> {
        if is_wanted(&self.words, name) {
            // A shared machine's bandwidth drifts within minutes.
            self.floors.clear();
            let ratio = |(width, made): (usize, P)| {
                let (seconds, [extra, written]) = cell(&self.q, width, made)?;
                Ok(seconds
                    / (self.floor(GRID_BYTES, written)
                        + self.floor(GRID_BYTES, 0) * extra as f64 / GRID_BYTES as f64))
            };
            print_row(name, &prepared(&WIDTHS, prepare).map(ratio).collect::<Result<Vec<f64>>>()?);
        }
        Ok(())
    }

    fn grids<T: Value>(&mut self) -> Result<()> {
        let values = &data::<T>(GRID_BYTES / size_of::<T>());
        let x = &self.q.upload(values)?;
        for axis in [1, 0] {
            self.lines("sums", axis, (values, x), Grid::sums, |q, shape, x, out| {
                q.along(shape, axis).sum(x, out)
            })?;
            self.lines("max_val", axis, (values, x), Grid::greatest, |q, shape, x, out| {
                q.along(shape, axis).max_val(x, out)
            })?;
            self.lines("max_loc", axis, (values, x), Grid::positions, |q, shape, x, out| {
                q.along(shape, axis).max_loc(x, out, Ties::First)
            })?;
            self.lines("scans", axis, (values, x), Grid::scan, |q, shape, x, out| {
                q.along(shape, axis).inclusive_scan(x, out, Sum)
            })?;
        }
        Ok(())
    }

    fn lines<T: Value, U: Element + PartialEq + Debug>(
        &mut self,
        task: &str,
        axis: usize,
        (values, x): (&[T], &Buffer<T>),
        oracle: fn(Grid, &[T]) -> Vec<U>,
        call: impl Fn(&Queue, &[usize; 2], Slice<'_, T>, &mut Buffer<U>) -> Result<()>,
    ) -> Result<()> {
        let name = format!("{} {task}, {}", ["column", "row"][axis], std::any::type_name::<T>());
        let shape = |width: usize| [values.len() / width, width];
        let len = |width: usize| values.len() / width * width;
        let expected =
            |width: usize| oracle(Grid::along(shape(width), axis), &values[..len(width)]);
        self.widths(&name, expected, |q, width, expected| {
            let (shape, x) = (shape(width), x.slice(..len(width))?);
            writing(q, &name, 0, expected, |out| call(q, &shape, x, out))
        })
    }

    fn segments(&mut self) -> Result<()> {
        let values = data::<f32>(GRID_BYTES / size_of::<f32>());
        let x = self.q.upload(&values)?;
        for name in ["segment sums, f32, even", "segment sums, f32, skewed"] {
            let prepare = |width: usize| {
                let offsets = match name.ends_with("even") {
                    true => (0..=values.len() as u32).step_by(width).collect(),
                    false => skewed_offsets(values.len(), values.len() / width),
                };
                (oracle::segment_sums(&values, &offsets), offsets)
            };
            self.widths(name, prepare, |q, _, (expected, offsets)| {
                let lines = q.segments(q.upload(&offsets)?).validated()?;
                writing(q, name, 4 * offsets.len(), expected, |out| lines.sum(&x, out))
            })?;
        }
        let (name, len) = ("sums by key, f32", values.len() as u32);
        let prepare = |width: usize| {
            let offsets: Vec<u32> = (0..len).step_by(width).chain([len]).collect();
            let keys: Vec<u32> = (0..len).map(|at| at / width as u32).collect();
            (oracle::segment_sums(&values, &offsets), keys)
        };
        self.widths(name, prepare, |q, _, (expected, keys)| {
            let lines = q.by_key(q.upload(&keys)?);
            writing(q, name, 4 * keys.len(), expected, |out| lines.sum(&x, out).map(drop))
        })
    }

    /// On the CPU, where an automatic queue leaves them.
    fn views(&mut self) -> Result<()> {
        if self.q.device().is_gpu() {
            return Ok(());
        }
        let values = data::<f32>(GRID_BYTES / size_of::<f32>());
        for name in ["ndarray row sums, f32, transposed", "ndarray row sums, f32, every other row"]
        {
            let prepare = |width: usize| {
                let shape = [values.len() / width, width];
                let values = &values[..shape[0] * width];
                let whole = ArrayView2::from_shape(shape, values).expect("it fits");
                let twice = name.ends_with("other row").then(|| {
                    Array2::from_shape_fn([2 * shape[0], width], |(row, column)| {
                        whole[[row / 2, column]]
                    })
                });
                (whole, twice, Grid::along(shape, 1).sums(values))
            };
            self.widths(name, prepare, |q, _, (whole, twice, expected)| {
                let (view, axis) = match &twice {
                    Some(twice) => (twice.slice(ndarray::s![..;2, ..]), Axis(1)),
                    None => (whole.t(), Axis(0)),
                };
                let (seconds, sums) = timed(q, || q.along_axis(axis).sum(&view));
                check(name, &sums.to_vec(), &expected);
                Ok((seconds, [0, 4 * sums.len()]))
            })?;
        }
        Ok(())
    }
}

impl<T: Value> Trial<'_, T> {
    fn check_on_device(&self, found: Option<(usize, T)>, output: Slice<'_, T>) {
        match self.expected {
            Answer::Written(expected) => check_in_pieces(self.name, output, expected),
            answer => answer.check(self.name, found, Vec::new),
        }
    }
}

/// The allocator reuses a piece's memory, where a whole copy would fault in new pages.
fn check_in_pieces<T: Element + PartialEq + Debug>(
    name: &str,
    found: Slice<'_, T>,
    expected: &[T],
) {
    assert_eq!(found.len(), expected.len(), "{name}");
    let len = (16 << 20) / size_of::<T>();
    for (start, expected) in (0..).step_by(len).zip(expected.chunks(len)) {
        let piece = start..start + expected.len();
        check(
            &format!("{name}, in {piece:?}"),
            &found.slice(piece).unwrap().to_vec().unwrap(),
            expected,
        );
    }
}

fn writing<T: Element + PartialEq + Debug>(
    q: &Queue,
    name: &str,
    extra: usize,
    expected: Vec<T>,
    call: impl Fn(&mut Buffer<T>) -> Result<()>,
) -> Result<(f64, [usize; 2])> {
    let mut output = q.zeros(expected.len())?;
    let (seconds, ()) = timed(q, || call(&mut output));
    check_in_pieces(name, output.slice(..)?, &expected);
    Ok((seconds, [extra, size_of_val(&expected[..])]))
}

/// The offset is as a case's.
fn on_buffers<T: Value>(q: &Queue, trial: Trial<'_, T>, offset: usize) -> f64 {
    let Trial { case, values, .. } = trial;
    let (mut x, mut y) =
        (q.zeros(offset + case.len).unwrap(), q.zeros(3 * offset + case.len).unwrap());
    q.copy(values, x.slice_mut(offset..).unwrap()).unwrap();
    let (from, mut to) = (x.slice(offset..).unwrap(), y.slice_mut(3 * offset..).unwrap());
    let (seconds, found) = timed(q, || case.run(q, from, &mut to));
    trial.check_on_device(found, y.slice(3 * offset..).unwrap());
    seconds
}

/// The operators do not spell a built-in one.
fn with_operator(q: &Queue, trial: Trial<'_, f32>) -> f64 {
    let Trial { case, values, .. } = trial;
    let (x, mut y) = (q.upload(values).unwrap(), q.zeros(case.len).unwrap());
    let (add, subtract) = (op!(|a: f32, b: f32| a - -b), op!(|a: f32, b: f32| a + -b));
    let (seconds, found) = timed(q, || match case.task {
        Task::Scan => q.inclusive_scan(&x, &mut y, add).map(|()| None),
        Task::Sum => q.reduce(&x, 0.0, add).map(|sum| Some((0, sum))),
        _ => q.adjacent_difference(&x, &mut y, subtract).map(|()| None),
    });
    trial.check_on_device(found, y.slice(..).unwrap());
    seconds
}

fn on_slices(
    q: &Queue,
    Trial { name, case, values, expected }: Trial<'_, f32>,
    call: impl Fn(&[f32], &mut [f32]) -> Result<Option<(usize, f32)>>,
) -> f64 {
    let mut output = vec![0.0; case.len];
    let (seconds, found) = timed(q, || call(black_box(values), &mut output));
    expected.check(name, found, || output);
    seconds
}
