//! Ways to total each column of one unit, in loops that LLVM vectorises across them.

use super::Level;
use super::column_plan::{Plan, Unit};
use super::level::dispatch;
use super::staged::{Feed, Stage};
use super::streaming::prefetch;
use super::tuning::{
    GATHERED_COLUMNS, NARROW_BYTES, SEARCHED_ELEMENTS, SEARCHED_ROWS_ABREAST, STRIP_BYTES,
    has_streams, is_large,
};
use crate::Element;
use crate::ops::Operator;
use crate::reduction::Reduction;
use std::hint::{black_box, select_unpredictable};

/// A unit's elements. Each method sets `totals`, which is empty, to those of its columns.
pub struct Strip<'a, V> {
    pub(super) level: Level,
    pub(super) plan: &'a Plan,
    pub(super) feed: Feed<'a, V>,
    pub(super) unit: &'a Unit,
    pub(super) stage: &'a mut Stage,
}

impl<V: Element> Strip<'_, V> {
    /// The elements of one narrow row or more, which can be taken as one wide row.
    fn abreast(&self, bytes: usize) -> usize {
        let width = self.unit.columns.len();
        width * bytes.div_ceil(width * size_of::<V>()).min(self.plan.batch)
    }

    pub fn reduce<R: Reduction<V>>(self, reduction: &R, totals: &mut Vec<R::Total>) {
        let is_few = self.plan.strips == 1
            && self.unit.columns.len() < GATHERED_COLUMNS.min(self.unit.rows.len());
        if !R::IS_DIRECT && is_few {
            return self.gather(reduction, totals);
        }
        let (lift, join) = (|value| reduction.lift(value), |a, b| reduction.join(a, b));
        self.fold(reduction.op().commutes(), lift, join, totals);
    }

    /// If the order is free, narrow rows are folded several abreast, and those totals last.
    #[inline(always)]
    pub(super) fn fold<T: Element>(
        self,
        commutes: bool,
        lift: impl Fn(V) -> T,
        join: impl Fn(T, T) -> T,
        totals: &mut Vec<T>,
    ) {
        let width = self.unit.columns.len();
        let step = if commutes { self.abreast(NARROW_BYTES) } else { width };
        let takes_four = 4 * step * size_of::<V>() >= NARROW_BYTES;
        let in_streams = commutes && has_streams(self.level.vector_bytes());
        let is_narrow = self.plan.strips == 1 && step * size_of::<V>() <= 2 * NARROW_BYTES;
        let prefetches = is_large(self.feed.array_bytes()) && is_narrow && !in_streams;
        let Self { level, plan, feed, unit, stage } = self;
        // An array needs no stage, so the rows of a wide one can be read together too.
        let is_spanned = plan.strips > 1 && feed.array_bytes() > 0;
        let (rows, pitch) =
            if is_spanned { (unit.rows.len(), plan.grid.width) } else { (plan.batch, step) };
        dispatch!(level, _simd => {
            for span in plan.spans(unit, rows) {
                let mut values = feed.view(stage, span);
                if totals.is_empty() {
                    totals.extend(values.iter().take(step).map(|value| lift(*value)));
                    values = values.get(pitch..).unwrap_or_default();
                }
                // Four rows at a time spare most loads and stores of the totals, in a long enough loop.
                let turns = if takes_four { (values.len() + pitch - step) / (4 * pitch) } else { 0 };
                for turn in 0..turns {
                    let (first, apart) = if in_streams { (turn, turns) } else { (4 * turn, 1) };
                    if prefetches {
                        prefetch(&values[first * step..][..4 * step], 4 * step * size_of::<V>());
                    }
                    let [a, b, c, d] = [0, 1, 2, 3].map(|row| &values[(first + row * apart) * pitch..][..step]);
                    for (at, total) in totals[..step].iter_mut().enumerate() {
                        *total = join(*total, join(join(lift(a[at]), lift(b[at])), join(lift(c[at]), lift(d[at]))));
                    }
                }
                for rows in values.chunks(pitch).skip(4 * turns) {
                    totals.iter_mut().zip(rows).for_each(|(total, value)| *total = join(*total, lift(*value)));
                }
            }
            while totals.len() > width {
                let kept = (totals.len() / width).div_ceil(2) * width;
                let (lower, upper) = totals.split_at_mut(kept);
                lower.iter_mut().zip(upper).for_each(|(total, other)| *total = join(*total, *other));
                totals.truncate(kept);
            }
        });
    }

    /// For a few whole rows' columns, which are too few to fill a vector. Each is gathered into a line,
    /// for the reduction's own fold.
    fn gather<R: Reduction<V>>(self, reduction: &R, totals: &mut Vec<R::Total>) {
        let (width, mut line) = (self.unit.columns.len(), Vec::new());
        for batch in self.plan.batches(self.unit) {
            for rows in self
                .feed
                .view(self.stage, batch)
                .chunks(STRIP_BYTES / size_of::<V>() / width * width)
            {
                for column in 0..width {
                    line.clear();
                    line.extend(rows.chunks_exact(width).map(|row| row[column]));
                    let total = reduction.fold(self.level, &line);
                    match totals.get_mut(column) {
                        Some(earlier) => *earlier = reduction.join(*earlier, total),
                        None => totals.push(total),
                    }
                }
            }
        }
    }

    /// Whether `search` is worth its buffers.
    pub fn is_long(&self) -> bool {
        let Unit { rows, columns, .. } = self.unit;
        rows.len() >= 3 && rows.len() * columns.len() >= SEARCHED_ELEMENTS
    }

    /// A total is made of the element that never `gives_way`, its row, and the number of rows. The
    /// leaders and their rows are kept apart, since LLVM does not vectorise a loop over tuples well.
    #[inline(always)]
    pub fn search<T>(
        self,
        gives_way: impl Fn(V, V) -> bool + Copy,
        total: impl Fn(V, usize, usize) -> T,
        totals: &mut Vec<T>,
    ) {
        let (width, len) = (self.unit.columns.len(), self.unit.rows.len());
        let step = self.abreast(NARROW_BYTES / 4).min(len.div_ceil(SEARCHED_ROWS_ABREAST) * width);
        let prefetches = is_large(self.feed.array_bytes());
        let Self { level, plan, feed, unit, stage } = self;
        let (leaders, rows) = dispatch!(level, _simd => {
            let (mut leaders, mut next) = (Vec::<V>::new(), Vec::new());
            let (mut rows, mut row) = (vec![0u32; step], 0u32);
            for batch in plan.batches(unit) {
                for values in feed.view(stage, batch).chunks(step) {
                    if prefetches && size_of_val(values) <= NARROW_BYTES {
                        prefetch(values, NARROW_BYTES);
                    }
                    if leaders.is_empty() {
                        (leaders, next) = (values.to_vec(), values.to_vec());
                    }
                    challenge(&leaders, &mut next, &mut rows, values, row, gives_way);
                    std::mem::swap(&mut leaders, &mut next);
                    row += (values.len() / width) as u32;
                }
            }
            (leaders, rows)
        });
        totals.extend((0..width).map(|column| {
            let found = |abreast: usize| {
                let at = abreast * width + column;
                (leaders[at], rows[at] as usize + abreast)
            };
            let (value, row) = (1..leaders.len() / width).map(found).fold(found(0), |a, b| {
                let (early, late) = if a.1 < b.1 { (a, b) } else { (b, a) };
                if gives_way(early.0, late.0) { late } else { early }
            });
            total(value, row, len)
        }));
    }
}

/// LLVM would mask a store that may keep the old value, which is slow on AMD's CPUs. So the leaders move
/// to `next`, and the zero is hidden.
#[inline(always)]
fn challenge<V: Copy>(
    leaders: &[V],
    next: &mut [V],
    rows: &mut [u32],
    values: &[V],
    row: u32,
    gives_way: impl Fn(V, V) -> bool,
) {
    let zero = black_box(0);
    for (((&leader, next), its_row), &value) in leaders.iter().zip(&mut *next).zip(rows).zip(values)
    {
        let loses = gives_way(leader, value);
        *next = select_unpredictable(loses, value, leader);
        *its_row = select_unpredictable(loses, row, zero).max(*its_row);
    }
    if values.len() < leaders.len() {
        next[values.len()..].copy_from_slice(&leaders[values.len()..]);
    }
}
