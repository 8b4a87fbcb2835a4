//! Scan and reduce with an operator that is known only as a function.

use super::chained::{self, ChunkScan, Chunks, Schedule};
use super::level::dispatch;
use super::staged::Flow;
use super::tuning::{CLOSURE_CHUNK, FEW_THREADS, SHORT};
use super::{Level, Pass, team};
use crate::call::Start;

#[inline]
pub fn reduce<T: Copy + Send + Sync>(
    level: Level,
    input: &[T],
    op: impl Fn(T, T) -> T + Sync,
) -> T {
    let threads = team::threads_for(input.len(), CLOSURE_CHUNK, true);
    if threads.count == 1 {
        return fold(level, input, &op);
    }
    let chunks = Chunks::even(input.len(), CLOSURE_CHUNK);
    let totals =
        team::map(threads, chunks.count(), |index| fold(level, &input[chunks.range(index)], &op));
    totals.reduce(&op).expect("there is a chunk")
}

#[inline(always)]
pub fn scan<T: Copy + Send + Sync>(
    level: Level,
    pass: Pass<'_, T>,
    start: Start<T>,
    op: impl Fn(T, T) -> T + Sync,
) -> T {
    let kernel = Kernel { level, start, op };
    let (len, threads) = (pass.len(), team::threads_for(pass.len(), CLOSURE_CHUNK, true));
    if threads.count == 1 {
        kernel.scan(pass, None, 0)
    } else {
        // The first chunk needs no total, so one thread scans it while the others total the rest.
        let head =
            if threads.count <= FEW_THREADS { len / (threads.count + 1) } else { CLOSURE_CHUNK };
        chained::scan(
            &kernel,
            &pass.rebuilt(),
            Chunks { len, head, size: CLOSURE_CHUNK },
            threads,
            Schedule::InTurn,
        )
    }
}

pub fn scan_staged<T: Copy + Send + Sync>(
    level: Level,
    flow: Flow<'_, T>,
    start: Start<T>,
    op: impl Fn(T, T) -> T + Sync,
) -> T {
    chained::scan_staged(&Kernel { level, start, op }, flow)
}

#[inline(always)]
fn fold<T: Copy>(level: Level, input: &[T], op: &impl Fn(T, T) -> T) -> T {
    if input.len() < SHORT {
        input[1..].iter().fold(input[0], |total, value| op(total, *value))
    } else {
        fold_quarters(level, input, op)
    }
}

/// Four quarters side by side hide the operator's latency, and keep operand order.
fn fold_quarters<T: Copy>(level: Level, input: &[T], op: &impl Fn(T, T) -> T) -> T {
    dispatch!(level, _simd => {
        let len = input.len() / 4;
        let [a, b, c, d] = [0, 1, 2, 3].map(|quarter| &input[quarter * len..][..len]);
        let mut totals = [a[0], b[0], c[0], d[0]];
        for i in 1..len {
            totals = [op(totals[0], a[i]), op(totals[1], b[i]), op(totals[2], c[i]), op(totals[3], d[i])];
        }
        let total = op(op(totals[0], totals[1]), op(totals[2], totals[3]));
        input[4 * len..].iter().fold(total, |total, value| op(total, *value))
    })
}

/// The first chunk applies init itself and reports a total that includes it.
struct Kernel<T, F> {
    level: Level,
    start: Start<T>,
    op: F,
}

impl<T: Copy + Sync, F: Fn(T, T) -> T + Sync> ChunkScan<T> for Kernel<T, F> {
    const RETURNS_CARRY: bool = true;

    fn start(&self) -> Option<T> {
        None
    }

    fn combine(&self, left: T, right: T) -> T {
        (self.op)(left, right)
    }

    fn total(&self, chunk: &[T]) -> T {
        fold(self.level, chunk, &self.op)
    }

    #[inline(always)]
    fn scan(&self, chunk: Pass<'_, T>, carry: Option<T>, _: usize) -> T {
        scan_from(chunk, carry.or(self.start.init()), self.start.is_exclusive(), &self.op)
    }
}

/// The plain loop, which returns its total. With no carry, the first element starts that.
#[inline(always)]
pub fn scan_from<T: Copy>(
    mut pass: Pass<'_, T>,
    carry: Option<T>,
    exclusive: bool,
    op: impl Fn(T, T) -> T,
) -> T {
    let total = carry.unwrap_or_else(|| {
        let first = pass.input()[0];
        pass.take(1).write(0, &[first]);
        first
    });
    pass.scan(total, exclusive, op, |total| total)
}
