//! Segments between offsets.

use super::{Call, Divide, Division, Lines};
use crate::cpu::staged::Feed;
use crate::cpu::sweep::Sweep;
use crate::cpu::{cuts::Segments, lines};
use crate::device::Gpu;
use crate::gpu::{Job, Program};
use crate::placement::{Addresses, Operands};
use crate::reduction::{Direct, Reduction};
use crate::rewrite::Sides;
use crate::source::{Sink, Source};
use crate::{Element, Error, Index, Input, Queue, Result, Slice, op, zip};

/// The division of [`Queue::segments`].
#[derive(Clone, Copy, Debug)]
pub struct Offsets<A> {
    offsets: A,
    checked: Option<Checked>,
}

/// What is known of offsets that never decrease.
#[derive(Clone, Copy, Debug)]
struct Checked {
    longest: u64,
    last: u64,
}

impl Queue {
    /// The segments between neighbouring offsets, as in a CSR matrix: `n + 1` offsets, in a slice or
    /// a buffer, give `n` segments. Positions count from a segment's start. Elements before the first
    /// offset or after the last are left out of reductions, and are a line of their own in scans.
    ///
    /// Offsets that decrease or overrun the input are [`Error::BadOffsets`]. If they are on a GPU, it
    /// comes from the next call on this queue or its buffers that waits, unless they are
    /// [`validated`](Lines::validated).
    ///
    /// ```
    /// use scanfold::{Queue, ops::Sum};
    ///
    /// // From lengths: the first offset stays zero.
    /// let q = Queue::auto()?;
    /// let (mut offsets, mut sums) = (q.zeros::<u32>(4)?, [0; 3]);
    /// q.inclusive_scan(&[2, 0, 3], offsets.slice_mut(1..)?, Sum)?;
    /// q.segments(&offsets).sum(&[1, 2, 3, 4, 5], &mut sums)?;
    /// assert_eq!(sums, [3, 0, 12]);
    /// # Ok::<(), scanfold::Error>(())
    /// ```
    #[doc(alias = "reduceat", alias = "DeviceSegmentedReduce", alias = "segmented_reduce")]
    pub fn segments<A: Input<Item: Index>>(&self, offsets: A) -> Lines<'_, Offsets<A>> {
        const { assert!(A::IS_PLAIN, "offsets are a slice or a buffer") };
        Lines { queue: self, division: Offsets { offsets, checked: None } }
    }
}

impl<A: Input<Item: Index>> Lines<'_, Offsets<A>> {
    /// Checks the offsets now, and waits for the answer. Later calls need not read them an extra
    /// time, and report an overrun before they write.
    ///
    /// # Errors
    /// There are none, or they decrease.
    pub fn validated(mut self) -> Result<Self> {
        self.division.checked = Some(self.division.check(self.queue)?);
        Ok(self)
    }
}

impl<A: Input<Item: Index>> Offsets<A> {
    fn slice(&self) -> Slice<'_, A::Item> {
        self.offsets.as_plain(None).expect("they are plain")
    }

    fn segments(&self) -> Result<usize> {
        self.slice().len().checked_sub(1).ok_or_else(|| {
            Error::Shape("n segments need n + 1 offsets, and there are none".to_owned())
        })
    }

    fn check(&self, queue: &Queue) -> Result<Checked> {
        self.checked.map_or_else(|| measure(queue, self.slice(), self.segments()?), Ok)
    }

    /// Adds the offsets to a call's arrays, and checks them unless that would wait for a GPU.
    fn list<'a>(&'a self, operands: &mut Operands<'a>, queue: &Queue) -> Result<usize> {
        let (segments, offsets) = (self.segments()?, self.slice());
        operands.add_table(offsets.untyped())?;
        // Elements and offsets are counted together, in whole chunks.
        let limit = isize::MAX as usize - segments;
        if operands.len() > limit {
            return Err(Error::TooLong { len: operands.len(), limit: limit as u64 });
        }
        let is_unread = operands.len() + segments == 0;
        if (self.checked.is_some() || !offsets.home.is_on_gpu() || is_unread)
            && self.check(queue)?.last > operands.len() as u64
        {
            return Err(Error::BadOffsets);
        }
        Ok(segments)
    }

    /// The CPU's cuts of `len` elements of `T`. Offsets from a GPU are checked here.
    ///
    /// # Safety
    /// `address` must be that of the offsets on the host, for `'a`.
    unsafe fn cuts<'a, T: Element>(
        &self,
        queue: &Queue,
        address: *const u8,
        len: usize,
        is_mirrored: bool,
    ) -> Result<Segments<'a, A::Item>> {
        // SAFETY: passed on to the caller.
        let offsets = unsafe { std::slice::from_raw_parts(address.cast(), self.slice().len()) };
        if self.slice().home.is_on_gpu()
            && measure(queue, Slice::from(offsets), offsets.len() - 1)?.last > len as u64
        {
            return Err(Error::BadOffsets);
        }
        Ok(Segments { offsets, len, size: Feed::<T>::MOST, is_mirrored })
    }
}

/// Reads the offsets where they are.
fn measure<I: Index>(queue: &Queue, offsets: Slice<'_, I>, segments: usize) -> Result<Checked> {
    // A negative offset is huge here, so it overruns any input or is followed by a decrease.
    let length = op!(|start: I, end: I| if (end as u64) < start as u64 {
        u64::MAX
    } else {
        end as u64 - start as u64
    });
    let lengths = zip(offsets.slice(..segments)?, offsets.slice(1..)?, length);
    let longest = queue.leaving_slices().total_of(&lengths, &Direct(crate::ops::Max))?.unwrap_or(0);
    let last = match offsets.on_host() {
        Some(offsets) => offsets[segments],
        None => queue.read_one(offsets.slice(segments..)?)?,
    };
    let checked = Checked { longest, last: crate::expression::cast(last) };
    (longest < u64::MAX && last >= I::default()).then_some(checked).ok_or(Error::BadOffsets)
}

fn describe<I: Index>(program: &mut Program, is_mirrored: bool) -> String {
    let slot = program.next_slot();
    program.name(|program| format!("Offsets<{}, {slot}, {is_mirrored}>", program.type_name::<I>()))
}

impl<A: Input<Item: Index>> Division for Offsets<A> {
    type Count = ();

    fn count(_: usize) {}
}

impl<A: Input<Item: Index>> Divide for Offsets<A> {
    fn reduce<I: Input, K: Sink, R: Reduction<I::Item, Total = K::Value>>(
        &self,
        call: Call<'_, I, K, R>,
    ) -> Result<usize> {
        let (mut operands, Call { queue, input, reduction, .. }) = (call.operands()?, &call);
        let (len, segments) = (operands.len(), self.list(&mut operands, queue)?);
        operands.expect_lines(segments, false)?;
        let describe = |program: &mut Program| {
            let (parts, cuts) = (call.describe(program), describe::<A::Item>(program, false));
            program.name(|_| format!("TileReduce, {parts}, {cuts}"))
        };
        // SAFETY: these are the listed arrays, on the host, and each line is put once.
        let on_cpu = |addresses: &Addresses| unsafe {
            let cuts = self.cuts::<I::Item>(queue, addresses.inputs[I::ARRAYS], len, false)?;
            let put = call.putter(addresses, segments);
            queue.with_feed(
                input,
                (addresses, 0),
                len,
                || false,
                |feed| lines::reduce(queue.level, feed, &cuts, reduction, put),
            );
            Ok(())
        };
        let on_gpu = |gpu: &Gpu, mut job: Job| {
            call.seed.give_to(&mut job);
            // SAFETY: the job has the described kernel and the listed arrays, with an output for each segment.
            unsafe {
                gpu.context.segments(job, segments as u64, gpu.fault.address(&gpu.context)?, true)
            }
        };
        operands.run(describe, on_cpu, on_gpu).map(|_| segments)
    }

    fn sweep<T: Element, const MIRRORED: bool>(
        &self,
        queue: &Queue,
        source: impl Source<Value = T>,
        sink: impl Sink<Value = T>,
        sweep: impl Sweep<T>,
    ) -> Result<()> {
        let mut operands = Operands::for_rewrite(queue, &source, &sink)?;
        let (len, slot, segments) =
            (operands.len(), operands.next_slot(), self.list(&mut operands, queue)?);
        if len == 0 && self.check(queue)?.last > 0 {
            return Err(Error::BadOffsets);
        }
        let describe = |program: &mut Program| {
            let (Sides { input, output, .. }, op) =
                (Sides::describe(program, &source, &sink), sweep.describe(program));
            let cuts = describe::<A::Item>(program, MIRRORED);
            program.name(|_| format!("TileScan, {op}, {input}, {output}, {cuts}"))
        };
        // SAFETY: these are the listed arrays, on the host.
        let on_cpu = |addresses: &Addresses| unsafe {
            let cuts = self.cuts::<T>(queue, addresses.inputs[slot], len, MIRRORED)?;
            queue.with_flow(&source, &sink, addresses, (len, operands.reads_output), |flow| {
                lines::sweep(queue.level, flow, &cuts, &sweep)
            });
            Ok(())
        };
        let on_gpu = |gpu: &Gpu, mut job: Job| {
            job.set_start(sweep.start());
            // SAFETY: the job has the described kernel, and the listed arrays on its GPU.
            unsafe {
                gpu.context.segments(job, segments as u64, gpu.fault.address(&gpu.context)?, false)
            }
        };
        operands.run(describe, on_cpu, on_gpu).map(drop)
    }

    fn longest(&self, queue: &Queue, len: usize, enough: usize) -> Result<usize> {
        if len <= enough {
            return Ok(len);
        }
        let checked = self.check(queue)?;
        if checked.last > len as u64 {
            Err(Error::BadOffsets)
        } else {
            Ok(checked.longest as usize)
        }
    }
}
