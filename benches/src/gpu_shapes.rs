//! The NVIDIA GPU's cases beyond plain arrays: operators, fused inputs, extrema and lines.

use crate::case::{Task, Value, data};
use crate::gpu::{GIB, floor_run, peer_upload, peer_wait};
use crate::table::{Table, time};
use scanfold::ops::{Sub, Sum};
use scanfold::{Buffer, Queue, Result, Ties, cast, counting, map, masked, op, reversed};
use std::hint::black_box;

const LEN: usize = GIB / size_of::<f32>();

struct Bench<'a> {
    q: &'a Queue,
    table: &'a mut Table,
    /// Seconds for each byte that is only read, and for each that is read and written.
    rates: (f64, f64),
}

pub fn run(q: &Queue, table: &mut Table) -> Result<()> {
    let values = data::<f32>(LEN);
    // SAFETY: the pointer and length are one slice's, and the floors stay within it.
    let rates = unsafe {
        peer_upload(values.as_ptr().cast(), GIB);
        let rate = |task: Task| time(|| floor_run(task, GIB), || peer_wait()) / GIB as f64;
        (rate(Task::Sum), rate(Task::Scan))
    };
    let (x, mut out) = (q.upload(&values)?, q.zeros::<f32>(LEN)?);
    let mut bench = Bench { q, table, rates };
    bench.operators(&x, &mut out)?;
    bench.extrema(&x)?;
    bench.rows(&x, &mut out)?;
    bench.segments(&x, &mut out)?;
    bench.columns(&x, &mut out)
}

impl Bench<'_> {
    /// The call reads and writes this many bytes.
    fn case<R>(&mut self, name: &str, [read, written]: [usize; 2], mut call: impl FnMut() -> Result<R>) {
        if self.table.wants(name) {
            let ours = time(|| _ = black_box(call().unwrap()), || self.q.synchronize().unwrap());
            let floor = read.abs_diff(written) as f64 * self.rates.0 + read.min(written) as f64 * self.rates.1;
            self.table.row(name, 1e6, ours, floor, Vec::new());
        }
    }

    fn operators(&mut self, x: &Buffer<f32>, out: &mut Buffer<f32>) -> Result<()> {
        let (q, y) = (self.q, self.q.upload(x)?);
        self.case("inner product, f32", [2 * GIB, 0], || q.dot(x, &y));
        self.case("norm2, f32", [GIB, 0], || q.norm2(x));
        self.case("op! scan that spells a sum, f32", [GIB, GIB], || q.inclusive_scan(x, &mut *out, op!(|a: f32, b: f32| a + b)));
        let other = op!(|a: f32, b: f32| if a > b { a } else { b });
        self.case("op! scan, f32", [GIB, GIB], || q.inclusive_scan(x, &mut *out, other));
        self.case("op! reduce, f32", [GIB, 0], || q.reduce(x, 0.0, other));
        self.case("op! difference, f32", [GIB, GIB], || q.adjacent_difference(x, &mut *out, other));
        self.case("scan of squares, f32", [GIB, GIB], || q.inclusive_scan(map(x, op!(|v: f32| v * v)), &mut *out, Sum));
        self.case("suffix scan, f32", [GIB, GIB], || q.inclusive_scan(reversed(x), reversed(&mut *out), Sum));
        drop(y);

        let pairs = q.upload(map(x.slice(..LEN / 2)?, op!(|v: f32| (0.5f32, v))))?;
        let mut composed = q.upload(&pairs)?;
        let then = op!(|a: (f32, f32), b: (f32, f32)| (a.0 * b.0, a.1 * b.0 + b.1));
        self.case("op! affine scan, (f32, f32)", [GIB, GIB], || q.inclusive_scan(&pairs, &mut composed, then));
        self.case("op! affine reduce, (f32, f32)", [GIB, 0], || q.reduce(&pairs, (1.0, 0.0), then));
        let (bytes, mut offsets) = (q.upload(data::<u8>(LEN))?, q.zeros::<u32>(LEN)?);
        self.case("widening scan, u8 to u32", [LEN, GIB], || q.exclusive_scan(cast(&bytes), &mut offsets, 0, Sum));
        self.case("widening sum, u8 to u64", [LEN, 0], || q.sum::<u64>(cast(&bytes)));
        Ok(())
    }

    fn extrema(&mut self, x: &Buffer<f32>) -> Result<()> {
        self.max_loc::<u8>()?;
        self.max_loc::<i16>()?;
        self.max_loc::<f32>()?;
        let (q, keep) = (self.q, self.q.upload(map(x, op!(|v: f32| v < 9.0)))?);
        self.case("masked max_loc, f32", [GIB + LEN, 0], || q.max_loc(masked(x, &keep), Ties::First));
        self.case("min_max_val, f32", [GIB, 0], || q.min_max_val(x));
        Ok(())
    }

    fn max_loc<T: Value>(&mut self) -> Result<()> {
        let (q, name) = (self.q, format!("max_loc, {}", std::any::type_name::<T>()));
        if self.table.wants(&name) {
            let x = q.upload(data::<T>(GIB / size_of::<T>()))?;
            self.case(&name, [GIB, 0], || q.max_loc(&x, Ties::First));
        }
        Ok(())
    }

    fn rows(&mut self, x: &Buffer<f32>, out: &mut Buffer<f32>) -> Result<()> {
        let (q, mut positions) = (self.q, self.q.zeros::<u32>(LEN / 3)?);
        for row in [4, 32, 256, 4096, 1 << 26, 3, 13, 100, 1001, 100_003] {
            let (shape, rows) = ([LEN / row, row], LEN / row);
            let (x, lines, bytes) = (x.slice(..rows * row)?, q.along(&shape, 1), 4 * rows * row);
            self.case(&format!("row sums, rows of {row}"), [bytes, 4 * rows], || lines.sum(x, out.slice_mut(..rows)?));
            self.case(&format!("row max_loc, rows of {row}"), [bytes, 4 * rows], || lines.max_loc(x, positions.slice_mut(..rows)?, Ties::First));
            self.case(&format!("row scans, rows of {row}"), [bytes, bytes], || lines.inclusive_scan(x, out.slice_mut(..x.len())?, Sum));
        }
        let shape = [LEN / 256, 256];
        self.case("row differences, rows of 256", [GIB, GIB], || q.along(&shape, 1).adjacent_difference(x, &mut *out, Sub));
        Ok(())
    }

    fn segments(&mut self, x: &Buffer<f32>, out: &mut Buffer<f32>) -> Result<()> {
        let q = self.q;
        let mut sums = |bench: &mut Self, name: &str, offsets: Buffer<u32>| {
            let count = offsets.len() - 1;
            let name = format!("sums by offsets, {name}");
            bench.case(&name, [GIB + 4 * count, 4 * count], || q.segments(&offsets).sum(x, out.slice_mut(..count)?));
        };
        for len in [4u32, 32, 256, 1 << 26] {
            let offsets = map(counting(0u32, LEN / len as usize + 1), op!([len] |at: u32| at * len));
            sums(self, &format!("segments of {len}"), q.upload(offsets)?);
        }
        // A few long segments hold most elements, and most segments are empty.
        let skewed = op!(|at: f64| ((at / 8_388_608.0).powi(4096) * const { LEN as f64 }) as u32);
        sums(self, "skewed", q.upload(map(counting(0.0, (1 << 23) + 1), skewed))?);

        let keys = q.upload(map(counting(0u32, LEN), op!(|at: u32| at / 32)))?;
        self.case("sums by key, runs of 32", [2 * GIB, GIB / 32], || q.by_key(&keys).sum(x, &mut *out));
        self.case("scans by key, runs of 32", [2 * GIB, GIB], || q.by_key(&keys).inclusive_scan(x, &mut *out, Sum));
        Ok(())
    }

    fn columns(&mut self, x: &Buffer<f32>, out: &mut Buffer<f32>) -> Result<()> {
        for width in [4, 256, 4096, 1 << 20, 3, 1001] {
            let shape = [LEN / width, width];
            let (x, lines) = (x.slice(..shape[0] * width)?, self.q.along(&shape, 0));
            let bytes = 4 * x.len();
            self.case(&format!("column sums, {width} columns"), [bytes, 4 * width], || lines.sum(x, out.slice_mut(..width)?));
            self.case(&format!("column scans, {width} columns"), [bytes, bytes], || lines.inclusive_scan(x, out.slice_mut(..x.len())?, Sum));
        }
        Ok(())
    }
}
