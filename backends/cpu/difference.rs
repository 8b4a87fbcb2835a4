//! Adjacent difference with any operator. The loops are plain, and LLVM vectorises them.

use super::chained::Chunks;
use super::level::dispatch;
use super::pass::Sides;
use super::tuning::{BYTES_PER_THREAD, CHUNK_BYTES};
use super::{Level, Pass, team};
use crate::call::Side;

/// Below this, aligning the output costs more than it saves.
const ALIGNED_FROM_BYTES: usize = 1024;

#[inline]
pub fn difference<T: Copy + Send + Sync>(
    level: Level,
    pass: Pass<'_, T>,
    side: Side,
    op: impl Fn(T, T) -> T + Sync,
) {
    let threads = team::size_for(size_of_val(pass.input()), BYTES_PER_THREAD);
    if threads == 1 {
        chunk(level, pass, side, None, &op)
    } else {
        in_chunks(level, pass, side, &op, threads)
    }
}

fn in_chunks<T: Copy + Send + Sync>(
    level: Level,
    pass: Pass<'_, T>,
    side: Side,
    op: &(impl Fn(T, T) -> T + Sync),
    threads: usize,
) {
    let chunks = Chunks::even(pass.len(), CHUNK_BYTES / size_of::<T>());
    let outside = |input: &[T], index: usize| {
        let range = chunks.range(index);
        input.get(if side == Side::Left { range.start.wrapping_sub(1) } else { range.end }).copied()
    };
    // In place, a chunk's neighbour may be overwritten before the chunk runs.
    let saved: Vec<Option<T>> = if pass.is_in_place() {
        (0..chunks.count()).map(|index| outside(pass.input(), index)).collect()
    } else {
        Vec::new()
    };
    team::for_each(threads, chunks.count(), |index| {
        let outside = saved.get(index).copied().unwrap_or_else(|| outside(pass.input(), index));
        // SAFETY: each index comes once. Other chunks read this one's input only if it is not the output.
        chunk(level, unsafe { pass.part(chunks.range(index)) }, side, outside, op);
    });
}

/// `outside` is the neighbour beyond the chunk, if the array has one.
#[inline]
fn chunk<T: Copy>(
    level: Level,
    mut pass: Pass<'_, T>,
    side: Side,
    outside: Option<T>,
    op: &impl Fn(T, T) -> T,
) {
    // On the left side, the vectorised loop starts at the second element.
    let skipped = usize::from(side == Side::Left);
    let head = pass.len_to_alignment(skipped, 64);
    if size_of_val(pass.input()) < ALIGNED_FROM_BYTES || head == 0 || head >= pass.len() {
        return run(level, pass, side, outside, op);
    }
    let (before, after) = (Some(pass.input()[head - 1]), Some(pass.input()[head]));
    let (head_outside, rest_outside) =
        if side == Side::Left { (outside, before) } else { (after, outside) };
    run(level, pass.take(head), side, head_outside, op);
    run(level, pass, side, rest_outside, op);
}

fn run<T: Copy>(
    level: Level,
    pass: Pass<'_, T>,
    side: Side,
    outside: Option<T>,
    op: &impl Fn(T, T) -> T,
) {
    let last = pass.len() - 1;
    let end = pass.input()[if side == Side::Left { 0 } else { last }];
    let end_result = outside.map_or(end, |neighbour| op(end, neighbour));
    dispatch!(level, _simd => match (pass.sides(), side) {
        (Sides::Apart(input, output), _) => {
            let (own, other, at) = if side == Side::Left { (1, 0, 0) } else { (0, 1, last) };
            for ((slot, value), neighbour) in output[own..].iter_mut().zip(&input[own..]).zip(&input[other..]) {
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
    })
}
