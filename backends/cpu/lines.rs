//! Reductions and sweeps of lines that lie end to end. Threads take chunks, and the lines that cross
//! from one to the next are joined apart from them.

use super::chained::Data;
use super::cuts::Cuts;
use super::level::dispatch;
use super::staged::{Feed, Flow, Stage};
use super::streaming::ReadAhead;
use super::sweep::Sweep;
use super::team::{self, Threads};
use super::tuning::{LEAST_SHARES, SHORT_BYTE_ROW, SHORT_ROW};
use super::{Level, Pass};
use crate::Element;
use crate::element::order::is_native_float;
use crate::reduction::Reduction;

/// What a chunk leaves for the others.
struct Edges<T> {
    /// If a line ends in the chunk: its number, and the total of its part there.
    head: Option<(Option<usize>, Option<T>)>,
    /// The total after the last end.
    tail: Option<T>,
}

#[inline(always)]
fn joined<T>(left: Option<T>, right: Option<T>, join: impl Fn(T, T) -> T) -> Option<T> {
    match (left, right) {
        (Some(left), Some(right)) => Some(join(left, right)),
        (left, right) => left.or(right),
    }
}

fn threads(cuts: &impl Cuts) -> Threads {
    team::threads_for(cuts.chunks(), 1, true)
}

/// Calls `put` at most once for each line, with its total, or `None` if it is empty.
pub fn reduce<V: Element, R: Reduction<V>>(
    level: Level,
    feed: Feed<'_, V>,
    cuts: &impl Cuts,
    reduction: &R,
    put: impl Fn(usize, Option<R::Total>) + Sync + Copy,
) {
    // A chunk's first and last lines are not read past, and equal rows of floats should have equal sums.
    let reads_past = !is_native_float::<V>() || cuts.whole_rows().is_none();
    let edges = |chunk: usize| {
        let (elements, mut stage) = (cuts.elements(chunk), Stage::default());
        let values = feed.view(&mut stage, elements.clone());
        dispatch!(level, simd => {
            let mut ahead = ReadAhead::new(feed.array_bytes());
            if let Some(row @ ..SHORT_ROW) = cuts.whole_rows()
                && (size_of::<V>() > 1 || row < SHORT_BYTE_ROW || reduction.fold_first(simd, values, row).is_none())
            {
                let (first, ahead) = (elements.start / row, &mut ahead);
                // Each arm is compiled for its own lengths, and so needs no test of them in each row.
                match row {
                    1 => fold_rows(level, values, 1, first, reduction, put, None),
                    2 => fold_rows(level, values, 2, first, reduction, put, None),
                    3 => fold_rows(level, values, 3, first, reduction, put, None),
                    4 => fold_rows(level, values, 4, first, reduction, put, None),
                    5..8 => fold_rows(level, values, row, first, reduction, put, None),
                    8..16 => fold_rows(level, values, row, first, reduction, put, Some(ahead)),
                    _ => fold_rows(level, values, row, first, reduction, put, Some(ahead)),
                }
                return Edges { head: None, tail: None };
            }
            let (mut rest, mut start, mut head) = (values, elements.start, None);
            cuts.for_each_end(chunk, #[inline(always)] |end, line| {
                let len = end - std::mem::replace(&mut start, end);
                if let (true, Some(_), Some(line)) = (reads_past, &head, line)
                    && let Some(total) = reduction.fold_first(simd, rest, len)
                {
                    rest = &rest[len..];
                    return put(line, Some(total));
                }
                let part;
                (part, rest) = rest.split_at(len);
                ahead.before(part);
                let total = if part.is_empty() { None } else { Some(reduction.fold(level, part)) };
                match (&head, line) {
                    (None, _) => head = Some((line, total)),
                    (_, Some(line)) => put(line, total),
                    _ => {}
                }
            });
            Edges { head, tail: (!rest.is_empty()).then(|| reduction.fold(level, rest)) }
        })
    };
    let (mut carry, join) = (None, |a, b| reduction.join(a, b));
    team::map_in_order(threads(cuts), cuts.chunks(), edges, |Edges { head, tail }| {
        if let Some((line, total)) = head {
            let total = joined(carry.take(), total, join);
            line.into_iter().for_each(|line| put(line, total));
        }
        carry = joined(carry, tail, join);
    });
}

/// Short rows would cost more in the loop over any lines than in their elements.
#[inline(always)]
fn fold_rows<V: Element, R: Reduction<V>>(
    level: Level,
    values: &[V],
    row: usize,
    first: usize,
    reduction: &R,
    put: impl Fn(usize, Option<R::Total>),
    mut ahead: Option<&mut ReadAhead>,
) {
    for (line, row) in values.chunks_exact(row).enumerate() {
        if let Some(ahead) = &mut ahead {
            ahead.before(row);
        }
        put(first + line, Some(reduction.fold(level, row)));
    }
}

#[inline(always)]
fn sweep_rows<T: Element, const ROW: usize>(pass: Pass<'_, T>, sweep: &impl Sweep<T>) {
    let init = sweep.start().init();
    pass.in_rows::<ROW>().map(
        #[inline(always)]
        |mut row| {
            let mut carry = init;
            for value in &mut row {
                let Some(before) = carry.replace(*value) else { continue };
                (carry, *value) = (Some(sweep.join(before, *value)), sweep.result(before, *value));
            }
            row
        },
    );
}

pub fn sweep<T: Element, S: Sweep<T>>(
    level: Level,
    flow: Flow<'_, T>,
    cuts: &impl Cuts,
    sweep: &S,
) {
    let init = sweep.start().init();
    let rewrite = |chunk: usize, carry: Option<T>| {
        let elements = cuts.elements(chunk);
        let (first, bytes) = (elements.start, flow.feed.array_bytes());
        // SAFETY: chunks are disjoint, and each is rewritten once, when no thread reads another.
        unsafe {
            flow.rewrite(&mut Stage::default(), elements, |pass| {
                dispatch!(level, _simd => {
                    if let Some(row @ 2..=4) = cuts.whole_rows() {
                        match row {
                            2 => sweep_rows::<_, 2>(pass, sweep),
                            3 => sweep_rows::<_, 3>(pass, sweep),
                            _ => sweep_rows::<_, 4>(pass, sweep),
                        }
                        return init;
                    }
                    // What the closure captures stays in memory, and these must be in registers.
                    let (mut pass, mut carry, mut start) = (pass.rebuilt(), carry, first);
                    let mut ahead = ReadAhead::new(bytes);
                    cuts.for_each_end(chunk, #[inline(always)] |end, _| {
                        let part = pass.take(end - std::mem::replace(&mut start, end));
                        if !part.is_empty() {
                            ahead.before(part.input());
                            sweep.line(level, part, carry);
                        }
                        carry = init;
                    });
                    if pass.is_empty() { carry } else { Some(sweep.line(level, pass, carry)) }
                })
            })
        }
    };
    let threads = threads(cuts);
    if cuts.chunks() < LEAST_SHARES {
        (0..cuts.chunks()).fold(init, |carry, chunk| rewrite(chunk, carry));
        return;
    }

    if cuts.whole_rows().is_some() {
        return team::for_each(threads, cuts.chunks(), |chunk| _ = rewrite(chunk, init));
    }

    // The carries come first. Only the elements after a chunk's last end are read twice.
    let tail = |chunk: usize| {
        let (elements, last_end) = (cuts.elements(chunk), cuts.last_end(chunk));
        let start = last_end.unwrap_or(elements.start);
        let start = if S::CARRIES_LAST { start.max(elements.end.saturating_sub(1)) } else { start };
        let total = (start < elements.end)
            .then(|| sweep.fold(level, flow.feed.view(&mut Stage::default(), start..elements.end)));
        (last_end.is_some(), total)
    };
    let mut carries: Vec<Option<T>> = vec![init];
    team::map_in_order(threads, cuts.chunks() - 1, tail, |(restarts, total)| {
        let carry = if restarts { init } else { carries[carries.len() - 1] };
        carries.push(joined(carry, total, |a, b| sweep.join(a, b)));
    });
    team::for_each(threads, cuts.chunks(), |chunk| _ = rewrite(chunk, carries[chunk]));
}
