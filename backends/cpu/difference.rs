//! Adjacent difference with any operator. The loops are plain, and LLVM vectorises them.

use super::chained::Chunks;
use super::level::dispatch;
use super::pass::Sides;
use super::staged::Flow;
use super::streaming::{self, Streaming};
use super::tuning::{ALIGNED_FROM_BYTES, BYTES_PER_THREAD, PREFETCH_BYTES, SHORT};
use super::{Level, Pass, team};
use crate::Element;
use crate::call::Side;
use crate::element::zeroed;
use crate::ops::Operator;

/// Elements that are computed in registers, then streamed.
const BATCH: usize = 64;

#[inline(always)]
pub fn difference<T: Element>(
    level: Level,
    pass: Pass<'_, T>,
    side: Side,
    operator: &impl Operator<T>,
) {
    let op = |value: T, neighbour: T| operator.apply(value, neighbour);
    if pass.len() < SHORT {
        return plain(pass, side, None, &op);
    }
    let kernel = Kernel { level, side, streams: streaming::is_worthwhile(&pass), op };
    match team::threads_for(
        size_of_val(pass.input()),
        BYTES_PER_THREAD,
        operator.builtin().is_none(),
    ) {
        team::Threads { count: 1, .. } => kernel.chunk(pass.rebuilt(), None),
        threads => kernel.in_chunks(pass.rebuilt(), threads),
    }
}

pub fn difference_staged<T: Element>(
    level: Level,
    flow: Flow<'_, T>,
    side: Side,
    operator: &impl Operator<T>,
) {
    let op = |value: T, neighbour: T| operator.apply(value, neighbour);
    let (kernel, threads) =
        (Kernel { level, side, streams: flow.streams(), op }, flow.feed.threads());
    let (feed, chunks) = (flow.feed, flow.feed.chunks(threads));
    let outside = neighbours(chunks, side, flow.reads_output, |at| feed.get(at));
    flow.for_each(threads, chunks, |index, pass| kernel.chunk(pass, outside(index)));
}

/// Gives the neighbour beyond each chunk. In place it may be overwritten before the chunk runs, so
/// all are read now.
fn neighbours<T: Copy + Sync>(
    chunks: Chunks,
    side: Side,
    in_place: bool,
    get: impl Fn(usize) -> T + Sync,
) -> impl Fn(usize) -> Option<T> + Sync {
    let outside = move |index: usize| {
        let range = chunks.range(index);
        let at = if side == Side::Left { range.start.wrapping_sub(1) } else { range.end };
        (at < chunks.len).then(|| get(at))
    };
    let saved: Vec<Option<T>> =
        (0..if in_place && chunks.count() > 1 { chunks.count() } else { 0 })
            .map(&outside)
            .collect();
    move |index| saved.get(index).copied().unwrap_or_else(|| outside(index))
}

struct Kernel<F> {
    level: Level,
    side: Side,
    streams: bool,
    op: F,
}

impl<F: Sync> Kernel<F> {
    #[inline(never)]
    fn in_chunks<T: Element>(&self, pass: Pass<'_, T>, threads: team::Threads)
    where
        F: Fn(T, T) -> T,
    {
        let chunks = Chunks::of::<T>(pass.len());
        let outside = neighbours(chunks, self.side, pass.is_in_place(), |at| pass.input()[at]);
        team::for_each(threads, chunks.count(), |index| {
            // SAFETY: each index comes once. Other chunks read this one's input only if it is not
            // the output.
            self.chunk(unsafe { pass.part(chunks.range(index)) }, outside(index));
        });
    }

    /// `outside` is the neighbour beyond the chunk, if the array has one.
    #[inline(never)]
    fn chunk<T: Element>(&self, mut pass: Pass<'_, T>, mut outside: Option<T>)
    where
        F: Fn(T, T) -> T,
    {
        let (side, op) = (self.side, &self.op);
        // On the left side, the vectorised loop starts at the second element.
        let skipped = usize::from(side == Side::Left);
        if size_of_val(pass.input()) >= ALIGNED_FROM_BYTES {
            let head = pass.len_to_alignment(skipped, 64).min(BATCH).min(pass.len() - 1);
            outside = split_head(&mut pass, head, side, outside, op);
        }
        dispatch!(self.level, _simd => {
            if let Some(streaming) = Streaming::start(self.streams && T::KIND.is_some(), &pass, skipped) {
                // Whole batches, and then the last element or more for the plain loop.
                let len = pass.len().saturating_sub(2) / BATCH * BATCH;
                for at in (0..len).step_by(BATCH) {
                    let (own, other) = (&pass.input()[at + skipped..][..BATCH], &pass.input()[at + 1 - skipped..][..BATCH]);
                    streaming::prefetch(own, PREFETCH_BYTES);
                    let mut results = [zeroed::<T>(); BATCH];
                    for ((result, value), neighbour) in results.iter_mut().zip(own).zip(other) {
                        *result = op(*value, *neighbour);
                    }
                    // SAFETY: a scalar has no padding, each is written once, and a streaming pass is not in place.
                    unsafe { streaming.write(&mut pass, at + skipped, &results) };
                }
                let last_streamed = pass.input()[len];
                outside = split_head(&mut pass, skipped.min(len), side, outside, op);
                pass.take(len);
                outside = if side == Side::Left && len > 0 { Some(last_streamed) } else { outside };
            }
            plain(pass, side, outside, op);
        });
    }
}

/// Finishes the first `len` elements, fewer than all, and returns what is outside the rest.
fn split_head<T: Copy>(
    pass: &mut Pass<'_, T>,
    len: usize,
    side: Side,
    outside: Option<T>,
    op: &impl Fn(T, T) -> T,
) -> Option<T> {
    if len == 0 {
        return outside;
    }
    let (before, after) = (Some(pass.input()[len - 1]), Some(pass.input()[len]));
    let (head_outside, rest_outside) =
        if side == Side::Left { (outside, before) } else { (after, outside) };
    plain(pass.take(len), side, head_outside, op);
    rest_outside
}

#[inline(always)]
pub fn plain<T: Copy>(pass: Pass<'_, T>, side: Side, outside: Option<T>, op: &impl Fn(T, T) -> T) {
    let last = pass.len() - 1;
    let end = pass.input()[if side == Side::Left { 0 } else { last }];
    let end_result = outside.map_or(end, |neighbour| op(end, neighbour));
    match (pass.sides(), side) {
        (Sides::Apart(input, output), _) => {
            let (own, other, at) = if side == Side::Left { (1, 0, 0) } else { (0, 1, last) };
            for ((slot, value), neighbour) in
                output[own..].iter_mut().zip(&input[own..]).zip(&input[other..])
            {
                slot.write(op(*value, *neighbour));
            }
            output[at].write(end_result);
        }
        (Sides::InPlace(values), Side::Left) => {
            let mut previous = std::mem::replace(&mut values[0], end_result);
            for slot in &mut values[1..] {
                let value = *slot;
                *slot = op(value, previous);
                previous = value;
            }
        }
        (Sides::InPlace(values), Side::Right) => {
            for at in 0..values.len() - 1 {
                values[at] = op(values[at], values[at + 1]);
            }
            values[last] = end_result;
        }
    }
}
