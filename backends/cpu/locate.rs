//! The position of an extreme. Blocks are compared by value alone, which takes one instruction for
//! each vector, and only the winning block is searched.

use super::Level;
use super::extreme::{best_of_each, best_of_few, best_of_many};
use super::level::dispatch;
use super::tuning::{
    LOCATE_BLOCK_BYTES, SKIPPED_VECTORS, STREAMS, STREAMS_FROM_BYTES, has_streams,
};
use super::vector::{Vector, WIDEST, stream_len, unaligned_head};
use crate::Element;
use crate::element::order::{Rank, beats, bound, equals};
use crate::element::{from_scalars, zeroed};
use crate::ops::Function;
use fearless_simd::{Bytes, Simd, SimdBase, SimdMask, u8x64, u16x32, u32x16, u64x8};
use std::ops::Range;

/// Fewer elements than this have a bit each in one word.
const FEW: usize = u64::BITS as usize;

/// Of one or more values.
#[inline(always)]
pub fn locate<T: Element, const LARGEST: bool>(level: Level, values: &[T], last: bool) -> usize {
    let found = match (T::KIND, values.len()) {
        (None, _) => None,
        (_, ..FEW) => among_few::<T, LARGEST>(values, last),
        _ => in_blocks::<T, LARGEST>(level, values, last),
    };
    found.unwrap_or_else(|| one_by_one::<T, LARGEST>(values, last))
}

/// For any element, and for scalars that are all NaN.
fn one_by_one<T: Element, const LARGEST: bool>(values: &[T], last: bool) -> usize {
    let loses = |best: usize, at: usize| {
        Rank::<LARGEST, false, true>.evaluate((values[best], values[at])) >= i32::from(!last)
    };
    (1..values.len()).fold(0, |best, at| if loses(best, at) { at } else { best })
}

/// A loop that stopped at the best value would be mispredicted.
#[inline(always)]
fn among_few<T: Element, const LARGEST: bool>(values: &[T], last: bool) -> Option<usize> {
    let best = best_of_few::<T, LARGEST>(values);
    let bit = |(at, value): (usize, &T)| u64::from(equals(*value, best)) << at;
    let found = values.iter().enumerate().map(bit).fold(0, |found, bit| found | bit);
    (found != 0).then(|| if last { found.ilog2() } else { found.trailing_zeros() } as usize)
}

#[inline(never)]
fn in_blocks<T: Element, const LARGEST: bool>(
    level: Level,
    values: &[T],
    last: bool,
) -> Option<usize> {
    dispatch!(level, simd => {
        let (best, winner) = winning_block::<_, T, LARGEST>(simd, values, last);
        search(simd, &values[winner.clone()], best, last).map(|at| winner.start + at)
    })
}

/// The best value, and the first or last block that has it.
#[inline(always)]
fn winning_block<S: Simd, T: Element, const LARGEST: bool>(
    _: S,
    values: &[T],
    last: bool,
) -> (T, Range<usize>) {
    let (size, none) = (LOCATE_BLOCK_BYTES / size_of::<T>(), bound::<T, LARGEST>());
    // A block of NaNs also has the bound as its best, so the bound is looked for everywhere.
    let (mut best, mut winner) = (none, 0..values.len());
    let mut enter = {
        #[inline(always)]
        |top: T, block: Range<usize>| {
            let is_tied = equals(top, best) && !equals(top, none);
            if beats::<T, LARGEST>(top, best) || (is_tied && last == (block.start > winner.start)) {
                (best, winner) = (top, block);
            }
        }
    };
    let head = if values.len() > size { unaligned_head(values, WIDEST) } else { 0 };
    let (mut at, mut end) = (0, head + size);
    if const { has_streams(size_of::<Vector<u8, S>>()) }
        && size_of_val(values) >= STREAMS_FROM_BYTES
    {
        let len = stream_len::<T>(values.len() - head);
        for done in (0..len).step_by(size) {
            let blocks: [_; STREAMS] = std::array::from_fn(|stream| {
                let start = head + stream * len + done;
                start..start + size.min(len - done)
            });
            let tops = best_of_each::<T, LARGEST>(blocks.clone().map(|block| &values[block]));
            tops.into_iter().zip(blocks).for_each(|(top, block)| enter(top, block));
        }
        enter(best_of_many::<T, LARGEST>(&values[..head]), 0..head);
        (at, end) = (head + STREAMS * len, values.len());
    }
    while at < values.len() {
        let block = at..end.min(values.len());
        enter(best_of_many::<T, LARGEST>(&values[block.clone()]), block);
        (at, end) = (end, end + size);
    }
    (best, winner)
}

/// Compares bytes, since LLVM does not reliably vectorise a search. `wanted` is a scalar, and no NaN.
#[inline(always)]
fn search<S: Simd, T: Element>(simd: S, values: &[T], wanted: T, last: bool) -> Option<usize> {
    let (size, lanes) = (size_of::<T>(), WIDEST / size_of::<T>());
    let Some(last_start) = values.len().checked_sub(lanes) else {
        let is_wanted = |value: &T| equals(*value, wanted);
        return if last {
            values.iter().rposition(is_wanted)
        } else {
            values.iter().position(is_wanted)
        };
    };
    let is_zero = equals(wanted, zeroed());
    let care: T =
        from_scalars(|kind| if kind.is_float() && is_zero { !kind.top_bit() } else { !0 });
    let care = bytes_of(simd, &[care; WIDEST]);
    let pattern = bytes_of(simd, &[wanted; WIDEST]) & care;
    let (group, mut skipped) = (SKIPPED_VECTORS * lanes, 0);
    while values.len() - skipped > group {
        let start = if last { values.len() - skipped - group } else { skipped };
        if group_has(simd, &values[start..][..group], care, pattern) {
            break;
        }
        skipped += group;
    }
    for step in (skipped..values.len()).step_by(lanes) {
        let start = if last { last_start.saturating_sub(step) } else { step.min(last_start) };
        let mut found = (bytes_of(simd, &values[start..]) & care).simd_eq(pattern).to_bitmask();
        for level in 0..size.ilog2() {
            found &= found >> (1 << level);
        }
        // Only the bits of each element's first byte mean anything now.
        found &= u64::MAX / (u64::MAX >> (u64::BITS as usize - size));
        if found != 0 {
            return Some(
                start + if last { found.ilog2() } else { found.trailing_zeros() } as usize / size,
            );
        }
    }
    None
}

/// Whether any element has the pattern in the bits that are cared for.
#[inline(always)]
fn group_has<S: Simd, T: Element>(simd: S, group: &[T], care: u8x64<S>, pattern: u8x64<S>) -> bool {
    macro_rules! in_lanes_of {
        ($vector:ident) => {{
            let pattern: $vector<S> = pattern.bitcast();
            let mut found = (bytes_of(simd, group) & care).bitcast::<$vector<S>>().simd_eq(pattern);
            for at in 1..SKIPPED_VECTORS {
                let bytes = bytes_of(simd, &group[at * WIDEST / size_of::<T>()..]) & care;
                found |= bytes.bitcast::<$vector<S>>().simd_eq(pattern);
            }
            found.any_true()
        }};
    }
    match size_of::<T>() {
        1 => in_lanes_of!(u8x64),
        2 => in_lanes_of!(u16x32),
        4 => in_lanes_of!(u32x16),
        // Half of a 128-bit integer may match where the whole does not, which only ends the skipping.
        _ => in_lanes_of!(u64x8),
    }
}

#[inline(always)]
fn bytes_of<S: Simd, T: Element>(simd: S, values: &[T]) -> u8x64<S> {
    assert!(T::KIND.is_some() && size_of_val(values) >= WIDEST);
    // SAFETY: there are that many bytes, and a scalar has no padding.
    u8x64::from_slice(simd, unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), WIDEST) })
}
