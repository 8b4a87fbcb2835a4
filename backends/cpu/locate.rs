//! The position of an extreme. Blocks are compared by value alone, which takes one instruction for
//! each vector, and only the winning block is searched.

use super::Level;
use super::level::dispatch;
use super::tuning::{LOCATE_BLOCK_BYTES, SHORT};
use crate::Element;
use crate::element::Kind;
use crate::element::order::{Rank, beats, bound, equals};
use crate::ops::Function;

/// Of one or more values.
#[inline(always)]
pub fn locate<T: Element, const LARGEST: bool>(level: Level, values: &[T], last: bool) -> usize {
    let found = match size_of::<T>() {
        _ if T::KIND.is_none() => None,
        _ if values.len() < SHORT => {
            let best = values
                .iter()
                .fold(bound::<T, LARGEST>(), |best, value| better::<T, LARGEST>(best, *value));
            position(values, best, last)
        }
        ..=4 => in_blocks::<T, LARGEST, 32>(level, values, last),
        _ => in_blocks::<T, LARGEST, 16>(level, values, last),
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

#[inline(always)]
fn better<T: Element, const LARGEST: bool>(best: T, value: T) -> T {
    if beats::<T, LARGEST>(value, best) { value } else { best }
}

#[inline(always)]
fn position<T: Element>(values: &[T], wanted: T, last: bool) -> Option<usize> {
    let is_wanted = |value: &T| equals(*value, wanted);
    if last { values.iter().rposition(is_wanted) } else { values.iter().position(is_wanted) }
}

#[inline(never)]
fn in_blocks<T: Element, const LARGEST: bool, const LANES: usize>(
    level: Level,
    values: &[T],
    last: bool,
) -> Option<usize> {
    dispatch!(level, _simd => {
        let (size, none) = (LOCATE_BLOCK_BYTES / size_of::<T>(), bound::<T, LARGEST>());
        // A block of NaNs also has the bound as its best, so the bound is looked for everywhere.
        let (mut best, mut start, mut winner) = (none, 0, values);
        for (index, block) in values.chunks(size).enumerate() {
            let top = best_of::<T, LARGEST, LANES>(block);
            if beats::<T, LARGEST>(top, best) || (last && equals(top, best) && !equals(top, none)) {
                (best, start, winner) = (top, index * size, block);
            }
        }
        search::<T, LANES>(winner, best, last).map(|at| start + at)
    })
}

#[inline(always)]
fn best_of<T: Element, const LARGEST: bool, const LANES: usize>(block: &[T]) -> T {
    // LLVM vectorises an integer's fold by itself, but may not regroup a float's.
    if !T::KIND.is_some_and(Kind::is_float) {
        return block
            .iter()
            .fold(bound::<T, LARGEST>(), |best, value| better::<T, LARGEST>(best, *value));
    }
    let mut lanes = [bound::<T, LARGEST>(); LANES];
    let (groups, rest) = block.as_chunks::<LANES>();
    for group in groups {
        for (best, value) in lanes.iter_mut().zip(group) {
            *best = better::<T, LARGEST>(*best, *value);
        }
    }
    for level in (0..LANES.ilog2()).rev() {
        for lane in 0..1 << level {
            lanes[lane] = better::<T, LARGEST>(lanes[lane], lanes[lane + (1 << level)]);
        }
    }
    rest.iter().fold(lanes[0], |best, value| better::<T, LARGEST>(best, *value))
}

/// Passes over whole groups that lack the value.
#[inline(always)]
fn search<T: Element, const LANES: usize>(values: &[T], wanted: T, last: bool) -> Option<usize> {
    let (groups, rest) = values.as_chunks::<LANES>();
    let in_rest = || position(rest, wanted, last).map(|at| groups.len() * LANES + at);
    if last && let Some(at) = in_rest() {
        return Some(at);
    }
    for step in 0..groups.len() {
        let index = if last { groups.len() - 1 - step } else { step };
        if groups[index].iter().fold(false, |any, value| any | equals(*value, wanted)) {
            return position(&groups[index], wanted, last).map(|at| index * LANES + at);
        }
    }
    in_rest()
}
