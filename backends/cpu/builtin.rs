//! Scan and reduce with a built-in operator: decides on threads, and runs the SIMD kernels.

use super::chained::{self, ChunkScan, Chunks};
use super::monoid::{Kernels, Monoid};
use super::prefix::Prefix;
use super::tuning::{BYTES_PER_THREAD, CHUNK_BYTES};
use super::{Level, Pass, team};
use crate::call::Start;

#[inline]
pub fn reduce<M: Kernels>(level: Level, monoid: M, input: &[M::Lane]) -> M::Lane {
    let threads = team::size_for(size_of_val(input), BYTES_PER_THREAD);
    monoid.decode(if threads == 1 {
        monoid.reduce(level, input)
    } else {
        reduce_in_chunks(level, monoid, input, threads)
    })
}

fn reduce_in_chunks<M: Kernels>(
    level: Level,
    monoid: M,
    input: &[M::Lane],
    threads: usize,
) -> M::Lane {
    let chunks = chunks::<M>(input.len());
    let mut tree = Prefix::new(None);
    for total in team::map(threads, chunks.count(), |index| {
        monoid.reduce(level, &input[chunks.range(index)])
    }) {
        tree.push(total, M::combine);
    }
    tree.total(M::combine).unwrap_or(M::IDENTITY)
}

#[inline]
pub fn scan<M: Kernels>(level: Level, monoid: M, pass: Pass<'_, M::Lane>, start: Start<M::Lane>) {
    let carry = start.init().map_or(M::IDENTITY, |init| monoid.encode(init));
    let kernel = Kernel { level, monoid, carry, exclusive: start.is_exclusive() };
    let (len, threads) = (pass.len(), team::size_for(size_of_val(pass.input()), BYTES_PER_THREAD));
    if threads == 1 {
        kernel.scan(pass, None);
    } else {
        chained::scan(&kernel, pass, chunks::<M>(len), threads);
    }
}

fn chunks<M: Monoid>(len: usize) -> Chunks {
    Chunks::even(len, CHUNK_BYTES / size_of::<M::Lane>())
}

struct Kernel<M: Monoid> {
    level: Level,
    monoid: M,
    carry: M::Lane,
    exclusive: bool,
}

impl<M: Kernels> ChunkScan<M::Lane> for Kernel<M> {
    const SCAN_GIVES_TOTAL: bool = true;

    fn start(&self) -> Option<M::Lane> {
        Some(self.carry)
    }

    fn combine(&self, left: M::Lane, right: M::Lane) -> M::Lane {
        M::combine(left, right)
    }

    fn total(&self, chunk: &[M::Lane]) -> M::Lane {
        if M::ANY_ORDER {
            self.monoid.reduce(self.level, chunk)
        } else {
            self.monoid.scan_total(self.level, chunk)
        }
    }

    #[inline]
    fn scan(&self, chunk: Pass<'_, M::Lane>, carry: Option<M::Lane>) -> M::Lane {
        self.monoid.scan(self.level, chunk, carry.unwrap_or(self.carry), self.exclusive)
    }
}
