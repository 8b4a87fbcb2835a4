//! The best of some scalars by the processor's own comparison, in loops that LLVM vectorises. NaN
//! never wins, and either zero may. An element may count twice, so no loop needs a scalar tail.

use super::tuning::STREAMS;
use crate::Element;
use crate::element::Kind;
use crate::element::order::{beats, bound};

/// Of fewer elements than a few vectors hold. It is the bound if all are NaN, as is `best_of_many`.
#[inline(always)]
pub fn best_of_few<T: Element, const LARGEST: bool>(values: &[T]) -> T {
    match values.len() {
        ..4 => in_turn::<T, LARGEST>(values),
        4..8 => abreast::<T, LARGEST, 4>(values),
        16.. if size_of::<T>() <= 2 => abreast::<T, LARGEST, 16>(values),
        _ => abreast::<T, LARGEST, 8>(values),
    }
}

#[inline(always)]
pub fn best_of_many<T: Element, const LARGEST: bool>(values: &[T]) -> T {
    // LLVM vectorises an integer's fold by itself, but may not regroup a float's.
    match (T::KIND.is_some_and(Kind::is_float), values.len()) {
        (true, 32..) if size_of::<T>() <= 4 => abreast::<T, LARGEST, 32>(values),
        (true, 16..) if size_of::<T>() > 4 => abreast::<T, LARGEST, 16>(values),
        _ => in_turn::<T, LARGEST>(values),
    }
}

/// Of slices of one length, in whole vectors, which it reads side by side.
#[inline(always)]
pub fn best_of_each<T: Element, const LARGEST: bool>(streams: [&[T]; STREAMS]) -> [T; STREAMS] {
    match T::KIND.is_some_and(Kind::is_float) {
        false => side_by_side::<T, LARGEST, 1>(streams),
        true if size_of::<T>() <= 4 => side_by_side::<T, LARGEST, 16>(streams),
        true => side_by_side::<T, LARGEST, 8>(streams),
    }
}

#[inline(always)]
fn side_by_side<T: Element, const LARGEST: bool, const LANES: usize>(
    streams: [&[T]; STREAMS],
) -> [T; STREAMS] {
    let len = streams[0].len() / LANES;
    let [a, b, c, d] = streams.map(|stream| &stream.as_chunks::<LANES>().0[..len]);
    let mut best = [[bound::<T, LARGEST>(); LANES]; STREAMS];
    for at in 0..len {
        for (best, group) in best.iter_mut().zip([&a[at], &b[at], &c[at], &d[at]]) {
            for (best, value) in best.iter_mut().zip(group) {
                *best = better::<T, LARGEST>(*best, *value);
            }
        }
    }
    let [a, b, c, d] = &mut best;
    [
        across::<T, LARGEST>(a),
        across::<T, LARGEST>(b),
        across::<T, LARGEST>(c),
        across::<T, LARGEST>(d),
    ]
}

#[inline(always)]
fn better<T: Element, const LARGEST: bool>(best: T, value: T) -> T {
    if beats::<T, LARGEST>(value, best) { value } else { best }
}

#[inline(always)]
fn in_turn<T: Element, const LARGEST: bool>(values: &[T]) -> T {
    values.iter().copied().fold(bound::<T, LARGEST>(), better::<T, LARGEST>)
}

#[inline(always)]
fn abreast<T: Element, const LARGEST: bool, const LANES: usize>(values: &[T]) -> T {
    let mut lanes = [bound::<T, LARGEST>(); LANES];
    let tail: &[T; LANES] = values.last_chunk().expect("there is one for each lane");
    for (best, value) in lanes.iter_mut().zip(tail) {
        *best = better::<T, LARGEST>(*best, *value);
    }
    for group in values[..values.len() - 1].as_chunks::<LANES>().0 {
        for (best, value) in lanes.iter_mut().zip(group) {
            *best = better::<T, LARGEST>(*best, *value);
        }
    }
    across::<T, LARGEST>(&mut lanes)
}

/// Of a power-of-two number.
#[inline(always)]
fn across<T: Element, const LARGEST: bool>(lanes: &mut [T]) -> T {
    for level in (0..lanes.len().ilog2()).rev() {
        for lane in 0..1 << level {
            lanes[lane] = better::<T, LARGEST>(lanes[lane], lanes[lane + (1 << level)]);
        }
    }
    lanes[0]
}
