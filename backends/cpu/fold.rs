//! Totals of short stretches, which inline into the loops over lines.

use super::kernels::Kernels;
use super::level::dispatch;
use super::staged::Room;
use super::tuning::{BLOCK_BYTES, INLINE_FOLD_BYTES, PAIRWISE_BLOCK, PLAIN_ROW};
use super::{Level, Prefix};
use crate::Element;
use crate::element::choose;
use crate::ops::{Associative, Function};
use std::mem::MaybeUninit;

const LANES: usize = 8;

/// The total of one or more values, in any association.
#[inline(always)]
pub fn fold_line<T: Element>(level: Level, values: &[T], op: &impl Associative<T>) -> T {
    let (kernels, apply) = (op.cpu_kernels(), |a, b| op.apply(a, b));
    if size_of_val(values) >= INLINE_FOLD_BYTES {
        return kernels.reduce_line(level, values, apply);
    }
    kernels.reduce_short(level, values, op.commutes(), apply)
}

#[inline(always)]
pub fn fold_short<T: Copy>(
    values: &[T],
    commutes: bool,
    lift: impl Fn(T) -> T,
    op: impl Fn(T, T) -> T,
) -> T {
    let apply = |total: T, value: &T| op(total, lift(*value));
    match values.as_chunks::<LANES>() {
        ([first, more @ ..], rest) if commutes => {
            let mut lanes: [T; LANES] = std::array::from_fn(|lane| lift(first[lane]));
            for chunk in more {
                lanes = std::array::from_fn(|lane| apply(lanes[lane], &chunk[lane]));
            }
            let halves: [T; 4] = std::array::from_fn(|lane| op(lanes[lane], lanes[lane + 4]));
            rest.iter().fold(op(op(halves[0], halves[2]), op(halves[1], halves[3])), apply)
        }
        _ => values[1..].iter().fold(lift(values[0]), apply),
    }
}

/// The total of one or more flagged values. `shortcut` is given each block's values, with `fill` for
/// those that are not selected. Where it has no answer, the block is lifted and joined in turn.
#[inline(always)]
pub fn fold_flagged<T: Element, A: Element>(
    level: Level,
    pairs: &[(T, bool)],
    (lift, op): (&impl Function<((T, bool),), Output = A>, &impl Associative<A>),
    fill: T,
    shortcut: impl Fn(&[T]) -> Option<A>,
) -> A {
    let in_turn = |pairs: &[(T, bool)]| {
        let totals = pairs.iter().map(|pair| lift.evaluate((*pair,)));
        totals.reduce(|a, b| op.apply(a, b)).expect("there is a value")
    };
    if pairs.len() <= PLAIN_ROW {
        return in_turn(pairs);
    }
    let mut room = Room::<BLOCK_BYTES>::EMPTY;
    let totals = pairs.chunks(BLOCK_BYTES / size_of::<T>()).map(|block| {
        let slots = &mut room.slots::<T>()[..block.len()];
        dispatch!(level, _simd => for (slot, (value, keep)) in slots.iter_mut().zip(block) {
            slot.write(choose(*keep, *value, fill));
        });
        // SAFETY: each of these has been written.
        let filled = unsafe { room.slots()[..block.len()].assume_init_ref() };
        shortcut(filled).unwrap_or_else(|| in_turn(block))
    });
    totals.reduce(|a, b| op.apply(a, b)).expect("there is a value")
}

/// The pairwise total of one or more lifted values.
#[inline(always)]
pub fn fold_pairwise<V: Copy, T: Copy>(
    level: Level,
    values: &[V],
    lift: impl Fn(V) -> T + Copy,
    op: impl Fn(T, T) -> T + Copy,
) -> T {
    match *values {
        [a] => lift(a),
        [a, b] => op(lift(a), lift(b)),
        [a, b, c] => op(op(lift(a), lift(b)), lift(c)),
        [a, b, c, d] => op(op(lift(a), lift(b)), op(lift(c), lift(d))),
        _ => fold_blocks(level, values, lift, op),
    }
}

#[inline(never)]
fn fold_blocks<V: Copy, T: Copy>(
    level: Level,
    values: &[V],
    lift: impl Fn(V) -> T + Copy,
    op: impl Fn(T, T) -> T + Copy,
) -> T {
    let total = |block: &[V]| {
        dispatch!(level, _simd => {
            let mut room = [[MaybeUninit::<T>::uninit(); PAIRWISE_BLOCK / 2]; 2];
            let [mut full, mut free] = room.each_mut();
            let mut len = join_neighbours(block, lift, op, full);
            loop {
                // SAFETY: the last step wrote that many.
                let totals = unsafe { full[..len].assume_init_ref() };
                if let [total] = *totals {
                    break total;
                }
                len = join_neighbours(totals, |total| total, op, free);
                (full, free) = (free, full);
            }
        })
    };
    Prefix::join(values.chunks(PAIRWISE_BLOCK).map(total), op)
}

/// Writes the total of each pair, then any last value alone, and returns their number.
#[inline(always)]
fn join_neighbours<V: Copy, T>(
    values: &[V],
    lift: impl Fn(V) -> T,
    op: impl Fn(T, T) -> T,
    room: &mut [MaybeUninit<T>; PAIRWISE_BLOCK / 2],
) -> usize {
    let (pairs, last) = values.as_chunks::<2>();
    for (slot, [left, right]) in room[..pairs.len()].iter_mut().zip(pairs) {
        slot.write(op(lift(*left), lift(*right)));
    }
    if let [last] = last {
        room[pairs.len()].write(lift(*last));
    }
    pairs.len() + last.len()
}
