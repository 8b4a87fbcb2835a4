//! Reductions and sweeps of lines that lie side by side. A thread takes a strip of neighbouring
//! lines a row at a time, in loops that LLVM vectorises across them.

use super::chained::Data;
use super::level::dispatch;
use super::staged::{Feed, Flow, Stage};
use super::sweep::Sweep;
use super::team::{self, Threads};
use super::tuning::{
    BYTES_PER_THREAD, COLUMN_TASK_BYTES, COLUMN_TASKS, FEW_THREADS, GATHERED_COLUMNS, LEAST_SHARES,
    NARROW_BYTES, PIECE_ROWS, ROUND_PIECES, STAGE_BYTES, STRIP_BYTES,
};
use super::{Level, Pass};
use crate::Element;
use crate::call::Grid;
use crate::ops::Operator;
use crate::reduction::Reduction;
use std::ops::Range;

/// Divides a grid into units: one strip of one piece of one block. The division does not depend on
/// the threads, so neither do the results.
struct Plan {
    grid: Grid,
    bytes: usize,
    strip: usize,
    strips: usize,
    piece: usize,
    pieces: usize,
    units_per_task: usize,
    /// The rows that are read at once.
    batch: usize,
}

struct Unit {
    block: usize,
    piece: usize,
    columns: Range<usize>,
    rows: Range<usize>,
}

impl Plan {
    /// If lines are cut and then `reread`, the pieces are short enough to stay in the cache.
    fn new<V>(grid: Grid, reread: bool) -> Self {
        let bytes = (grid.blocks * grid.len * grid.width).saturating_mul(size_of::<V>());
        let strips = grid.width.div_ceil((STRIP_BYTES / size_of::<V>()).max(1));
        let strip = grid.width.div_ceil(strips);
        let task_rows = COLUMN_TASK_BYTES.div_ceil(strip * size_of::<V>());
        let even = grid.len.div_ceil(COLUMN_TASKS.div_ceil(grid.blocks * strips));
        let least = match bytes < LEAST_SHARES * BYTES_PER_THREAD {
            true => grid.len,
            false if reread && even < grid.len => 0,
            false => even,
        };
        let piece = least.max(task_rows).max(PIECE_ROWS).min(grid.len);
        let batch = if strips == 1 { STAGE_BYTES / (strip * size_of::<V>()) } else { 1 };
        let (strips, pieces) = (grid.width.div_ceil(strip), grid.len.div_ceil(piece));
        Self {
            grid,
            bytes,
            strip,
            strips,
            piece,
            pieces,
            units_per_task: task_rows.div_ceil(piece),
            batch,
        }
    }

    fn units(&self) -> usize {
        self.grid.blocks * self.pieces * self.strips
    }

    fn threads(&self) -> Threads {
        team::threads_for(self.bytes, BYTES_PER_THREAD, true)
    }

    fn unit(&self, index: usize) -> Unit {
        let (slab, strip) = (index / self.strips, index % self.strips);
        let (block, piece) = (slab / self.pieces, slab % self.pieces);
        let part =
            |index: usize, size: usize, len: usize| index * size..len.min((index + 1) * size);
        Unit {
            block,
            piece,
            columns: part(strip, self.strip, self.grid.width),
            rows: part(piece, self.piece, self.grid.len),
        }
    }

    /// The unit's elements, as ranges of whole rows of its strip.
    #[inline(always)]
    fn batches(&self, unit: &Unit) -> impl Iterator<Item = Range<usize>> {
        let at = |row: usize| (unit.block * self.grid.len + row) * self.grid.width;
        let batch = move |row: usize| {
            at(row) + unit.columns.start
                ..at(unit.rows.end.min(row + self.batch) - 1) + unit.columns.end
        };
        unit.rows.clone().step_by(self.batch).map(batch)
    }

    /// Calls `run` with each of these units' numbers, and a stage and a vector that it may reuse.
    fn for_each<T>(
        &self,
        units: Range<usize>,
        run: impl Fn(usize, &mut Stage, &mut Vec<T>) + Sync,
    ) {
        team::for_each(self.threads(), units.len().div_ceil(self.units_per_task), |task| {
            let (mut stage, mut totals) = (Stage::default(), Vec::new());
            let first = units.start + task * self.units_per_task;
            (first..units.end.min(first + self.units_per_task))
                .for_each(|index| run(index, &mut stage, &mut totals));
        });
    }

    /// Extends `all` up to unit `end`, with the totals of each one's lines through its piece.
    fn through_pieces<T: Element>(
        &self,
        (all, end): (&mut Vec<Vec<T>>, usize),
        fold: impl Fn(&Unit, &mut Stage, &mut Vec<T>) + Sync,
        join: impl Fn(T, T) -> T,
    ) {
        let first = all.len();
        let total = |index: usize| {
            let mut totals = Vec::new();
            fold(&self.unit(first + index), &mut Stage::default(), &mut totals);
            totals
        };
        all.extend(team::map(self.threads(), end - first, total));
        for index in (first..end).filter(|index| self.unit(*index).piece > 0) {
            let (earlier, own) = all.split_at_mut(index);
            own[0]
                .iter_mut()
                .zip(&earlier[index - self.strips])
                .for_each(|(own, earlier)| *own = join(*earlier, *own));
        }
    }
}

/// Sets `totals` to those of a unit's lines. If the order is free, narrow rows are folded several
/// abreast, and those totals last.
#[inline(always)]
fn fold_unit<V: Element, T: Element>(
    (level, plan, feed): (Level, &Plan, Feed<'_, V>),
    (unit, stage, totals): (&Unit, &mut Stage, &mut Vec<T>),
    commutes: bool,
    lift: impl Fn(V) -> T,
    join: impl Fn(T, T) -> T,
) {
    let width = unit.columns.len();
    let abreast = if commutes && plan.strips == 1 {
        NARROW_BYTES.div_ceil(width * size_of::<V>()).min(plan.batch)
    } else {
        1
    };
    let takes_four = abreast * width * size_of::<V>() >= NARROW_BYTES;
    totals.clear();
    dispatch!(level, _simd => {
        for batch in plan.batches(unit) {
            let (step, mut values) = (abreast * width, feed.view(stage, batch));
            if totals.is_empty() {
                let first = values.split_off(..step.min(values.len())).expect("it is within them");
                totals.extend(first.iter().map(|value| lift(*value)));
            }
            // Four rows at a time spare most loads and stores of the totals, in a long enough loop.
            while let Some(four) = takes_four.then(|| values.split_off(..4 * step)).flatten() {
                let [a, b, c, d] = [0, 1, 2, 3].map(|row| &four[row * step..][..step]);
                for (at, total) in totals[..step].iter_mut().enumerate() {
                    *total = join(*total, join(join(lift(a[at]), lift(b[at])), join(lift(c[at]), lift(d[at]))));
                }
            }
            for rows in values.chunks(step) {
                totals.iter_mut().zip(rows).for_each(|(total, value)| *total = join(*total, lift(*value)));
            }
        }
        let (first, others) = totals.split_at_mut(width);
        for row in others.chunks(width) {
            first.iter_mut().zip(row).for_each(|(total, other)| *total = join(*total, *other));
        }
        totals.truncate(width);
    });
}

/// The same for a few whole rows' columns, which are too few to fill a vector. Each is gathered into a
/// line, for the reduction's own fold.
fn fold_gathered<V: Element, R: Reduction<V>>(
    (level, plan, feed): (Level, &Plan, Feed<'_, V>),
    (unit, stage, totals): (&Unit, &mut Stage, &mut Vec<R::Total>),
    reduction: &R,
) {
    let (width, mut line) = (plan.grid.width, Vec::new());
    totals.clear();
    for batch in plan.batches(unit) {
        for rows in feed.view(stage, batch).chunks(STRIP_BYTES / size_of::<V>() / width * width) {
            for column in 0..width {
                line.clear();
                line.extend(rows.chunks_exact(width).map(|row| row[column]));
                let total = reduction.fold(level, &line);
                match totals.get_mut(column) {
                    Some(earlier) => *earlier = reduction.join(*earlier, total),
                    None => totals.push(total),
                }
            }
        }
    }
}

/// Calls `put` once for each line, with its total. The grid is not empty.
pub fn reduce<V: Element, R: Reduction<V>>(
    level: Level,
    feed: Feed<'_, V>,
    grid: Grid,
    reduction: &R,
    put: impl Fn(usize, Option<R::Total>) + Sync + Copy,
) {
    let (plan, join) = (Plan::new::<V>(grid, false), |a, b| reduction.join(a, b));
    let fold = |unit: &Unit, stage: &mut Stage, totals: &mut Vec<R::Total>| {
        let is_few = plan.strips == 1 && grid.width < GATHERED_COLUMNS.min(unit.rows.len());
        if !R::IS_DIRECT && is_few {
            return fold_gathered((level, &plan, feed), (unit, stage, totals), reduction);
        }
        fold_unit(
            (level, &plan, feed),
            (unit, stage, totals),
            reduction.op().commutes(),
            |value| reduction.lift(value),
            join,
        );
    };
    let put_all = |unit: Unit, totals: &[R::Total]| {
        (unit.block * grid.width + unit.columns.start..)
            .zip(totals)
            .for_each(|(line, total)| put(line, Some(*total)));
    };
    if plan.pieces == 1 {
        return plan.for_each(0..plan.units(), |index, stage, totals| {
            fold(&plan.unit(index), stage, totals);
            put_all(plan.unit(index), totals);
        });
    }
    let mut all = Vec::new();
    plan.through_pieces((&mut all, plan.units()), fold, join);
    for (index, totals) in all.iter().enumerate() {
        if plan.unit(index).piece == plan.pieces - 1 {
            put_all(plan.unit(index), totals);
        }
    }
}

/// The grid is not empty.
pub fn sweep<T: Element, S: Sweep<T>>(level: Level, flow: Flow<'_, T>, grid: Grid, sweep: &S) {
    let (plan, join, init) =
        (Plan::new::<T>(grid, !S::CARRIES_LAST), |a, b| sweep.join(a, b), sweep.start().init());
    let fold = |unit: &Unit, stage: &mut Stage, totals: &mut Vec<T>| {
        let rows =
            if S::CARRIES_LAST { unit.rows.end - 1..unit.rows.end } else { unit.rows.clone() };
        let unit = Unit { rows, columns: unit.columns.clone(), ..*unit };
        fold_unit(
            (level, &plan, flow.feed),
            (&unit, stage, totals),
            sweep.commutes(),
            |value| value,
            join,
        );
    };
    let rewrite = |earlier: &[Vec<T>], index: usize, stage: &mut Stage, carries: &mut Vec<T>| {
        let unit = plan.unit(index);
        carries.clear();
        match unit.piece {
            0 => carries.extend(
                init.into_iter().flat_map(|init| std::iter::repeat_n(init, unit.columns.len())),
            ),
            _ => carries.extend(
                earlier[index - plan.strips]
                    .iter()
                    .map(|total| init.map_or(*total, |init| join(init, *total))),
            ),
        }
        for batch in plan.batches(&unit) {
            let (carries, width) = (&mut *carries, unit.columns.len());
            // SAFETY: units are disjoint, and each is rewritten once, when no thread reads another.
            unsafe {
                flow.rewrite(stage, batch, |mut pass| {
                    dispatch!(level, _simd => {
                        if carries.is_empty() {
                            let row = pass.take(width);
                            carries.extend_from_slice(row.input());
                            row.map(|value| value);
                        }
                        match width {
                            2 => return sweep_narrow::<T, 2>(pass, carries, sweep),
                            3 => return sweep_narrow::<T, 3>(pass, carries, sweep),
                            4 => return sweep_narrow::<T, 4>(pass, carries, sweep),
                            _ => {}
                        }
                        while !pass.is_empty() {
                            pass.take(width).map_with(carries, |carry, value| {
                                sweep.result(std::mem::replace(carry, join(*carry, value)), value)
                            });
                        }
                    })
                });
            }
        }
    };

    // Pieces go in rounds, so that memory is read once. Many threads would lose more by meeting.
    let threads = plan.threads().count;
    let has_rounds = plan.pieces > 1 && !S::CARRIES_LAST && threads <= FEW_THREADS;
    let round = if has_rounds { ROUND_PIECES * threads } else { plan.units() };
    let mut earlier = Vec::new();
    for first in (0..plan.units()).step_by(round) {
        let end = plan.units().min(first + round);
        if plan.pieces > 1 {
            plan.through_pieces((&mut earlier, end), fold, join);
        }
        plan.for_each(first..end, |index, stage, carries| rewrite(&earlier, index, stage, carries));
    }
}

/// With a constant width, the carries stay in registers.
#[inline(never)]
fn sweep_narrow<T: Element, const WIDTH: usize>(
    pass: Pass<'_, T>,
    carries: &mut [T],
    sweep: &impl Sweep<T>,
) {
    let mut held: [T; WIDTH] = std::array::from_fn(|column| carries[column]);
    pass.in_rows::<WIDTH>().map(|row| {
        let before = held;
        held = std::array::from_fn(|column| sweep.join(before[column], row[column]));
        std::array::from_fn(|column| sweep.result(before[column], row[column]))
    });
    carries.copy_from_slice(&held);
}
