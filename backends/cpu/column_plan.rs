//! How lines that lie side by side are shared out among threads.

use super::staged::Stage;
use super::team::{self, Threads};
use super::tuning::{
    BYTES_PER_THREAD, COLUMN_TASK_BYTES, COLUMN_TASKS, LEAST_SHARES, PIECE_ROWS, STAGE_BYTES,
    STRIP_BYTES,
};
use crate::Element;
use crate::call::Grid;
use std::ops::Range;

/// A search counts a piece's rows in 32 bits.
const MOST_PIECE_ROWS: usize = u32::MAX as usize;

/// Divides a grid into units: one strip of one piece of one block. The division does not depend on
/// the threads, so neither do the results.
pub struct Plan {
    pub grid: Grid,
    bytes: usize,
    strip: usize,
    pub strips: usize,
    piece: usize,
    pub pieces: usize,
    units_per_task: usize,
    /// The rows that are read at once.
    pub batch: usize,
}

pub struct Unit {
    pub block: usize,
    pub piece: usize,
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Plan {
    /// If lines are cut and then `reread`, the pieces are short enough to stay in the cache.
    pub fn new<V>(grid: Grid, reread: bool) -> Self {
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
        let piece = least.max(task_rows).max(PIECE_ROWS).min(grid.len).min(MOST_PIECE_ROWS);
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

    pub fn units(&self) -> usize {
        self.grid.blocks * self.pieces * self.strips
    }

    pub fn threads(&self) -> Threads {
        team::threads_for(self.bytes, BYTES_PER_THREAD, true)
    }

    pub fn unit(&self, index: usize) -> Unit {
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
    pub fn batches(&self, unit: &Unit) -> impl Iterator<Item = Range<usize>> {
        self.spans(unit, self.batch)
    }

    /// Ranges from the start of one of the unit's rows to the end of the last of so many. With several
    /// strips, the others lie between the rows.
    #[inline(always)]
    pub fn spans(&self, unit: &Unit, rows: usize) -> impl Iterator<Item = Range<usize>> {
        let at = |row: usize| (unit.block * self.grid.len + row) * self.grid.width;
        let batch = move |row: usize| {
            at(row) + unit.columns.start..at(unit.rows.end.min(row + rows) - 1) + unit.columns.end
        };
        unit.rows.clone().step_by(rows).map(batch)
    }

    /// Calls `run` with each of these units' numbers, and a stage and a vector that it may reuse.
    pub fn for_each<T>(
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
    pub fn through_pieces<T: Element>(
        &self,
        (all, end): (&mut Vec<Vec<T>>, usize),
        fold: impl Fn(&Unit, &mut Stage, &mut Vec<T>) + Sync,
        join: impl Fn(T, T) -> T,
    ) {
        let first = all.len();
        let total = |index: usize| {
            let mut totals = Vec::new();
            fold(&self.unit(first + index), &mut Stage::default(), &mut totals);
            // A fold may have needed room for many rows, and every piece's totals are kept.
            totals.shrink_to_fit();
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
