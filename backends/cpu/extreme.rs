//! The best of some scalars by the processor's own comparison, in loops that LLVM vectorises. NaN
//! never wins, and either zero may. An element may count twice, so no loop needs a scalar tail.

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
    for level in (0..LANES.ilog2()).rev() {
        for lane in 0..1 << level {
            lanes[lane] = better::<T, LARGEST>(lanes[lane], lanes[lane + (1 << level)]);
        }
    }
    lanes[0]
}
