//! Scan and reduce with a built-in operator: decides on threads, and runs the SIMD kernels.

use super::chained::{self, ChunkScan, Chunks, Schedule};
use super::level::dispatch;
use super::monoid::Monoid;
use super::simd_scan::{self, Mode};
use super::staged::Flow;
use super::tuning::{
    BYTES_PER_THREAD, CHUNK_BYTES, CLOSURE_CHUNK, FETCH_FROM_BYTES, PREFETCH_BYTES,
    READ_BYTES_PER_THREAD, SHORT, STREAMS, cached_bytes, has_streams, is_large,
    reduction_prefetches,
};
use super::vector::WIDEST;
use super::{Level, Pass, Prefix, simd_reduce, streaming, team, tiny, unoptimised};
use crate::call::{PAGE_BYTES, Start};
use std::ops::Range;

#[inline]
pub fn reduce<M: Monoid>(level: Level, monoid: M, input: &[M::Lane]) -> M::Lane {
    let threads = team::threads_for(size_of_val(input), READ_BYTES_PER_THREAD, false);
    monoid.decode(if M::ANY_ORDER && input.len() < SHORT {
        input.iter().fold(M::IDENTITY, |total, value| M::combine(total, monoid.encode(*value)))
    } else if !M::ANY_ORDER && input.len() <= tiny::MOST {
        tiny::reduce::<M>(input)
    } else if threads.count == 1 && !is_large(size_of_val(input)) {
        reduce_chunk(level, monoid, input, prefetches::<M>(level, input))
    } else {
        reduce_in_chunks(level, monoid, input, threads)
    })
}

#[inline(always)]
fn prefetches<M: Monoid>(level: Level, input: &[M::Lane]) -> bool {
    reduction_prefetches(level.vector_bytes(), M::ANY_ORDER, size_of_val(input))
}

#[inline(never)]
fn reduce_chunk<M: Monoid>(
    level: Level,
    monoid: M,
    input: &[M::Lane],
    prefetches: bool,
) -> M::Lane {
    dispatch!(level, simd => simd_reduce::reduce(simd, monoid, input, prefetches))
}

/// On one thread, and in any association.
#[inline(never)]
pub fn reduce_line<M: Monoid>(level: Level, monoid: M, input: &[M::Lane]) -> M::Lane {
    monoid.decode(match const { M::ANY_ORDER } {
        true => reduce_chunk(level, monoid, input, false),
        false => {
            dispatch!(level, simd => simd_reduce::reduce_in_sequence(simd, monoid, input, false))
        }
    })
}

#[inline(never)]
fn reduce_in_chunks<M: Monoid>(
    level: Level,
    monoid: M,
    input: &[M::Lane],
    threads: team::Threads,
) -> M::Lane {
    let (bytes, chunks) = (size_of_val(input), Chunks::of::<M::Lane>(input.len()));
    let fetches = bytes >= FETCH_FROM_BYTES && has_streams(level.vector_bytes());
    let total = |range: Range<usize>| match const { !M::ANY_ORDER } && fetches {
        true => {
            let totals = input[range].chunks(chunks.size);
            Prefix::join(totals.map(|chunk| reduce_fetched(level, monoid, chunk)), M::combine)
        }
        false => reduce_chunk(level, monoid, &input[range], prefetches::<M>(level, input)),
    };
    chunks.total(threads, total, M::combine)
}

/// Takes a page from each quarter of a whole chunk at a time, and joins them in their own order.
#[inline(always)]
fn reduce_fetched<M: Monoid>(level: Level, monoid: M, chunk: &[M::Lane]) -> M::Lane {
    const PAGES: usize = CHUNK_BYTES / PAGE_BYTES;
    if size_of_val(chunk) < CHUNK_BYTES {
        return reduce_chunk(level, monoid, chunk, false);
    }
    let page_len = PAGE_BYTES / size_of::<M::Lane>();
    let page = |index: usize| &chunk[index * page_len..][..page_len];
    let mut totals = [M::IDENTITY; PAGES];
    for first in 0..PAGES / STREAMS {
        let indices: [usize; STREAMS] = std::array::from_fn(|at| first + at * PAGES / STREAMS);
        streaming::fetch(indices.map(page));
        for index in indices {
            totals[index] = reduce_chunk(level, monoid, page(index), false);
        }
    }
    Prefix::join(totals.into_iter(), M::combine)
}

/// Joins elements as they are made, in any order, which spares them a stage.
#[inline]
pub fn reduce_lazy<M: Monoid>(
    level: Level,
    monoid: M,
    len: usize,
    element: impl Fn(usize) -> M::Lane + Copy + Sync,
) -> M::Lane {
    let total = |range: Range<usize>| {
        dispatch!(level, _simd => {
            let mut total = M::IDENTITY;
            for at in range {
                total = M::combine(total, monoid.encode(element(at)));
            }
            total
        })
    };
    let threads = team::threads_for(len, CLOSURE_CHUNK, true);
    monoid.decode(Chunks::of::<M::Lane>(len).total(threads, total, M::combine))
}

/// Returns the total, with init, as does `scan_staged`.
#[inline(always)]
pub fn scan<M: Monoid>(
    level: Level,
    monoid: M,
    mut pass: Pass<'_, M::Lane>,
    start: Start<M::Lane>,
) -> M::Lane {
    if M::ANY_ORDER && pass.len() < SHORT {
        return scan_in_turn(monoid, pass, start);
    }
    let mut carry = first_carry(monoid, start);
    if !M::ANY_ORDER && pass.len() <= tiny::MOST {
        return tiny::scan::<M>(pass.rebuilt(), carry, start.is_exclusive());
    }
    let (exclusive, streams) = (start.is_exclusive(), streaming::is_worthwhile(&pass));
    // Only an aligned output can bypass the cache, and the float order fixes where its rows start.
    if M::ANY_ORDER && streams {
        carry = scan_head(monoid, pass.take(pass.len_to_alignment(0, WIDEST)), start);
    }
    let (len, bytes) = (pass.len(), size_of_val(pass.input()));
    let kernel = Kernel { level, monoid, carry, exclusive, streams };
    let threads = team::threads_for(bytes, BYTES_PER_THREAD, false);
    let total = if threads.count == 1 {
        kernel.scan(pass.rebuilt(), None, if is_large(bytes) { PREFETCH_BYTES } else { 0 })
    } else {
        let fits = bytes <= cached_bytes(level, threads.count);
        let schedule = if fits { Schedule::TotalsFirst } else { Schedule::Overlapped };
        chained::scan(&kernel, &pass.rebuilt(), Chunks::of::<M::Lane>(len), threads, schedule)
    };
    with_init(monoid, carry, total)
}

/// Returns the carry into the rest.
#[inline(never)]
fn scan_head<M: Monoid>(monoid: M, head: Pass<'_, M::Lane>, start: Start<M::Lane>) -> M::Lane {
    monoid.encode(scan_in_turn(monoid, head, start))
}

/// The plain loop. Its total stays a key, so that only `combine` waits for it.
#[inline(always)]
pub fn scan_in_turn<M: Monoid>(
    monoid: M,
    pass: Pass<'_, M::Lane>,
    start: Start<M::Lane>,
) -> M::Lane {
    let step = |total: M::Lane, value: M::Lane| M::combine(total, monoid.encode(value));
    let total = pass
        .scan(first_carry(monoid, start), start.is_exclusive(), step, |total| monoid.decode(total));
    monoid.decode(total)
}

pub fn scan_staged<M: Monoid>(
    level: Level,
    monoid: M,
    flow: Flow<'_, M::Lane>,
    start: Start<M::Lane>,
) -> M::Lane {
    let carry = first_carry(monoid, start);
    let (exclusive, streams) = (start.is_exclusive(), flow.streams());
    let total = chained::scan_staged(&Kernel { level, monoid, carry, exclusive, streams }, flow);
    with_init(monoid, carry, total)
}

#[inline(always)]
fn first_carry<M: Monoid>(monoid: M, start: Start<M::Lane>) -> M::Lane {
    start.init().map_or(M::IDENTITY, |init| monoid.encode(init))
}

#[inline(always)]
fn with_init<M: Monoid>(monoid: M, init: M::Lane, returned: M::Lane) -> M::Lane {
    monoid.decode(if M::ANY_ORDER { returned } else { M::combine(init, returned) })
}

/// Carries and totals are keys.
struct Kernel<M: Monoid> {
    level: Level,
    monoid: M,
    carry: M::Lane,
    exclusive: bool,
    streams: bool,
}

impl<M: Monoid> ChunkScan<M::Lane> for Kernel<M> {
    const RETURNS_CARRY: bool = M::ANY_ORDER;

    fn start(&self) -> Option<M::Lane> {
        // The first chunk's carry includes it.
        (!M::ANY_ORDER).then_some(self.carry)
    }

    fn combine(&self, left: M::Lane, right: M::Lane) -> M::Lane {
        M::combine(left, right)
    }

    #[inline(never)]
    fn total(&self, chunk: &[M::Lane]) -> M::Lane {
        let monoid = self.monoid;
        if const { M::ANY_ORDER } {
            reduce_chunk(self.level, monoid, chunk, false)
        } else {
            dispatch!(self.level, simd => simd_scan::total(simd, monoid, chunk))
        }
    }

    #[inline(always)]
    fn scan(&self, chunk: Pass<'_, M::Lane>, carry: Option<M::Lane>, ahead: usize) -> M::Lane {
        let mode = Mode { exclusive: self.exclusive, streams: self.streams, ahead };
        scan_chunk(self.level, self.monoid, chunk, carry.unwrap_or(self.carry), mode)
    }
}

/// Like the other kernels it is never inlined, so that a crate compiles it only once.
#[inline(never)]
fn scan_chunk<M: Monoid>(
    level: Level,
    monoid: M,
    chunk: Pass<'_, M::Lane>,
    carry: M::Lane,
    mode: Mode,
) -> M::Lane {
    if const { cfg!(unoptimised) } {
        unoptimised::scan(monoid, chunk, carry, mode.exclusive)
    } else {
        dispatch!(level, simd => simd_scan::scan(simd, monoid, chunk, carry, mode))
    }
}
