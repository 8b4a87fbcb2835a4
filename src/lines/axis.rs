//! Lines along one axis of an array of any rank.

use super::{Call, Divide, Division, Lines};
use crate::call::Grid;
use crate::cpu::staged::Feed;
use crate::cpu::sweep::Sweep;
use crate::cpu::{columns, cuts::Rows, lines};
use crate::device::Gpu;
use crate::gpu::{Job, Method, Program};
use crate::placement::{Addresses, Operands};
use crate::reduction::Reduction;
use crate::rewrite::Sides;
use crate::source::{Sink, Source};
use crate::{Element, Error, Input, Queue, Result, constant};

/// The division of [`Queue::along`].
#[derive(Clone, Copy, Debug)]
pub struct Axis<'s> {
    shape: &'s [usize],
    axis: usize,
    is_column_major: bool,
}

impl Queue {
    /// The lines along `axis` of a row-major array of this shape. A reduction's output has the shape
    /// without that axis. For other layouts, see [`Lines::column_major`] and
    /// [`strided`](crate::strided).
    ///
    /// ```
    /// use scanfold::{InPlace, Queue, ops::Sum};
    ///
    /// let q = Queue::auto()?;
    /// let (mut x, mut row_sums) = ([1, 2, 3, 4, 5, 6], [0; 2]);
    /// q.along(&[2, 3], 1).sum(&x, &mut row_sums)?;
    /// q.along(&[2, 3], 0).inclusive_scan(InPlace, &mut x, Sum)?;
    /// assert_eq!((row_sums, x), ([6, 15], [1, 2, 3, 5, 7, 9]));
    /// # Ok::<(), scanfold::Error>(())
    /// ```
    #[doc(alias = "DIM", alias = "axis")]
    pub fn along<'s>(&self, shape: &'s [usize], axis: usize) -> Lines<'_, Axis<'s>> {
        Lines { queue: self, division: Axis { shape, axis, is_column_major: false } }
    }
}

impl Lines<'_, Axis<'_>> {
    /// Takes the input and output as column-major, as Fortran lays them out.
    pub fn column_major(mut self) -> Self {
        self.division.is_column_major = true;
        self
    }
}

pub fn element_count(shape: &[usize]) -> Result<usize> {
    let count = shape.iter().try_fold(1usize, |count, size| count.checked_mul(*size));
    count
        .or(shape.contains(&0).then_some(0))
        .ok_or_else(|| Error::Shape(format!("shape {shape:?} has too many elements")))
}

/// The subscripts of a flat position in a row-major array. For a column-major one, reverse the shape
/// and the result. A shape that is an array gives an array, which can index ndarray's.
///
/// ```
/// assert_eq!(scanfold::unravel(7, &[2, 3, 2])?, [1, 0, 1]);
/// # Ok::<(), scanfold::Error>(())
/// ```
///
/// # Errors
/// The position is not within the shape.
#[doc(alias = "unravel_index", alias = "ind2sub")]
pub fn unravel<S>(position: usize, shape: &S) -> Result<S::Owned>
where
    S: AsRef<[usize]> + ToOwned<Owned: AsMut<[usize]>> + ?Sized,
{
    let (mut subscripts, shape, mut rest) = (shape.to_owned(), shape.as_ref(), position);
    if position >= element_count(shape)? {
        return Err(Error::Shape(format!("position {position} is not within shape {shape:?}")));
    }
    for subscript in subscripts.as_mut().iter_mut().rev() {
        (*subscript, rest) = (rest % *subscript, rest / *subscript);
    }
    Ok(subscripts)
}

impl Axis<'_> {
    /// The grid of an input of `len` elements, and the number of lines.
    fn grid(&self, len: usize) -> Result<(Grid, usize)> {
        let Self { shape, axis, .. } = *self;
        let Some((before, [along, after @ ..])) = shape.split_at_checked(axis) else {
            return Err(Error::Shape(format!("shape {shape:?} has no axis {axis}")));
        };
        let count = element_count(shape)?;
        if count != len {
            return Err(Error::Shape(format!(
                "shape {shape:?} has {count} elements, but the input has {len}"
            )));
        }
        let (slow, fast) = if self.is_column_major { (after, before) } else { (before, after) };
        let [blocks, width] = match slow.contains(&0) || fast.contains(&0) {
            true => [0, 1],
            false => [element_count(slow)?, element_count(fast)?],
        };
        Ok((Grid { blocks, len: *along, width }, element_count(&[blocks, width])?))
    }
}

impl Division for Axis<'_> {
    type Count = ();

    fn count(_: usize) {}
}

impl Divide for Axis<'_> {
    fn reduce<I: Input, K: Sink, R: Reduction<I::Item, Total = K::Value>>(
        &self,
        call: Call<'_, I, K, R>,
    ) -> Result<usize> {
        let (operands, Call { queue, input, reduction, .. }) = (call.operands()?, &call);
        let (len, (grid, count)) = (operands.len(), self.grid(operands.len())?);
        operands.expect_lines(count, false)?;
        if len == 0 && count > 0 {
            drop(operands);
            return call
                .queue
                .copy_between(constant(call.seed.value, count), call.sink)
                .map(|()| count);
        }
        // SAFETY: these are the listed arrays, on the host, and each line is put once.
        let on_cpu = |addresses: &Addresses| unsafe {
            let (put, level) = (call.putter(addresses, count), queue.level);
            queue.with_feed(
                input,
                (addresses, 0),
                len,
                || false,
                |feed| match grid.width {
                    1 => lines::reduce(
                        level,
                        feed,
                        &Rows::new(len, grid.len, Feed::<I::Item>::MOST),
                        reduction,
                        put,
                    ),
                    _ => columns::reduce(level, feed, grid, reduction, put),
                },
            );
            Ok(())
        };
        let method =
            Method::for_grid(grid, [size_of::<I::Item>(), size_of::<R::Total>()], false, false);
        let on_gpu = |gpu: &Gpu, mut job: Job| {
            call.seed.give_to(&mut job);
            // SAFETY: the job has the method's kernel, and the listed arrays, which fit the grid.
            unsafe { gpu.context.over_grid(job, grid, method, false) }
        };
        let describe = |program: &mut Program| {
            let algorithm = match method.noted(program) {
                Method::Rows => "Rows",
                Method::ShortRows => "ShortRows",
                Method::Ragged => "RaggedReduce",
                Method::Narrow => "NarrowReduce",
                _ => "ColumnReduce",
            };
            let parts = call.describe(program);
            program.name(|_| format!("{algorithm}, {parts}"))
        };
        operands.run(describe, on_cpu, on_gpu).map(|_| count)
    }

    fn sweep<T: Element, const MIRRORED: bool>(
        &self,
        queue: &Queue,
        source: impl Source<Value = T>,
        sink: impl Sink<Value = T>,
        sweep: impl Sweep<T>,
    ) -> Result<()> {
        let operands = Operands::for_rewrite(queue, &source, &sink)?;
        let (len, (grid, _)) = (operands.len(), self.grid(operands.len())?);
        let method = |blocks_may_wait: bool| {
            Method::for_grid(grid, [size_of::<T>(); 2], true, blocks_may_wait)
        };
        // SAFETY: these are the listed arrays, on the host.
        let on_cpu = |addresses: &Addresses| unsafe {
            queue.with_flow(&source, &sink, addresses, (len, operands.reads_output), |flow| {
                match grid.width {
                    1 => lines::sweep(
                        queue.level,
                        flow,
                        &Rows::new(len, grid.len, Feed::<T>::MOST),
                        &sweep,
                    ),
                    _ => columns::sweep(queue.level, flow, grid, &sweep),
                }
            });
            Ok(())
        };
        let on_gpu = |gpu: &Gpu, mut job: Job| {
            job.set_start(sweep.start());
            // SAFETY: the job has the method's kernel, and the listed arrays, which fit the grid.
            unsafe { gpu.context.over_grid(job, grid, method(gpu.context.blocks_may_wait()), true) }
        };
        let describe = |program: &mut Program| {
            let (algorithm, cuts) = match method(program.blocks_may_wait).noted(program) {
                Method::Rows => ("TileScan", ", Even"),
                Method::Chain => ("ColumnChain", ""),
                Method::RaggedChain => ("RaggedChain", ""),
                Method::Ragged => ("RaggedScan", ""),
                Method::Narrow => ("NarrowScan", ""),
                _ => ("ColumnScan", ""),
            };
            let (Sides { input, output, .. }, op) =
                (Sides::describe(program, &source, &sink), sweep.describe(program));
            program.name(|_| format!("{algorithm}, {op}, {input}, {output}{cuts}"))
        };
        operands.run(describe, on_cpu, on_gpu).map(drop)
    }

    fn longest(&self, _: &Queue, len: usize, _: usize) -> Result<usize> {
        Ok(self.grid(len)?.0.len)
    }
}
