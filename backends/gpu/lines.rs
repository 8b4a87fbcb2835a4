//! Chooses the kernel for an array's lines, and plans its launches.

use super::bindings::*;
use super::context::Context;
use super::kernels::Job;
use super::mailbox::Letter;
use super::program::Program;
use super::tuning::*;
use crate::call::Grid;
use crate::element::read_bytes;
use crate::{Error, Result};
use arrayvec::ArrayVec;
use std::ffi::c_void;

/// A tile may start this far after an aligned element, and holds those between too.
const SLACK: u64 = 16;
/// One round of the banks of shared memory.
const BANK_BYTES: u64 = 128;
/// Kernels count along a piece in 32 bits.
const LONGEST_PIECE: u64 = 1 << 30;
/// Beyond these, part-empty tiles and a lane for each column could pass the limits of a launch.
const MOST_BYTES_IN_SHORT_ROWS: u64 = 1 << 36;
const MOST_RAGGED_COLUMNS: usize = 1 << 30;

/// One launch over rows or columns. The next level runs on the totals of this one's pieces.
#[derive(Clone, Copy)]
struct Level {
    lines: sf_lines,
    warps: u64,
}

impl sf_shape {
    /// The elements that a thread takes at once, of the input or else of totals.
    fn run(&self, is_input: bool) -> u64 {
        if is_input { self.thread_count } else { self.totals_thread_count }.into()
    }
}

/// Which kernel takes a grid.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Rows,
    ShortRows,
    Columns,
    Ragged,
    Narrow,
    Chain,
    RaggedChain,
}

impl Method {
    /// `bytes` are those of an element, and of a line's total.
    pub fn for_grid(
        grid: Grid,
        [bytes, total_bytes]: [usize; 2],
        scans: bool,
        blocks_may_wait: bool,
    ) -> Self {
        let row_bytes = grid.width.saturating_mul(bytes);
        let is_aligned = row_bytes.is_multiple_of(16);
        let is_few = grid.blocks.saturating_mul(row_bytes) < CHAINED_ROW_BYTES.end;
        let fills_chain =
            bytes <= 16 && row_bytes >= CHAINED_ROW_BYTES.start && grid.len >= CHAINED_ROWS;
        let is_chained = scans && blocks_may_wait && is_few && fills_chain;
        let fills_tile = grid.width <= NARROW_COLUMNS
            && total_bytes <= 24
            && grid.len.saturating_mul(row_bytes) >= NARROW_BLOCK_BYTES;
        let line_bytes = grid.len.saturating_mul(bytes);
        let is_light = bytes <= 16 && total_bytes <= 24;
        // One vector needs no tile, and threads that are pairs of them apart would share its banks.
        let is_short = line_bytes <= SHORT_ROW_BYTES
            && line_bytes != 16
            && !line_bytes.is_multiple_of(32)
            && grid.blocks.saturating_mul(line_bytes) as u64 <= MOST_BYTES_IN_SHORT_ROWS;
        let is_ragged = !is_aligned
            && is_light
            && bytes >= 4
            && grid.width > NARROW_COLUMNS
            && grid.blocks.saturating_mul(grid.width) <= MOST_RAGGED_COLUMNS;
        match grid.width {
            1 if !scans && is_light && is_short => Self::ShortRows,
            1 => Self::Rows,
            _ if is_chained && is_aligned => Self::Chain,
            _ if is_chained && is_ragged => Self::RaggedChain,
            _ if fills_tile && (!is_aligned || (scans && row_bytes < CHAINED_ROW_BYTES.start)) => {
                Self::Narrow
            }
            _ if is_ragged => Self::Ragged,
            _ => Self::Columns,
        }
    }

    /// Tells the program that its kernel depends on this.
    pub fn noted(self, program: &mut Program) -> Self {
        [1, 2, 4].into_iter().for_each(|bit| _ = program.varies(self as u8 & bit != 0));
        self
    }
}

impl Context {
    /// Reduces the lines of a grid that is not empty or, with `scans`, scans them.
    ///
    /// # Safety
    /// The job must have the method's kernel for that, and arrays that suit it and the grid.
    pub unsafe fn over_grid(
        &self,
        job: Job,
        grid: Grid,
        method: Method,
        scans: bool,
    ) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe {
            match method {
                Method::Rows if scans => self.scan_rows(job, grid.len as u64),
                Method::ShortRows => self.reduce_short_rows(job, grid.len as u64),
                Method::Chain | Method::RaggedChain => self.chain_columns(job, grid),
                _ => self.in_levels(job, grid, method, scans),
            }
        }
    }

    /// # Safety
    /// The job must have a scan's kernel for even lines, and arrays that suit it.
    unsafe fn scan_rows(&self, mut job: Job, len: u64) -> Result<()> {
        let threads = self.tiling(&job, SCAN_BLOCKS_PER_UNIT)?.0;
        let capacity = u64::from(threads * job.kernel.shape.thread_count);
        // Tiles of whole lines need no look-back, which is worth leaving them part empty.
        let whole = (capacity - if len.is_multiple_of(SLACK) { 0 } else { SLACK }) / len * len;
        let is_apart = 2 * whole >= capacity;
        (job.args.lines.len, job.args.lines.piece) = (len, if is_apart { whole } else { capacity });
        let tiles = self.tile_count(&job, job.args.count, job.args.lines.piece)?;
        // SAFETY: the caller vouches for the operands, and the tiles cover them.
        unsafe {
            if !is_apart {
                return self.look_back(&mut self.lock(), job, threads, tiles);
            }
            job.args.flags |= SF_TILES_APART;
            self.stream().launch(&job.kernel, tiles, threads, &job.args)
        }
    }

    /// # Safety
    /// The job must have the kernel for short rows, and arrays that suit it.
    unsafe fn reduce_short_rows(&self, mut job: Job, len: u64) -> Result<()> {
        let threads = self.tiling(&job, SCAN_BLOCKS_PER_UNIT)?.0;
        let most = (u64::from(threads * job.kernel.shape.thread_count) - SLACK) / len;
        // No thread is idle, if a tile has a row for each.
        let rows = most - most % u64::from(threads).min(most);
        (job.args.lines.len, job.args.lines.piece) = (len, rows * len);
        let tiles = self.tile_count(&job, job.args.count, job.args.lines.piece)?;
        // SAFETY: the caller vouches for the operands, and the tiles cover them.
        unsafe { self.stream().launch(&job.kernel, tiles, threads, &job.args) }
    }

    /// # Safety
    /// The job must have a kernel for offsets, and arrays that suit it, with `segments + 1` offsets.
    /// `fault` must be a word of mapped memory that outlives the work.
    pub unsafe fn segments(
        &self,
        mut job: Job,
        segments: u64,
        fault: *mut c_void,
        reduces: bool,
    ) -> Result<()> {
        let steps = job.args.count + segments;
        let threads = self.threads_for_tiles(&job, steps, SCAN_BLOCKS_PER_UNIT);
        let piece = u64::from(threads * job.kernel.shape.thread_count) - SLACK;
        let tiles = self.tile_count(&job, steps, piece)?;
        let mut state = self.lock();
        let edge_bytes =
            if reduces { tiles as usize * job.kernel.shape.total_bytes as usize } else { 0 };
        job.args.scratch =
            state.work.reserve(&self.pool, edge_bytes + (tiles as usize + 1) * size_of::<u64>())?;
        let table = job.args.scratch.wrapping_byte_add(SF_HEADER_BYTES as usize + edge_bytes);
        job.args.lines =
            sf_lines { count: segments, piece, table, report: fault, ..sf_lines::default() };
        job.args.extent = tiles;
        let launch = |blocks: u32, pass: sf_flag| {
            // SAFETY: the caller vouches for the operands, and the scratch has the edges and the table.
            unsafe {
                self.stream().launch(
                    &job.kernel,
                    blocks,
                    threads,
                    &sf_args { flags: job.args.flags | pass, ..job.args },
                )
            }
        };
        launch((tiles + 1).div_ceil(threads), SF_PASS_PARTITION)?;
        if reduces {
            launch(tiles, 0)?;
            return if tiles > 1 {
                launch(tiles.div_ceil(threads), SF_PASS_CROSSINGS)
            } else {
                Ok(())
            };
        }
        // SAFETY: as above.
        unsafe { self.look_back(&mut state, job, threads, tiles) }
    }

    /// Reduces runs of keys into as much of the output as there is, and waits for their count.
    ///
    /// # Safety
    /// The job must have a reduction's kernel for keys, and arrays that suit it.
    pub unsafe fn reduce_runs(&self, mut job: Job) -> Result<u64> {
        self.with_mailbox(|mailbox| {
            let mut letter: Letter = [0; _];
            job.args.lines.report = mailbox.prepare(mailbox.tagged_bytes(size_of::<u64>()));
            // SAFETY: passed on to the caller.
            unsafe { self.scan(job) }?;
            mailbox.receive(0, size_of::<u64>(), &mut letter)?;
            self.stream().take_deferred().map(|()| read_bytes(&letter))
        })
    }

    /// # Safety
    /// As for `over_grid`.
    unsafe fn in_levels(&self, job: Job, grid: Grid, method: Method, scans: bool) -> Result<()> {
        let plan = |len: u64| match method {
            Method::Rows => self.plan_rows(&job, grid, len),
            Method::Narrow => self.plan_narrow(&job, grid, len, scans),
            _ => self.plan_columns(&job, grid, len, scans),
        };
        let next = |level: &Level| (level.lines.pieces > 1).then(|| plan(level.lines.pieces));
        let levels: ArrayVec<Level, 64> =
            std::iter::successors(Some(plan(grid.len as u64)), next).collect();
        let elements = |level: &Level| level.lines.count * level.lines.len * level.lines.width;
        let bytes = |level: &Level| {
            (elements(level) as usize * job.element_bytes)
                .next_multiple_of(SF_HEADER_BYTES as usize)
        };

        let mut state = self.lock();
        let scratch = state.work.reserve(&self.pool, levels[1..].iter().map(bytes).sum())?;
        let totals = |depth: usize| {
            scratch.wrapping_byte_add(
                SF_HEADER_BYTES as usize + levels[1..depth].iter().map(bytes).sum::<usize>(),
            )
        };
        let threads = self.max_threads(&job.kernel);
        let launch = |depth: usize, to_totals: Option<usize>, pass: sf_flag| {
            let (level, mut args) = (&levels[depth], job.args);
            (args.lines, args.count, args.flags) =
                (level.lines, elements(level), args.flags | pass);
            if depth > 0 {
                (args.arrays[0], args.flags) = (totals(depth), args.flags | SF_FROM_PIECES);
            }
            if let Some(target) = to_totals {
                (args.output, args.flags) =
                    (totals(target), args.flags & !(SF_HAS_INIT | SF_EXCLUSIVE) | SF_TO_PIECES);
            }
            if depth + 1 < levels.len() {
                args.lines.table = totals(depth + 1);
            }
            let (blocks, limit) = (
                level.warps.div_ceil((threads / self.width).into()),
                u64::from(u32::MAX / threads),
            );
            if blocks > limit {
                return Err(Error::TooLong {
                    len: job.args.count as usize,
                    limit: job.args.count / blocks * limit,
                });
            }
            // SAFETY: the caller vouches for the operands, and the scratch holds each level's totals.
            unsafe { self.stream().launch(&job.kernel, blocks as u32, threads, &args) }
        };

        let top = levels.len() - 1;
        (0..top).try_for_each(|depth| launch(depth, Some(depth + 1), SF_PASS_TOTALS))?;
        if !scans {
            return launch(top, None, 0);
        }
        (0..=top)
            .rev()
            .try_for_each(|depth| launch(depth, Some(depth).filter(|depth| *depth > 0), 0))
    }

    /// # Safety
    /// The job must have a chain's kernel, and arrays that suit it and the grid.
    unsafe fn chain_columns(&self, mut job: Job, grid: Grid) -> Result<()> {
        let (shape, [count, len, width]) =
            (job.kernel.shape, [grid.blocks, grid.len, grid.width].map(|size| size as u64));
        let pieces = len.div_ceil((shape.thread_count / shape.grain * self.width).into());
        let chains = count * width.div_ceil((SF_STRIP_PACKS * shape.grain).into());
        job.args.lines = sf_lines { count, len, width, pieces, ..sf_lines::default() };
        let tiles = self.tile_count(&job, chains * pieces, 1)?;
        // SAFETY: the caller vouches for the operands, and each chain has no more nodes than its
        // share of one tree over all tiles.
        unsafe { self.look_back(&mut self.lock(), job, shape.max_threads, tiles) }
    }

    /// Cuts lines that `warps` would take whole in steps of `step`, to have up to `wanted` warps.
    fn piece_of(len: u64, step: u64, least: u64, warps: u64, wanted: u64) -> u64 {
        let wanted = (wanted / warps).max(1);
        let piece =
            if len > STEPS_WORTH_CUTTING * step { len.div_ceil(wanted).max(least) } else { len };
        piece.min(LONGEST_PIECE).next_multiple_of(step).min(len)
    }

    fn plan_rows(&self, job: &Job, grid: Grid, len: u64) -> Level {
        let (shape, is_input) = (job.kernel.shape, len == grid.len as u64);
        let (pack, run) = (u64::from(shape.grain), shape.run(is_input));
        let (count, width) = (grid.blocks as u64, u64::from(self.width));
        let lines = sf_lines { count, len, width: 1, piece: len, pieces: 1, ..sf_lines::default() };
        if is_input && len <= pack {
            return Level { lines, warps: count.div_ceil(run / pack * width) };
        }
        let reach = len + if len.is_multiple_of(pack) { 0 } else { pack - 1 };
        // A lane pays for finding its line once, so beyond a few lanes each takes several steps.
        let runs = reach.div_ceil(run).next_power_of_two();
        let group = runs.min((runs / ROW_STEPS).max(FEW_LANES)).min(width);
        let piece = Self::piece_of(
            len,
            group * run,
            PIECE_ROWS.max(4 * group * run),
            (count * group).div_ceil(width),
            LINE_WARPS_PER_UNIT * u64::from(self.device().units),
        );
        let lines = sf_lines { piece, pieces: len.div_ceil(piece), along: group.ilog2(), ..lines };
        Level { lines, warps: (count * lines.pieces * group).div_ceil(width) }
    }

    /// A block takes a piece, which is whole tiles.
    fn plan_narrow(&self, job: &Job, grid: Grid, len: u64, scans: bool) -> Level {
        let (threads, count, width) =
            (u64::from(self.max_threads(&job.kernel)), grid.blocks as u64, grid.width as u64);
        let (shape, is_input) = (job.kernel.shape, len == grid.len as u64);
        let (groups, room) = (threads / width, threads * shape.run(is_input) - SLACK);
        let bytes = if is_input { shape.total_bytes.into() } else { job.element_bytes as u64 };
        assert!(width <= threads && threads <= room, "a tile has an element for each thread");
        // A share that is odd, and not nearly a whole round of the banks, spreads the groups over them.
        let most = ((room / (groups * width)).min(len.div_ceil(groups) + 1) - 1) | 1;
        let spreads =
            |share: &u64| (4..=BANK_BYTES - 4).contains(&(share * width * bytes % BANK_BYTES));
        let share = (1..=most).rev().step_by(2).take(4).find(spreads).unwrap_or(most);
        let is_busy = scans && count >= NARROW_BLOCKS_PER_UNIT * u64::from(self.device().units);
        let least = if is_busy { len.min(LONGEST_PIECE) } else { 4 * PIECE_ROWS };
        let piece = least.next_multiple_of(groups * share).min(len);
        let pieces = len.div_ceil(piece);
        let lines = sf_lines {
            count,
            len,
            width,
            piece,
            pieces,
            along: share as u32,
            ..sf_lines::default()
        };
        Level { lines, warps: count * pieces * (threads / u64::from(self.width)) }
    }

    fn plan_columns(&self, job: &Job, grid: Grid, len: u64, scans: bool) -> Level {
        let pack = u64::from(job.kernel.shape.grain);
        let (run, lanes) = (u64::from(job.kernel.shape.thread_count) / pack, u64::from(self.width));
        let (count, width, packs) =
            (grid.blocks as u64, grid.width as u64, (grid.width as u64).div_ceil(pack));
        // Pieces are long enough for their totals to be small beside the input, or else small anyway.
        let is_small =
            count * len * width * job.element_bytes as u64 <= 4 * run * SMALL_SCRATCH_BYTES;
        let across = packs.next_power_of_two().min(if is_small { lanes / 4 } else { lanes });
        let along = len.div_ceil(run).next_power_of_two().min(lanes / across);
        let group_lanes = count * packs.div_ceil(across) * across * along;
        let least = (4 * along * run).max(if is_small { 0 } else { PIECE_ROWS });
        // A scan in pieces reads the input twice, which only an idle device makes up for.
        let warps = group_lanes.div_ceil(lanes);
        let is_busy = scans && warps >= SCAN_WARPS_PER_UNIT * u64::from(self.device().units);
        let wave = self.wave(&job.kernel) * u64::from(job.kernel.shape.max_threads) / lanes;
        let wanted = match scans {
            true => LINE_WARPS_PER_UNIT * u64::from(self.device().units),
            false if warps * PIECES_IN_ONE_WAVE <= wave => wave,
            false => COLUMN_WAVES * wave,
        };
        let piece =
            Self::piece_of(len, along * run, if is_busy { len } else { least }, warps, wanted);
        let (pieces, along, across) = (len.div_ceil(piece), along.ilog2(), across.ilog2());
        let lines =
            sf_lines { count, len, width, piece, pieces, along, across, ..sf_lines::default() };
        Level { lines, warps: (group_lanes * pieces).div_ceil(lanes) }
    }
}
