//! The NVIDIA GPU's cases beyond plain arrays: operators, fused inputs, masks and lines.

use crate::case::{Task, data};
use crate::gpu::{
    GIB, check_peer_output, floor_run, peer_poison, peer_result, peer_upload, peer_wait,
};
use crate::oracle::{self, Grid, OUR_ERROR, PEER_ERROR, check, check_near};
use crate::table::{Table, Target, Times};
use crate::timing::time;
use scanfold::ops::{Operator, Sub, Sum};
use scanfold::{Buffer, Element, Queue, Result, Ties, cast, counting, map, masked, op, reversed};
use std::cell::LazyCell;
use std::fmt::Debug;
use std::hint::black_box;

const LEN: usize = GIB / size_of::<f32>();

/// Numbered as in peers/cub_shapes.cu.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
enum Cub {
    InnerProduct,
    Squares,
    AffineScan,
    PackedAffineScan,
    SegmentSums,
    SumsByKey,
    RowMaxLoc,
    RowScans,
}

unsafe extern "C" {
    fn cub_shape_run(shape: Cub, count: i32, row: i32);
}

impl Cub {
    fn run(self, row: usize) {
        // SAFETY: the peers' arrays hold `LEN` floats, which is room for any of these results.
        unsafe { cub_shape_run(self, LEN as i32, row as i32) }
    }

    /// Runs it once more, for its results to be checked, and names it.
    fn run_afresh(self, case: &str, row: usize) -> String {
        // The inner product's second array is the output.
        peer_poison(self == Self::InnerProduct);
        self.run(row);
        format!("{case}, CUB's {self:?}")
    }
}

/// CUB's ways to do a case, on rows of this length. It takes only a power of two.
type Peers<'a> = (&'a [Cub], usize);
const ALONE: Peers<'_> = (&[], 1);

fn ways((ways, row): Peers<'_>) -> &[Cub] {
    if row.is_power_of_two() { ways } else { &[] }
}

fn give_peers<T: Element>(input: &[T]) {
    // SAFETY: the pointer and length are one slice's, and the peer checks that it fits.
    unsafe { peer_upload(input.as_ptr().cast(), size_of_val(input)) }
}

struct Bench<'a> {
    q: &'a Queue,
    table: &'a mut Table,
    /// Seconds for each byte that is only read, and for each that is read and written.
    rates: (f64, f64),
    values: &'a [f32],
    x: &'a Buffer<f32>,
    has_targets: bool,
}

pub fn run(q: &Queue, table: &mut Table) -> Result<()> {
    let values = &data::<f32>(LEN);
    give_peers(values);
    // SAFETY: the floors stay within the peers' arrays.
    let rates = unsafe {
        let rate = |task: Task| time(|| floor_run(task, GIB), || peer_wait()) / GIB as f64;
        (rate(Task::Sum), rate(Task::Scan))
    };
    let mut bench = Bench { q, table, rates, values, x: &q.upload(values)?, has_targets: true };
    bench.fused()?;
    bench.table.family = "rows";
    bench.rows([&[4, 32, 256, 1 << 26], &[4, 32, 256], &[4, 256, 4096, 1 << 26]])?;
    bench.segments()?;
    bench.table.family = "columns";
    bench.columns([&[4, 256], &[256, 4096, 1 << 20]])?;
    bench.table.summarise();

    bench.has_targets = false;
    bench.table.section("Other shapes, operators and lengths");
    bench.rows([&[3, 13, 100, 100_003]; 3])?;
    bench.columns([&[3, 1001]; 2])?;
    bench.others()
}

impl Bench<'_> {
    /// The call reads and writes this many bytes, and should take at most `most` times their floor.
    fn time<R>(
        &mut self,
        name: &str,
        ([read, written], most): ([usize; 2], f64),
        peers: Peers<'_>,
        mut call: impl FnMut() -> Result<R>,
    ) {
        let ours = time(|| _ = black_box(call().unwrap()), || self.q.synchronize().unwrap());
        let floor =
            read.abs_diff(written) as f64 * self.rates.0 + read.min(written) as f64 * self.rates.1;
        let cub = |way: &Cub| ("CUB", time(|| way.run(peers.1), || peer_wait()));
        let peers = ways(peers).iter().map(cub).collect();
        let target = if self.has_targets { Target::Floor(most) } else { Target::None };
        self.table.row(name, 1e6, target, Times { ours, floor, peers });
    }

    /// A call that returns its result.
    fn returning<R>(
        &mut self,
        name: &str,
        (read, most): (usize, f64),
        peers: Peers<'_>,
        call: impl Fn() -> Result<R>,
        check: impl FnOnce(&str, R),
    ) -> Result<()> {
        if self.table.wants(name) {
            check(name, call()?);
            self.time(name, ([read, 0], most), peers, call);
        }
        Ok(())
    }

    fn writing<T: Element + PartialEq + Debug, R>(
        &mut self,
        name: &str,
        (read, most): (usize, f64),
        peers: Peers<'_>,
        call: impl Fn(&mut Buffer<T>) -> Result<R>,
        expected: impl FnOnce() -> Vec<T>,
    ) -> Result<()> {
        if self.table.wants(name) {
            let expected = expected();
            let mut output = self.q.zeros::<T>(expected.len())?;
            self.time(name, ([read, size_of_val(&expected[..])], most), peers, || {
                call(&mut output)
            });
            check(name, &output.to_vec()?, &expected);
            for way in ways(peers) {
                // Each position is followed by its value.
                let stride = if *way == Cub::RowMaxLoc { 2 } else { 1 };
                // SAFETY: these cases write numbers, or pairs of them.
                unsafe { check_peer_output(&way.run_afresh(name, peers.1), 0, stride, &expected) };
            }
        }
        Ok(())
    }

    fn fused(&mut self) -> Result<()> {
        let Self { q, x, values, .. } = *self;
        let (y, keep) = (q.upload(x)?, q.upload(map(x, op!(|v: f32| v < 9.0)))?);
        self.table.family = "reduce";
        let squares = LazyCell::new(|| oracle::dot(values, values));
        let check_cub = |name: &str, way: Cub| {
            let name = way.run_afresh(name, 1);
            check_near(&name, peer_result(0), *squares, PEER_ERROR);
        };
        self.returning(
            "inner product, f32",
            (2 * GIB, 1.03),
            (&[Cub::InnerProduct], 1),
            || q.dot(x, &y),
            |name, found| {
                check_near(name, found, *squares, OUR_ERROR);
                check_cub(name, Cub::InnerProduct);
            },
        )?;
        self.returning(
            "norm2, f32",
            (GIB, 1.03),
            (&[Cub::Squares], 1),
            || q.norm2(x),
            |name, found| {
                check_near(name, found, squares.sqrt(), OUR_ERROR);
                check_cub(name, Cub::Squares);
            },
        )?;
        let first_eight = values.iter().position(|value| *value == 8.0).map(|at| (at, 8.0));
        self.returning(
            "masked max_loc, f32",
            (GIB + LEN, 1.1),
            ALONE,
            || q.max_loc(masked(x, &keep), Ties::First),
            |name, found| assert_eq!(found, first_eight, "{name}"),
        )?;

        self.table.family = "scan";
        // Factors of 1 and 0 keep the results exact.
        let pairs =
            q.upload(map(x.slice(..LEN / 2)?, op!(|v: f32| ((v != 7.0) as u8 as f32, v))))?;
        let then = op!(|a: (f32, f32), b: (f32, f32)| (a.0 * b.0, a.1 * b.0 + b.1));
        let on_host = pairs.to_vec()?;
        give_peers(&on_host);
        self.writing(
            "op! affine scan, (f32, f32)",
            (GIB, 1.15),
            (&[Cub::AffineScan, Cub::PackedAffineScan], 1),
            |out| q.inclusive_scan(&pairs, out, then),
            || running(on_host, |a, b| then.apply(a, b)),
        )?;
        give_peers(values);
        Ok(())
    }

    /// The lengths of rows to sum, to search and to scan.
    fn rows(&mut self, [summed, searched, scanned]: [&[usize]; 3]) -> Result<()> {
        for (task, lengths) in [("sums", summed), ("max_loc", searched), ("scans", scanned)] {
            for &row in lengths {
                let (shape, len, name) =
                    ([LEN / row, row], LEN / row * row, format!("row {task}, rows of {row}"));
                let (x, values, lines, grid) = (
                    self.x.slice(..len)?,
                    &self.values[..len],
                    self.q.along(&shape, 1),
                    Grid::along(shape, 1),
                );
                match task {
                    "sums" => self.writing(
                        &name,
                        (4 * len, 1.15),
                        (&[Cub::SegmentSums, Cub::SumsByKey], row),
                        |out| lines.sum(x, out),
                        || grid.sums(values),
                    ),
                    "max_loc" => self.writing(
                        &name,
                        (4 * len, 1.2),
                        (&[Cub::RowMaxLoc], row),
                        |out| lines.max_loc(x, out, Ties::First),
                        || grid.positions(values),
                    ),
                    _ => self.writing(
                        &name,
                        (4 * len, 1.2),
                        (&[Cub::RowScans], row),
                        |out| lines.inclusive_scan(x, out, Sum),
                        || grid.scan(values),
                    ),
                }?;
            }
        }
        Ok(())
    }

    fn segments(&mut self) -> Result<()> {
        self.table.family = "segments";
        for len in [4, 32, 256, 1 << 26] {
            self.sums_by_offsets(
                &format!("segments of {len}"),
                (0..=LEN as u32).step_by(len).collect(),
                len,
            )?;
        }
        self.sums_by_offsets("skewed", crate::sweep::skewed_offsets(LEN, LEN / 32), 0)
    }

    fn sums_by_offsets(&mut self, name: &str, offsets: Vec<u32>, len: usize) -> Result<()> {
        let Self { q, x, values, .. } = *self;
        let (lines, peers) = (q.segments(q.upload(&offsets)?), [Cub::SegmentSums, Cub::SumsByKey]);
        let (name, read) = (format!("sums by offsets, {name}"), GIB + 4 * offsets.len());
        self.writing(
            &name,
            (read, 1.3),
            (&peers, len),
            |out| lines.sum(x, out),
            || oracle::segment_sums(values, &offsets),
        )
    }

    /// The numbers of columns to sum and to scan.
    fn columns(&mut self, [summed, scanned]: [&[usize]; 2]) -> Result<()> {
        for (task, widths) in [("sums", summed), ("scans", scanned)] {
            for &width in widths {
                let (shape, len, name) = (
                    [LEN / width, width],
                    LEN / width * width,
                    format!("column {task}, {width} columns"),
                );
                let (x, values, lines, grid) = (
                    self.x.slice(..len)?,
                    &self.values[..len],
                    self.q.along(&shape, 0),
                    Grid::along(shape, 0),
                );
                match task {
                    "sums" => self.writing(
                        &name,
                        (4 * len, 1.1),
                        ALONE,
                        |out| lines.sum(x, out),
                        || grid.sums(values),
                    ),
                    _ => self.writing(
                        &name,
                        (4 * len, 1.3),
                        ALONE,
                        |out| lines.inclusive_scan(x, out, Sum),
                        || grid.scan(values),
                    ),
                }?;
            }
        }
        Ok(())
    }

    /// Timed against the floor alone.
    fn others(&mut self) -> Result<()> {
        let Self { q, x, values, .. } = *self;
        let (sum, larger) =
            (op!(|a: f32, b: f32| a + b), op!(|a: f32, b: f32| if a > b { a } else { b }));
        let (once, whole, rows) = ((GIB, 0.0), Grid::whole(LEN), [LEN / 256, 256]);
        self.writing(
            "op! scan that spells a sum, f32",
            once,
            ALONE,
            |out| q.inclusive_scan(x, out, sum),
            || whole.scan(values),
        )?;
        self.writing(
            "op! scan, f32",
            once,
            ALONE,
            |out| q.inclusive_scan(x, out, larger),
            || running(values.to_vec(), f32::max),
        )?;
        self.returning(
            "op! reduce, f32",
            once,
            ALONE,
            || q.reduce(x, 0.0, larger),
            |name, found| assert_eq!(found, 100.0, "{name}"),
        )?;
        let pairwise = || {
            values[..1]
                .iter()
                .copied()
                .chain(values.array_windows().map(|[left, right]| left.max(*right)))
                .collect()
        };
        self.writing(
            "op! difference, f32",
            once,
            ALONE,
            |out| q.adjacent_difference(x, out, larger),
            pairwise,
        )?;
        let doubled = || whole.scan(values).into_iter().map(|sum| 2.0 * sum).collect();
        self.writing(
            "scan of a map, f32",
            once,
            ALONE,
            |out| q.inclusive_scan(map(x, op!(|v: f32| 2.0 * v)), out, Sum),
            doubled,
        )?;
        let suffixes = || {
            running(values.iter().rev().copied().collect(), |a, b| a + b)
                .into_iter()
                .rev()
                .collect()
        };
        self.writing(
            "suffix scan, f32",
            once,
            ALONE,
            |out| q.inclusive_scan(reversed(x), reversed(out), Sum),
            suffixes,
        )?;
        self.returning(
            "min_max_val, f32",
            once,
            ALONE,
            || q.min_max_val(x),
            |name, found| assert_eq!(found, Some((-63.0, 100.0)), "{name}"),
        )?;
        self.writing(
            "row differences, rows of 256",
            once,
            ALONE,
            |out| q.along(&rows, 1).adjacent_difference(x, out, Sub),
            || Grid::along(rows, 1).differences(values),
        )?;

        let (keys, runs) = (
            q.upload(map(counting(0u32, LEN), op!(|at: u32| at / 32)))?,
            Grid::along([LEN / 32, 32], 1),
        );
        self.writing(
            "sums by key, runs of 32",
            (2 * GIB, 0.0),
            ALONE,
            |out| q.by_key(&keys).sum(x, out),
            || runs.sums(values),
        )?;
        self.writing(
            "scans by key, runs of 32",
            (2 * GIB, 0.0),
            ALONE,
            |out| q.by_key(&keys).inclusive_scan(x, out, Sum),
            || runs.scan(values),
        )?;
        let bytes = data::<u8>(LEN);
        let (on_device, widened) =
            (q.upload(&bytes)?, || bytes.iter().map(|byte| u32::from(*byte)));
        self.writing(
            "widening scan, u8 to u32",
            (LEN, 0.0),
            ALONE,
            |out| q.inclusive_scan(cast(&on_device), out, Sum),
            || running(widened().collect(), u32::wrapping_add),
        )?;
        self.returning(
            "widening sum, u8 to u64",
            (LEN, 0.0),
            ALONE,
            || q.sum::<u64>(cast(&on_device)),
            |name, found| assert_eq!(found, widened().map(u64::from).sum(), "{name}"),
        )
    }
}

fn running<T: Copy>(mut values: Vec<T>, op: impl Fn(T, T) -> T) -> Vec<T> {
    (1..values.len()).for_each(|at| values[at] = op(values[at - 1], values[at]));
    values
}
