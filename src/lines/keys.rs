//! Runs of equal keys.

use super::sinks::Both;
use super::{Call, Divide, Division, Lines, Seed};
use crate::cpu::staged::{self, Feed};
use crate::cpu::sweep::Sweep;
use crate::cpu::{cuts::Runs, lines};
use crate::device::Gpu;
use crate::element::order::Rank;
use crate::element::{read_bytes, zeroed};
use crate::gpu::{Job, Program};
use crate::lazy::Converted;
use crate::ops::{Associative, Function, Sum};
use crate::placement::{Addresses, Operands};
use crate::reduction::{Applied, Direct, Reduction};
use crate::rewrite::Sides;
use crate::source::{Sink, Source};
use crate::{Element, Error, Input, Output, Queue, Result, op, zip};
use std::ops::Range;

/// The division of [`Queue::by_key`].
#[derive(Clone, Copy, Debug)]
pub struct Keys<A>(A);

const COMPARE: Rank<false, false, true> = Rank;

impl Queue {
    /// The runs of equal neighbours in `keys`, which has the input's length. Zeros of both signs are
    /// equal, and so are all NaNs. Positions count from a run's start.
    ///
    /// A reduction waits, and returns the number of runs. Its output needs at least that many
    /// elements, and any more are left as they were.
    ///
    /// ```
    /// use scanfold::{Queue, ops::Sum};
    ///
    /// let (mut keys, mut sums) = ([0; 4], [0; 4]);
    /// let q = Queue::auto()?;
    /// let runs = q.by_key(&[8, 8, 2, 8]).reduce_with_keys(&[1, 2, 4, 8], &mut keys, &mut sums, 0, Sum)?;
    /// assert_eq!((&keys[..runs], &sums[..runs]), (&[8, 2, 8][..], &[3, 4, 8][..]));
    /// # Ok::<(), scanfold::Error>(())
    /// ```
    #[doc(
        alias = "reduce_by_key",
        alias = "inclusive_scan_by_key",
        alias = "exclusive_scan_by_key"
    )]
    pub fn by_key<A: Input>(&self, keys: A) -> Lines<'_, Keys<A>> {
        Lines { queue: self, division: Keys(keys) }
    }
}

impl<A: Input> Lines<'_, Keys<A>> {
    /// [`reduce`](Self::reduce), which also writes the last key of each run, in the same pass.
    ///
    /// # Errors
    /// As for `reduce`. The two outputs must have one length.
    pub fn reduce_with_keys<T: Element>(
        &self,
        input: impl Input<Item = T>,
        mut keys: impl Output<Item = A::Item>,
        mut output: impl Output<Item = T>,
        init: T,
        op: impl Associative<T>,
    ) -> Result<usize> {
        let (keys, output) = (keys.as_sink(), output.as_sink());
        let input = zip(&self.division.0, input, op!(|key: A::Item, value: T| (key, value)));
        #[cfg(feature = "half")]
        if const { crate::widening::is_half::<T>() } && op.is_sum() {
            use crate::widening::{Widen, narrowing, widen};
            let widened = Widen;
            let input =
                crate::map(input, op!([widened] |pair: (A::Item, T)| (pair.0, widened(pair.1))));
            return self.reduce_pairs(input, keys, narrowing(output), widen(init), Sum);
        }
        self.reduce_pairs(input, keys, output, init, op)
    }

    fn reduce_pairs<T: Element>(
        &self,
        input: impl Input<Item = (A::Item, T)>,
        keys: impl Sink<Value = A::Item>,
        output: impl Sink<Value = T>,
        init: T,
        op: impl Associative<T>,
    ) -> Result<usize> {
        let join = Applied::new(&op);
        let pairs = op!([join] |a: (A::Item, T), b: (A::Item, T)| (b.0, join(a.1, b.1)));
        let keys = Converted::new(keys, op!(|pair: (A::Item, T)| pair.0));
        let sink = Both(keys, Converted::new(output, op!(|pair: (A::Item, T)| pair.1)));
        self.run(input, sink, Direct(pairs), Seed::init((zeroed(), init)))
    }
}

impl<A: Input> Keys<A> {
    /// The device's input that tells where runs start.
    fn describe_starts(&self, program: &mut Program, is_mirrored: bool) -> String {
        let (keys, rank) = (
            self.0.describe_input(program),
            Function::<(A::Item, A::Item)>::describe(&COMPARE, program),
        );
        program.name(|_| {
            if is_mirrored {
                format!("RunStarts<{rank}, Reversed<{keys}>>")
            } else {
                format!("RunStarts<{rank}, {keys}>")
            }
        })
    }

    /// Counts the runs, reading only the keys.
    ///
    /// # Safety
    /// The job must have the keys' arrays on this GPU, from `slot` on.
    unsafe fn count_on(&self, gpu: &Gpu, job: &Job, slot: usize) -> Result<usize> {
        let describe = |program: &mut Program| {
            program.admit::<u64>();
            let (sum, starts) = (program.custom::<u64>(&Sum), self.describe_starts(program, false));
            program.name(|_| format!("PairwiseReduce, {sum}, Map<As<u64>, {starts}>"))
        };
        let mut counting = gpu
            .context
            .job(typeid::of::<Self>(), &describe)?
            .map_err(|reason| Error::Unsupported { device: gpu.context.stream().name(), reason })?;
        counting.args.arrays[..A::ARRAYS].copy_from_slice(&job.args.arrays[slot..][..A::ARRAYS]);
        counting.args.count = job.args.count;
        let mut runs = 0;
        // SAFETY: the job has the described kernel, and the caller vouches for its arrays.
        unsafe { gpu.context.reduce(counting, &mut |bytes| runs += read_bytes::<u64>(bytes)) }?;
        Ok(runs as usize)
    }

    /// Calls `run` with the CPU's cuts of `len` elements of `T`.
    ///
    /// # Safety
    /// The keys' arrays must be on the host, from `slot` on, and their length must be `len`.
    unsafe fn with_cuts<T: Element, R, const MIRRORED: bool>(
        &self,
        queue: &Queue,
        (addresses, slot): (&Addresses, usize),
        len: usize,
        run: impl FnOnce(Runs<'_>) -> R,
    ) -> R {
        let fill = |range: Range<usize>, to: *mut u8| {
            let inner = range.start..range.end.min(len - 1).max(range.start);
            // SAFETY: every position that is read is within `len`, and a feed gives room for its range.
            unsafe {
                let element = addresses.elements_of(&self.0, slot, len, || false);
                staged::fill(
                    queue.level,
                    inner.clone(),
                    to,
                    #[inline(always)]
                    move |at| {
                        let earlier = if MIRRORED { len - 2 - at } else { at };
                        COMPARE.evaluate((element(earlier), element(earlier + 1))) != 0
                    },
                );
                to.add(inner.len()).write_bytes(1, range.len() - inner.len());
            }
        };
        // SAFETY: `fill` writes a bool for each position.
        run(Runs::new(unsafe { Feed::new(len, &fill) }, Feed::<T>::MOST))
    }
}

impl<A: Input> Division for Keys<A> {
    type Count = usize;

    fn count(lines: usize) -> usize {
        lines
    }
}

impl<A: Input> Divide for Keys<A> {
    fn reduce<I: Input, K: Sink, R: Reduction<I::Item, Total = K::Value>>(
        &self,
        call: Call<'_, I, K, R>,
    ) -> Result<usize> {
        let (mut operands, Call { queue, input, reduction, .. }) = (call.operands()?, &call);
        operands.add_source(&self.0)?;
        operands.reads_output = true;
        let (len, room) = (operands.len(), operands.expect_lines(0, true)?);
        let fits = |runs: usize| {
            if runs <= room {
                Ok(runs)
            } else {
                Err(Error::LineCount { lines: runs, output: room })
            }
        };
        let describe = |program: &mut Program| {
            let (parts, starts) = (call.describe(program), self.describe_starts(program, false));
            program.name(|_| format!("TileReduce, {parts}, Runs<{starts}>"))
        };
        // SAFETY: these are the listed arrays, on the host, and each line is put at most once.
        let on_cpu = |addresses: &Addresses| unsafe {
            self.with_cuts::<I::Item, _, false>(queue, (addresses, I::ARRAYS), len, |mut cuts| {
                let (runs, put) = (fits(cuts.count())?, call.putter(addresses, room));
                queue.with_feed(
                    input,
                    (addresses, 0),
                    len,
                    || false,
                    |feed| lines::reduce(queue.level, feed, &cuts, reduction, put),
                );
                Ok(runs)
            })
        };
        // SAFETY: the job has the described kernel, and the listed arrays on its GPU.
        let on_gpu = |gpu: &Gpu, mut job: Job| unsafe {
            call.seed.give_to(&mut job);
            if len == 0 {
                return Ok(0);
            } else if room < len {
                // An output that is too short must stay as it is.
                fits(self.count_on(gpu, &job, I::ARRAYS)?)?;
            }
            let runs = fits(gpu.context.reduce_runs(job)? as usize)?;
            gpu.fault.take().map(|()| runs)
        };
        Ok(operands.run(describe, on_cpu, on_gpu)?.unwrap_or(0))
    }

    fn sweep<T: Element, const MIRRORED: bool>(
        &self,
        queue: &Queue,
        source: impl Source<Value = T>,
        sink: impl Sink<Value = T>,
        sweep: impl Sweep<T>,
    ) -> Result<()> {
        let mut operands = Operands::for_rewrite(queue, &source, &sink)?;
        let (len, slot) = (operands.len(), operands.next_slot());
        operands.add_source(&self.0)?;
        let describe = |program: &mut Program| {
            let (Sides { input, output, .. }, op) =
                (Sides::describe(program, &source, &sink), sweep.describe(program));
            let starts = self.describe_starts(program, MIRRORED);
            program.name(|_| format!("TileScan, {op}, {input}, {output}, Runs<{starts}>"))
        };
        // SAFETY: these are the listed arrays, on the host.
        let on_cpu = |addresses: &Addresses| unsafe {
            self.with_cuts::<T, _, MIRRORED>(queue, (addresses, slot), len, |cuts| {
                queue.with_flow(&source, &sink, addresses, (len, operands.reads_output), |flow| {
                    lines::sweep(queue.level, flow, &cuts, &sweep)
                });
            });
            Ok(())
        };
        let on_gpu = |gpu: &Gpu, mut job: Job| {
            job.set_start(sweep.start());
            // SAFETY: the job has the described kernel, and the listed arrays on its GPU.
            unsafe { gpu.context.scan(job) }
        };
        operands.run(describe, on_cpu, on_gpu).map(drop)
    }

    fn longest(&self, _: &Queue, len: usize, _: usize) -> Result<usize> {
        Ok(len)
    }
}
