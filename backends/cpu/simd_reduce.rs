//! Reduce on one thread, in the order of docs/float-order.md.

use super::monoid::Monoid;
use super::prefix::Prefix;
use super::streaming::prefetch;
use super::tuning::{
    INLINE_FOLD_BYTES, STREAMS, STREAMS_FROM_BYTES, has_streams, reduction_prefetch_bytes,
};
use super::vector::{
    Mask, Shuffle, Source, Vector, WIDEST, lane_of, load_rest, middle_halves, stream_len,
    unaligned_head, unroll,
};
use crate::call::PAGE_BYTES;
use fearless_simd::{Select, Simd, SimdBase, SimdMask};
use std::mem::MaybeUninit;

/// The vectors of a page that are folded at a time, in registers.
const PAGE_ROWS: usize = 16;
/// The narrowest vectors in a page.
const PAGE_VECTORS: usize = PAGE_BYTES / 16;

#[inline(always)]
pub fn reduce<S: Simd, M: Monoid>(
    simd: S,
    monoid: M,
    input: &[M::Lane],
    prefetches: bool,
) -> M::Lane {
    let page_len = PAGE_BYTES / size_of::<M::Lane>();
    if M::ANY_ORDER {
        return reduce_in_sequence(simd, monoid, input, prefetches);
    }
    let mut pages = input.chunks_exact(page_len);
    let mut tree = Prefix::new(None);
    for page in &mut pages {
        let folded = fold_page(simd, monoid, page, prefetches);
        tree.push(lane_of(fold_lanes::<S, M>(simd, folded), 0), M::combine);
    }
    if !pages.remainder().is_empty() {
        let last = fold_short_page(simd, monoid, pages.remainder());
        return tree.total_with(lane_of(fold_lanes::<S, M>(simd, last), 0), M::combine);
    }
    tree.total(M::combine).unwrap_or(M::IDENTITY)
}

/// In no particular association, for integers and for lines. It reads as prefetchers expect.
#[inline(always)]
pub fn reduce_in_sequence<S: Simd, M: Monoid>(
    simd: S,
    monoid: M,
    input: &[M::Lane],
    prefetches: bool,
) -> M::Lane {
    let lanes = Vector::<M::Lane, S>::LEN;
    let mut totals = [Vector::<M::Lane, S>::splat(simd, M::IDENTITY); STREAMS];
    let mut input = input;
    // A line's association must not depend on its address.
    if M::ANY_ORDER && input.len() >= lanes {
        let head = unaligned_head(input, size_of_val(&totals[0]));
        let first = load(simd, monoid, &input[..lanes]);
        totals[0] =
            Mask::<M::Lane, S>::from_bitmask(simd, (1 << head) - 1).select(first, totals[0]);
        input = &input[head..];
    }
    if const { has_streams(size_of::<Vector<M::Lane, S>>()) }
        && size_of_val(input) >= STREAMS_FROM_BYTES
    {
        let len = stream_len::<M::Lane>(input.len());
        let streams: [_; STREAMS] = std::array::from_fn(|at| &input[at * len..][..len]);
        for at in 0..len / lanes {
            for (total, stream) in totals.iter_mut().zip(streams) {
                let values = &stream[at * lanes..][..lanes];
                *total = M::combine_vectors::<S>(*total, load(simd, monoid, values));
            }
        }
        input = &input[STREAMS * len..];
    }
    let mut groups = input.chunks_exact(totals.len() * lanes);
    let ahead = reduction_prefetch_bytes(size_of_val(&totals[0]), true);
    for group in &mut groups {
        if prefetches && ahead > 0 {
            prefetch(group, ahead);
        }
        for (total, values) in totals.iter_mut().zip(group.chunks_exact(lanes)) {
            *total = M::combine_vectors::<S>(*total, load(simd, monoid, values));
        }
    }
    let (mut total, mut vectors) =
        (fold_vectors::<S, M>(&mut totals), groups.remainder().chunks_exact(lanes));
    for values in &mut vectors {
        total = M::combine_vectors::<S>(total, load(simd, monoid, values));
    }
    let rest = vectors.remainder().len();
    let Some(last) = input.len().checked_sub(lanes) else {
        return input.iter().fold(fold_lanes::<S, M>(simd, total)[0], |total, value| {
            M::combine(total, monoid.encode(*value))
        });
    };
    // The last vector overlaps those before it.
    let last = load(simd, monoid, &input[last..]);
    let is_done = Mask::<M::Lane, S>::from_bitmask(simd, u64::MAX >> (64 - lanes + rest));
    fold_lanes::<S, M>(simd, is_done.select(total, M::combine_vectors::<S>(total, last)))[0]
}

/// The total of the first `len` values, in any association, if they are few and others follow. It reads
/// whole groups and masks the last, since a loop over the rest would be mispredicted in each line.
#[inline(always)]
pub fn reduce_first<S: Simd, M: Monoid>(
    simd: S,
    monoid: M,
    input: &[M::Lane],
    len: usize,
) -> Option<M::Lane> {
    let (lanes, group) = (Vector::<M::Lane, S>::LEN, WIDEST / size_of::<M::Lane>());
    let last =
        len.checked_sub(1).filter(|last| *last < INLINE_FOLD_BYTES / size_of::<M::Lane>())?;
    let (whole, partial) =
        input.get(..last / group * group + group)?.split_at(last / group * group);
    let (kept, none) = (u64::MAX >> (63 - last % group), SimdBase::splat(simd, M::IDENTITY));
    let mut totals = [none; WIDEST / 16];
    let totals = &mut totals[..group / lanes];
    for (at, total) in totals.iter_mut().enumerate() {
        let values = load(simd, monoid, &partial[at * lanes..][..lanes]);
        *total = Mask::<M::Lane, S>::from_bitmask(simd, kept >> (at * lanes)).select(values, none);
    }
    for values in whole.chunks_exact(group) {
        for (total, values) in totals.iter_mut().zip(values.chunks_exact(lanes)) {
            *total = M::combine_vectors::<S>(*total, load(simd, monoid, values));
        }
    }
    Some(fold_lanes::<S, M>(simd, fold_vectors::<S, M>(totals))[0])
}

/// Folds a page in half until one vector is left.
///
/// Rotating a page changes no pair that is joined, so it starts at its first aligned vector, and the
/// last vector wraps round.
#[inline(always)]
fn fold_page<S: Simd, M: Monoid>(
    simd: S,
    monoid: M,
    page: &[M::Lane],
    prefetches: bool,
) -> Vector<M::Lane, S> {
    let lanes = Vector::<M::Lane, S>::LEN;
    let page = &page[..PAGE_BYTES / size_of::<M::Lane>()];
    let columns = page.len() / lanes / PAGE_ROWS;
    let vector_bytes = size_of::<Vector<M::Lane, S>>();
    let ahead = reduction_prefetch_bytes(vector_bytes, false);
    let head = unaligned_head(page, vector_bytes) % lanes;
    let body = &page[head..][..page.len() - lanes];
    let mut ends = [M::IDENTITY; WIDEST / 2];
    ends[..lanes].copy_from_slice(&page[page.len() - lanes..]);
    ends[lanes..2 * lanes].copy_from_slice(&page[..lanes]);
    let mut totals = [Vector::<M::Lane, S>::splat(simd, M::IDENTITY); PAGE_VECTORS / PAGE_ROWS];
    let mut fold_column = {
        #[inline(always)]
        |column: usize, last: &[M::Lane]| {
            if prefetches {
                prefetch(&page[column * PAGE_ROWS * lanes..][..PAGE_ROWS * lanes], ahead);
            }
            let mut rows = [load(simd, monoid, &last[..lanes]); PAGE_ROWS];
            unroll!(ROW in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14] below PAGE_ROWS - 1 => {
                let values = &body[(ROW * columns + column) * lanes..][..lanes];
                rows[ROW] = load(simd, monoid, values);
            });
            totals[column] = fold_vectors::<S, M>(&mut rows);
        }
    };
    for column in 0..columns - 1 {
        fold_column(column, &body[((PAGE_ROWS - 1) * columns + column) * lanes..]);
    }
    fold_column(columns - 1, &ends[head..]);
    fold_vectors::<S, M>(&mut totals[..columns])
}

/// The same for less than a page, where foldings that would only add padding are skipped.
#[inline(always)]
fn fold_short_page<S: Simd, M: Monoid>(
    simd: S,
    monoid: M,
    input: &[M::Lane],
) -> Vector<M::Lane, S> {
    let lanes = Vector::<M::Lane, S>::LEN;
    let join = M::combine_vectors::<S>;
    let tail = monoid.encode_vector::<S>(load_rest(simd, input, monoid.decode(M::IDENTITY)));
    let Some(level) = (input.len() / lanes).checked_ilog2() else { return tail };
    let (lower, upper) = input.split_at(lanes << level);
    let mut room = [MaybeUninit::<Vector<M::Lane, S>>::uninit(); PAGE_VECTORS / 2];
    let (pairs, singles) = room[..1 << level].split_at_mut(upper.len() / lanes);
    let (paired, single) = lower.split_at(pairs.len() * lanes);
    for ((low, high), slot) in paired.chunks_exact(lanes).zip(upper.chunks_exact(lanes)).zip(pairs)
    {
        slot.write(join(load(simd, monoid, low), load(simd, monoid, high)));
    }
    let mut high = tail;
    for (low, slot) in single.chunks_exact(lanes).zip(singles) {
        slot.write(join(load(simd, monoid, low), high));
        high = SimdBase::splat(simd, M::IDENTITY);
    }
    // SAFETY: there was a slot for each vector of the lower half.
    let mut totals = unsafe { room[..1 << level].assume_init_mut() };
    while totals.len() > 4 {
        let quarter = totals.len() / 4;
        let (first, rest) = totals.split_at_mut(quarter);
        let (second, rest) = rest.split_at(quarter);
        let (third, fourth) = rest.split_at(quarter);
        for (((a, b), c), d) in first.iter_mut().zip(second).zip(third).zip(fourth) {
            *a = join(join(*a, *c), join(*b, *d));
        }
        totals = first;
    }
    match *totals {
        [a, b, c, d] => join(join(a, c), join(b, d)),
        [a, b] => join(a, b),
        _ => totals[0],
    }
}

#[inline(always)]
fn load<S: Simd, M: Monoid>(simd: S, monoid: M, values: &[M::Lane]) -> Vector<M::Lane, S> {
    monoid.encode_vector::<S>(SimdBase::from_slice(simd, values))
}

/// Needs a power-of-two count, up to `PAGE_ROWS`.
#[inline(always)]
fn fold_vectors<S: Simd, M: Monoid>(vectors: &mut [Vector<M::Lane, S>]) -> Vector<M::Lane, S> {
    unroll!(HALF in [8 4 2 1] below PAGE_ROWS => {
        if HALF < vectors.len() {
            for low in 0..HALF {
                vectors[low] = M::combine_vectors::<S>(vectors[low], vectors[low + HALF]);
            }
        }
    });
    vectors[0]
}

/// Leaves the total in lane 0.
#[inline(always)]
fn fold_lanes<S: Simd, M: Monoid>(simd: S, mut vector: Vector<M::Lane, S>) -> Vector<M::Lane, S> {
    unroll!(HALF in [32 16 8 4 2 1] below Vector::<M::Lane, S>::LEN => {
        let upper = const { &Shuffle::new::<S, Vector<M::Lane, S>>(Source::Swapped(HALF)) };
        let swaps_halves = const { HALF * size_of::<M::Lane>() == 16 && size_of::<Vector<M::Lane, S>>() == 32 };
        let upper = if swaps_halves { middle_halves(simd, vector, vector) } else { upper.apply(simd, vector) };
        vector = M::combine_vectors::<S>(vector, upper);
    });
    vector
}
