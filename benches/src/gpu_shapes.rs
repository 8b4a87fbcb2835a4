//! The NVIDIA GPU's cases beyond plain arrays: operators, fused inputs, masks and lines.

use crate::case::{Task, data};
use crate::gpu::{GIB, floor_run, peer_upload, peer_wait};
use crate::table::{Table, time};
use scanfold::ops::{Sub, Sum};
use scanfold::{Buffer, Queue, Result, Ties, cast, counting, map, masked, op, reversed};
use std::hint::black_box;

const LEN: usize = GIB / size_of::<f32>();

/// Numbered as in peers/cub_shapes.cu.
#[derive(Clone, Copy)]
#[repr(C)]
enum Cub {
    InnerProduct,
    Squares,
    AffineScan,
    SegmentSums,
    SumsByKey,
    RowMaxLoc,
    RowScans,
}

unsafe extern "C" {
    fn cub_shape_run(shape: Cub, count: i32, row: i32);
}

struct Bench<'a> {
    q: &'a Queue,
    table: &'a mut Table,
    /// Seconds for each byte that is only read, and for each that is read and written.
    rates: (f64, f64),
    x: &'a Buffer<f32>,
}

pub fn run(q: &Queue, table: &mut Table) -> Result<()> {
    let values = data::<f32>(LEN);
    // SAFETY: the pointer and length are one slice's, and the floors stay within it.
    let rates = unsafe {
        peer_upload(values.as_ptr().cast(), GIB);
        let rate = |task: Task| time(|| floor_run(task, GIB), || peer_wait()) / GIB as f64;
        (rate(Task::Sum), rate(Task::Scan))
    };
    let (x, out) = (&q.upload(&values)?, &mut q.zeros::<f32>(LEN)?);
    let mut bench = Bench { q, table, rates, x };
    bench.fused()?;
    bench.table.summarise("the above");
    bench.rows(out, [&[4, 32, 256, 1 << 26], &[4, 32, 256], &[4, 256, 4096, 1 << 26]])?;
    bench.segments(out)?;
    bench.columns(out, [&[4, 256], &[256, 4096, 1 << 20]])?;
    bench.table.summarise("the above");

    bench.rows(out, [&[3, 13, 100, 100_003]; 3])?;
    bench.columns(out, [&[3, 1001]; 2])?;
    bench.others(out)
}

impl Bench<'_> {
    /// The call reads and writes this many bytes. CUB takes only rows that are a power of two.
    fn case<R>(
        &mut self,
        name: &str,
        [read, written]: [usize; 2],
        (peers, row): (&[Cub], usize),
        mut call: impl FnMut() -> Result<R>,
    ) {
        if !self.table.wants(name) {
            return;
        }
        let ours = time(|| _ = black_box(call().unwrap()), || self.q.synchronize().unwrap());
        let floor =
            read.abs_diff(written) as f64 * self.rates.0 + read.min(written) as f64 * self.rates.1;
        // SAFETY: the peers' arrays hold `LEN` floats, which is room for any of these results.
        let run = |shape: Cub| unsafe { cub_shape_run(shape, LEN as i32, row as i32) };
        let cub = |shape: &Cub| ("CUB", time(|| run(*shape), || peer_wait()));
        self.table.row(
            name,
            1e6,
            ours,
            floor,
            peers.iter().filter(|_| row.is_power_of_two()).map(cub).collect(),
        );
    }

    fn fused(&mut self) -> Result<()> {
        let Self { q, x, .. } = *self;
        let (y, keep) = (q.upload(x)?, q.upload(map(x, op!(|v: f32| v < 9.0)))?);
        self.case("inner product, f32", [2 * GIB, 0], (&[Cub::InnerProduct], 1), || q.dot(x, &y));
        self.case("norm2, f32", [GIB, 0], (&[Cub::Squares], 1), || q.norm2(x));
        self.case("masked max_loc, f32", [GIB + LEN, 0], (&[], 1), || {
            q.max_loc(masked(x, &keep), Ties::First)
        });

        let pairs = q.upload(map(x.slice(..LEN / 2)?, op!(|v: f32| (0.5f32, v))))?;
        let mut composed = q.upload(&pairs)?;
        let then = op!(|a: (f32, f32), b: (f32, f32)| (a.0 * b.0, a.1 * b.0 + b.1));
        self.case("op! affine scan, (f32, f32)", [GIB, GIB], (&[Cub::AffineScan], 1), || {
            q.inclusive_scan(&pairs, &mut composed, then)
        });
        Ok(())
    }

    /// The lengths of rows to sum, to search and to scan.
    fn rows(
        &mut self,
        out: &mut Buffer<f32>,
        [summed, searched, scanned]: [&[usize]; 3],
    ) -> Result<()> {
        let (q, mut positions) = (self.q, self.q.zeros::<u32>(LEN / 3)?);
        for (task, lengths) in [("sums", summed), ("max_loc", searched), ("scans", scanned)] {
            for &row in lengths {
                let (shape, rows, name) =
                    ([LEN / row, row], LEN / row, format!("row {task}, rows of {row}"));
                let (x, lines) = (self.x.slice(..rows * row)?, q.along(&shape, 1));
                let (reduces, rewrites) = ([4 * x.len(), 4 * rows], [4 * x.len(); 2]);
                match task {
                    "sums" => self.case(
                        &name,
                        reduces,
                        (&[Cub::SegmentSums, Cub::SumsByKey], row),
                        || lines.sum(x, out.slice_mut(..rows)?),
                    ),
                    "max_loc" => self.case(&name, reduces, (&[Cub::RowMaxLoc], row), || {
                        lines.max_loc(x, positions.slice_mut(..rows)?, Ties::First)
                    }),
                    _ => self.case(&name, rewrites, (&[Cub::RowScans], row), || {
                        lines.inclusive_scan(x, out.slice_mut(..x.len())?, Sum)
                    }),
                }
            }
        }
        Ok(())
    }

    fn segments(&mut self, out: &mut Buffer<f32>) -> Result<()> {
        for len in [4u32, 32, 256, 1 << 26] {
            let offsets =
                map(counting(0u32, LEN / len as usize + 1), op!([len] |at: u32| at * len));
            self.sums_by_offsets(
                &format!("segments of {len}"),
                &self.q.upload(offsets)?,
                out,
                len as usize,
            );
        }
        // A few long segments hold most elements, and most segments are empty.
        let skewed = op!(|at: f64| ((at / 8_388_608.0).powi(4096) * const { LEN as f64 }) as u32);
        self.sums_by_offsets(
            "skewed",
            &self.q.upload(map(counting(0.0, (1 << 23) + 1), skewed))?,
            out,
            0,
        );
        Ok(())
    }

    fn sums_by_offsets(
        &mut self,
        name: &str,
        offsets: &Buffer<u32>,
        out: &mut Buffer<f32>,
        len: usize,
    ) {
        let (q, x, count) = (self.q, self.x, offsets.len() - 1);
        let (lines, peers) = (q.segments(offsets), [Cub::SegmentSums, Cub::SumsByKey]);
        self.case(
            &format!("sums by offsets, {name}"),
            [GIB + 4 * count, 4 * count],
            (&peers, len),
            || lines.sum(x, out.slice_mut(..count)?),
        );
    }

    /// The numbers of columns to sum and to scan.
    fn columns(&mut self, out: &mut Buffer<f32>, [summed, scanned]: [&[usize]; 2]) -> Result<()> {
        for (task, widths) in [("sums", summed), ("scans", scanned)] {
            for &width in widths {
                let (shape, name) =
                    ([LEN / width, width], format!("column {task}, {width} columns"));
                let (x, lines) = (self.x.slice(..shape[0] * width)?, self.q.along(&shape, 0));
                match task {
                    "sums" => self.case(&name, [4 * x.len(), 4 * width], (&[], 1), || {
                        lines.sum(x, out.slice_mut(..width)?)
                    }),
                    _ => self.case(&name, [4 * x.len(); 2], (&[], 1), || {
                        lines.inclusive_scan(x, out.slice_mut(..x.len())?, Sum)
                    }),
                }
            }
        }
        Ok(())
    }

    /// Timed against the floor alone.
    fn others(&mut self, out: &mut Buffer<f32>) -> Result<()> {
        let (q, x, none) = (self.q, self.x, (&[][..], 1));
        let (sum, other) =
            (op!(|a: f32, b: f32| a + b), op!(|a: f32, b: f32| if a > b { a } else { b }));
        self.case("op! scan that spells a sum, f32", [GIB, GIB], none, || {
            q.inclusive_scan(x, &mut *out, sum)
        });
        self.case("op! scan, f32", [GIB, GIB], none, || q.inclusive_scan(x, &mut *out, other));
        self.case("op! reduce, f32", [GIB, 0], none, || q.reduce(x, 0.0, other));
        self.case("op! difference, f32", [GIB, GIB], none, || {
            q.adjacent_difference(x, &mut *out, other)
        });
        self.case("scan of squares, f32", [GIB, GIB], none, || {
            q.inclusive_scan(map(x, op!(|v: f32| v * v)), &mut *out, Sum)
        });
        self.case("suffix scan, f32", [GIB, GIB], none, || {
            q.inclusive_scan(reversed(x), reversed(&mut *out), Sum)
        });
        self.case("min_max_val, f32", [GIB, 0], none, || q.min_max_val(x));
        let shape = [LEN / 256, 256];
        self.case("row differences, rows of 256", [GIB, GIB], none, || {
            q.along(&shape, 1).adjacent_difference(x, &mut *out, Sub)
        });

        let (bytes, mut keys) = (
            q.upload(data::<u8>(LEN))?,
            q.upload(map(counting(0u32, LEN), op!(|at: u32| at / 32)))?,
        );
        self.case("sums by key, runs of 32", [2 * GIB, GIB / 32], none, || {
            q.by_key(&keys).sum(x, &mut *out)
        });
        self.case("scans by key, runs of 32", [2 * GIB, GIB], none, || {
            q.by_key(&keys).inclusive_scan(x, &mut *out, Sum)
        });
        self.case("widening scan, u8 to u32", [LEN, GIB], none, || {
            q.exclusive_scan(cast(&bytes), &mut keys, 0, Sum)
        });
        self.case("widening sum, u8 to u64", [LEN, 0], none, || q.sum::<u64>(cast(&bytes)));
        Ok(())
    }
}
