//! Reductions and sweeps of lines that lie side by side. A thread takes a strip of neighbouring
//! lines a row at a time, in loops that LLVM vectorises across them.

use super::Level;
use super::chained::Data;
use super::column_groups::sweep_in_groups;
use super::column_plan::{Plan, Unit};
use super::level::dispatch;
use super::staged::{Feed, Flow, Stage};
use super::strip::Strip;
use super::sweep::Sweep;
use super::tuning::{FEW_THREADS, GROUPED_COLUMNS, ROUND_PIECES};
use crate::Element;
use crate::call::Grid;
use crate::reduction::Reduction;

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
        totals.clear();
        reduction.fold_columns(Strip { level, plan: &plan, feed, unit, stage }, totals);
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
        let strip = Strip { level, plan: &plan, feed: flow.feed, unit: &unit, stage };
        strip.fold(sweep.commutes(), |value| value, join, totals);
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
                        if width <= GROUPED_COLUMNS {
                            return sweep_in_groups(pass, carries, sweep);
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
