//! Looks for cliffs: the time over the floor's, for lengths and shapes that nothing was tuned to.

use crate::case::{Answer, Case, Task, Value, data};
use crate::oracle::{self, Grid, check};
use crate::table::is_wanted;
use crate::timing::median_of;
use ndarray::{Array2, ArrayView2, Axis, aview_mut1, aview1};
use scanfold::ops::Sum;
use scanfold::{Buffer, Element, Queue, Result, Ties, op};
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

/// A call's seconds, and what it computed.
pub type Timed<T> = (f64, Answer<T>);
type Interface<'a, T> = (&'a str, &'a dyn Fn(Case, &[T]) -> Timed<T>);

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
        self.lengths::<u8>(&[("buffer", &|case, values| on_buffers(q, case, values))]);
        self.lengths::<i16>(&[("buffer", &|case, values| on_buffers(q, case, values))]);
        self.lengths::<f64>(&[("buffer", &|case, values| on_buffers(q, case, values))]);
        let own: [Interface<'_, f32>; 5] = [
            ("buffer", &|case, values| on_buffers(q, case, values)),
            ("misaligned", &|case, values| on_buffers(q, Case { offset: 1, ..case }, values)),
            ("op!", &|case, values| with_operator(q, case, values)),
            ("slice", &|case, values| on_slices(q, case, values, |x, y| case.run(q, x, y))),
            ("ndarray", &|case, values| {
                on_slices(q, case, values, |x, y| case.run(q, aview1(x), aview_mut1(y)))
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
        for task in TASKS {
            let name = |interface: &str| {
                format!("{}, {}, {interface}", task.name(), std::any::type_name::<T>())
            };
            let wanted = interfaces.iter().filter(|(interface, _)| {
                is_wanted(&self.words, &name(interface))
                    && (task, *interface) != (Task::MaxLoc, "op!")
            });
            let mut rows: Vec<(&Interface<'_, T>, Vec<f64>)> =
                wanted.map(|interface| (interface, Vec::new())).collect();
            let most = if rows.is_empty() { 0 } else { MOST_BYTES / size_of::<T>() };
            for len in LENGTHS.into_iter().filter(|len| *len <= most) {
                let (case, values, bytes) =
                    (Case::new(task, len), data::<T>(len), len * size_of::<T>());
                let (expected, floor) = (
                    case.expected(&values),
                    self.floor(bytes, if task.only_reads() { 0 } else { bytes }),
                );
                for ((interface, run), ratios) in &mut rows {
                    let (seconds, found) = run(case, &values);
                    assert!(found == expected, "{} is wrong at {len}", name(interface));
                    ratios.push(seconds / floor);
                }
            }
            rows.iter().for_each(|((interface, _), ratios)| print_row(&name(interface), ratios));
        }
    }

    /// `cell` gives a width's seconds, and the bytes that it read besides the array and that it wrote.
    fn widths(
        &mut self,
        name: &str,
        mut cell: impl FnMut(&Queue, usize) -> Result<(f64, [usize; 2])>,
    ) -> Result<()> {
        if is_wanted(&self.words, name) {
            let mut ratio = |width: usize| {
                let (seconds, [extra, written]) = cell(&self.q, width)?;
                Ok(seconds
                    / (self.floor(GRID_BYTES, written)
                        + self.floor(GRID_BYTES, 0) * extra as f64 / GRID_BYTES as f64))
            };
            print_row(name, &WIDTHS.into_iter().map(&mut ratio).collect::<Result<Vec<f64>>>()?);
        }
        Ok(())
    }

    fn grids<T: Value>(&mut self) -> Result<()> {
        let values = data::<T>(GRID_BYTES / size_of::<T>());
        let x = self.q.upload(&values)?;
        for (axis, lines) in [(1, "row"), (0, "column")] {
            for task in ["sums", "max_loc", "scans"] {
                let name = format!("{lines} {task}, {}", std::any::type_name::<T>());
                self.widths(&name, |q, width| {
                    let (shape, len) =
                        ([values.len() / width, width], values.len() / width * width);
                    let (x, values, lines, grid) = (
                        x.slice(..len)?,
                        &values[..len],
                        q.along(&shape, axis),
                        Grid::along(shape, axis),
                    );
                    match task {
                        "sums" => writing(q, &name, 0, grid.sums(values), |out| lines.sum(x, out)),
                        "max_loc" => writing(q, &name, 0, grid.positions(values), |out| {
                            lines.max_loc(x, out, Ties::First)
                        }),
                        _ => writing(q, &name, 0, grid.scan(values), |out| {
                            lines.inclusive_scan(x, out, Sum)
                        }),
                    }
                })?;
            }
        }
        Ok(())
    }

    fn segments(&mut self) -> Result<()> {
        let values = data::<f32>(GRID_BYTES / size_of::<f32>());
        let x = self.q.upload(&values)?;
        for name in ["segment sums, f32, even", "segment sums, f32, skewed"] {
            self.widths(name, |q, width| {
                let offsets = match name.ends_with("even") {
                    true => (0..=values.len() as u32).step_by(width).collect(),
                    false => skewed_offsets(values.len(), values.len() / width),
                };
                let lines = q.segments(q.upload(&offsets)?).validated()?;
                writing(
                    q,
                    name,
                    4 * offsets.len(),
                    oracle::segment_sums(&values, &offsets),
                    |out| lines.sum(&x, out),
                )
            })?;
        }
        Ok(())
    }

    /// On the CPU, where an automatic queue leaves them.
    fn views(&mut self) -> Result<()> {
        let values = data::<f32>(GRID_BYTES / size_of::<f32>());
        for name in ["ndarray row sums, f32, transposed", "ndarray row sums, f32, every other row"]
        {
            if self.q.device().is_gpu() {
                break;
            }
            self.widths(name, |q, width| {
                let shape = [values.len() / width, width];
                let whole =
                    ArrayView2::from_shape(shape, &values[..shape[0] * width]).expect("it fits");
                let twice: Array2<f32>;
                let (view, axis) = if name.ends_with("transposed") {
                    (whole.t(), Axis(0))
                } else {
                    twice = Array2::from_shape_fn([2 * shape[0], width], |(row, column)| {
                        whole[[row / 2, column]]
                    });
                    (twice.slice(ndarray::s![..;2, ..]), Axis(1))
                };
                let (seconds, sums) = timed(q, || q.along_axis(axis).sum(&view));
                check(
                    name,
                    &sums.to_vec(),
                    &Grid::along(shape, 1).sums(&values[..shape[0] * width]),
                );
                Ok((seconds, [0, 4 * sums.len()]))
            })?;
        }
        Ok(())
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
    check(name, &output.to_vec()?, &expected);
    Ok((seconds, [extra, size_of_val(&expected[..])]))
}

fn on_buffers<T: Value>(q: &Queue, case: Case, values: &[T]) -> Timed<T> {
    let (mut x, mut y) =
        (q.zeros(case.offset + case.len).unwrap(), q.zeros(3 * case.offset + case.len).unwrap());
    let (mut x, mut y) =
        (x.slice_mut(case.offset..).unwrap(), y.slice_mut(3 * case.offset..).unwrap());
    q.copy(values, &mut x).unwrap();
    let x = x.slice(..).unwrap();
    let (seconds, found) = timed(q, || case.run(q, x, &mut y));
    (seconds, Answer::of(found, || y.to_vec().unwrap()))
}

/// The operators do not spell a built-in one.
fn with_operator(q: &Queue, case: Case, values: &[f32]) -> Timed<f32> {
    let (x, mut y) = (q.upload(values).unwrap(), q.zeros(case.len).unwrap());
    let (add, subtract) = (op!(|a: f32, b: f32| a - -b), op!(|a: f32, b: f32| a + -b));
    let (seconds, found) = timed(q, || match case.task {
        Task::Scan => q.inclusive_scan(&x, &mut y, add).map(|()| None),
        Task::Sum => q.reduce(&x, 0.0, add).map(|sum| Some((0, sum))),
        _ => q.adjacent_difference(&x, &mut y, subtract).map(|()| None),
    });
    (seconds, Answer::of(found, || y.to_vec().unwrap()))
}

fn on_slices(
    q: &Queue,
    case: Case,
    values: &[f32],
    call: impl Fn(&[f32], &mut [f32]) -> Result<Option<(usize, f32)>>,
) -> Timed<f32> {
    let mut output = vec![0.0; case.len];
    let (seconds, found) = timed(q, || call(black_box(values), &mut output));
    (seconds, Answer::of(found, || output))
}
