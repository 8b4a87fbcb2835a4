//! Totals of short stretches, which inline into the loops over lines.

use super::kernels::Kernels;
use super::level::dispatch;
use super::tuning::INLINE_FOLD_BYTES;
use super::{Level, Prefix};
use crate::Element;
use crate::ops::Associative;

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
pub fn fold_short<T: Copy>(values: &[T], commutes: bool, op: impl Fn(T, T) -> T) -> T {
    let apply = |total: T, value: &T| op(total, *value);
    match values.as_chunks::<LANES>() {
        ([first, more @ ..], rest) if commutes => {
            let mut lanes = *first;
            for chunk in more {
                lanes = std::array::from_fn(|lane| apply(lanes[lane], &chunk[lane]));
            }
            let halves: [T; 4] = std::array::from_fn(|lane| apply(lanes[lane], &lanes[lane + 4]));
            rest.iter().fold(op(apply(halves[0], &halves[2]), apply(halves[1], &halves[3])), apply)
        }
        _ => values[1..].iter().fold(values[0], apply),
    }
}

/// The pairwise total of one or more lifted values.
pub fn fold_pairwise<V: Copy, T: Copy>(
    level: Level,
    values: &[V],
    lift: impl Fn(V) -> T,
    op: impl Fn(T, T) -> T,
) -> T {
    let (lift, op) = (&lift, &op);
    dispatch!(level, _simd => {
        let (groups, rest) = values.as_chunks::<16>();
        let mut tree = Prefix::new(None);
        for group in groups {
            let eight: [T; 8] = std::array::from_fn(|at| op(lift(group[2 * at]), lift(group[2 * at + 1])));
            let four: [T; 4] = std::array::from_fn(|at| op(eight[2 * at], eight[2 * at + 1]));
            tree.push(op(op(four[0], four[1]), op(four[2], four[3])), op);
        }
        if !rest.is_empty() {
            tree.push(Prefix::join(rest.iter().map(|value| lift(*value)), op), op);
        }
        tree.total(op).expect("there is a value")
    })
}
