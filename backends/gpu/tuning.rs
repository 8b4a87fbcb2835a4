//! Launch sizes that affect speed and nothing else. Measured on an H100 and an H200. What must be
//! known at compile time is in cpp/kernels/shapes.hpp.

/// Blocks shrink until each compute unit has this many, so that small inputs use the whole device.
pub const SCAN_BLOCKS_PER_UNIT: u64 = 1;
pub const DIFFERENCE_BLOCKS_PER_UNIT: u64 = 2;
pub const REDUCE_BLOCKS_PER_UNIT: u64 = 16;

/// Up to this many tiles, a scan is quicker in short ones.
pub const SHORT_SCAN_BLOCKS_PER_UNIT: u64 = 3;

/// From this size on, a scan with an `op!` gains from taking its tiles in pairs.
pub const PAIRED_FROM_BYTES: usize = 256 << 20;

/// No smaller, or look-back slots would pass 1% of the input.
pub const SMALLEST_TILE_BYTES: u64 = 16 << 10;

/// While the tagged totals of a reduce's blocks fit in this, the host joins them sooner than the device
/// would. For that a warp takes up to so many pages.
pub const HOST_JOINED_BYTES: usize = 512;
pub const HOST_JOINED_WARP_PAGES: u64 = 2;

/// Rounds of `spin_loop` to watch for a result before asking the driver to wait.
pub const POLL_ROUNDS: u32 = 1 << 15;

/// Freed memory is kept up to this fraction of the device's, in at most this many blocks.
pub const CACHED_FRACTION: u64 = 32;
pub const CACHED_BLOCKS: usize = 64;

/// Rows and columns are cut in pieces until each unit has this many warps, if a whole line would take
/// more than so many steps.
pub const LINE_WARPS_PER_UNIT: u64 = 256;
pub const STEPS_WORTH_CUTTING: u64 = 8;
/// A reduction of columns has many totals to each piece, and gains from fewer: one wave of blocks if
/// there are enough pieces to nearly fill it, or else so many waves.
pub const PIECES_IN_ONE_WAVE: u64 = 8;
pub const COLUMN_WAVES: u64 = 3;
/// With this many, a scan of columns is not cut.
pub const SCAN_WARPS_PER_UNIT: u64 = 12;
/// Shorter pieces would have totals of over 1% of the input, which only this much may be.
pub const PIECE_ROWS: u64 = 128;
pub const SMALL_SCRATCH_BYTES: u64 = 1 << 20;

/// Rows of up to this size are reduced in tiles, unless their vectors would share banks there.
pub const SHORT_ROW_BYTES: usize = 320;

/// A row that is longer than this many lanes take at once gives each lane this many steps.
pub const FEW_LANES: u64 = 4;
pub const ROW_STEPS: u64 = 4;

/// Columns are scanned in one pass if a row, and all blocks' rows together, are within this range, and
/// if there are this many rows.
pub const CHAINED_ROW_BYTES: std::ops::Range<usize> = 64..768 << 10;
pub const CHAINED_ROWS: usize = 256;

/// Up to this many columns go through tiles, if a block of them has this many bytes. With this many
/// blocks for each unit, their scan is not cut.
pub const NARROW_COLUMNS: usize = 64;
pub const NARROW_BLOCK_BYTES: usize = 16 << 10;
pub const NARROW_BLOCKS_PER_UNIT: u64 = 16;

/// Host arrays with this many bytes between them cross the bus in about this many windows, each of
/// a size within this range, and so many at once.
pub const WINDOWED_BYTES: usize = 8 << 20;
pub const WINDOWS: usize = 8;
pub const WINDOW_BYTES: std::ops::RangeInclusive<usize> = 4 << 20..=16 << 20;
pub const SLOTS: usize = 4;
