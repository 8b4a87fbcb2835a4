//! Sizes chosen for speed, on Zen 3, Zen 5 and Sapphire Rapids. None changes the float order, though
//! some change how a line or a closure is associated.

use super::Level;

/// A chunk is read twice, so a few of them must fit in a core's L2 cache. A power of two, because
/// the float order needs aligned blocks.
pub const CHUNK_BYTES: usize = 128 << 10;

/// So much of an input, and its output, stays in a core's cache between two sweeps.
const CACHED_BYTES: usize = 1 << 20;
#[cfg(target_arch = "x86_64")]
const FAST_SHARED_BYTES: usize = 8 << 20;

/// The same for a team. The shared cache is fast on CPUs that stop at AVX2, and on AMD's, which alone
/// have SSE4a.
#[inline]
pub fn cached_bytes(level: Level, threads: usize) -> usize {
    let shared = match level {
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(_) => FAST_SHARED_BYTES,
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(_) if is_x86_feature_detected!("sse4a") => FAST_SHARED_BYTES,
        _ => 0,
    };
    (threads * CACHED_BYTES).max(shared)
}

/// A thread's least share, which is more for a plain read. Waking any helper takes as long as several
/// shares, so a call needs this many.
pub const BYTES_PER_THREAD: usize = 64 << 10;
pub const READ_BYTES_PER_THREAD: usize = 128 << 10;
pub const LEAST_SHARES: usize = 16;

/// A chunk and a share for closures, which take at least a cycle for each element whatever its size.
pub const CLOSURE_CHUNK: usize = 8 << 10;

/// With so few threads, scanning every element twice would lose to a plain loop.
pub const FEW_THREADS: usize = 4;

/// How long a thread spins for another, in rounds of `spin_loop`, before it does something else.
pub const PATIENCE: u32 = 1000;

/// Outputs from this size on bypass the cache.
pub const UNCACHED_OUTPUT_BYTES: usize = 32 << 20;

/// Below this many elements, a plain loop beats choosing an instruction set.
pub const SHORT: usize = 32;

/// Below this, reaching an aligned address costs more than it saves.
pub const ALIGNED_FROM_BYTES: usize = 1024;

/// How far ahead of a sequential read to prefetch. The hardware stops at each page boundary.
pub const PREFETCH_BYTES: usize = 4096;
pub const OUTPUT_PREFETCH_BYTES: usize = 1024;
/// A loop over lines prefetches this much at a time.
pub const PREFETCHED_AT_ONCE: std::ops::Range<usize> = 256..2048;

/// Memory serves this many streams, read side by side, a quarter faster than one, unless they are short.
/// The loops are written out for four.
pub const STREAMS: usize = 4;
pub const STREAMS_FROM_BYTES: usize = 16 << 10;
/// The float order takes more loads to read streams, so it does only for inputs that no cache holds.
pub const FETCH_FROM_BYTES: usize = 32 << 20;

/// Streams have been measured with AVX2 alone.
pub const fn has_streams(vector_bytes: usize) -> bool {
    vector_bytes == 32
}

/// How far a reduction prefetches, if at all. With AVX2, the hardware alone follows a sequential read
/// best, and the strides within a page need more lead.
pub const fn reduction_prefetch_bytes(vector_bytes: usize, is_sequential: bool) -> usize {
    match (vector_bytes, is_sequential) {
        (32, true) => 0,
        (32, false) => 2 * PREFETCH_BYTES,
        _ => PREFETCH_BYTES,
    }
}

/// With AVX2 the strides need it even from the second cache.
#[inline(always)]
pub fn reduction_prefetches(vector_bytes: usize, is_sequential: bool, bytes: usize) -> bool {
    is_large(bytes) || (vector_bytes == 32 && !is_sequential && bytes > 128 << 10)
}

/// Smaller inputs are likely to be in a cache, and are not prefetched.
#[inline(always)]
pub fn is_large(bytes: usize) -> bool {
    bytes >= 8 << 20
}

/// A lazy input is evaluated in blocks that fit the first cache, or in chunks of a whole stage.
/// Both are powers of two, and whole pages of the float order.
pub const BLOCK_BYTES: usize = 8 << 10;
pub const STAGE_BYTES: usize = 64 << 10;
/// A bitmap that is zipped with another input becomes this many bools at a time.
pub const UNPACKED_BITS: usize = 2048;

/// Rows this short are vectorised across one another, if their code is plain.
pub const PLAIN_ROW: usize = 4;
/// Shorter rows are reduced in loops of their own, but bytes only if reading past them is no faster.
pub const SHORT_ROW: usize = 64;
pub const SHORT_BYTE_ROW: usize = 16;
/// A shorter line is folded in the loop over lines, and a longer one by a call to its kernel.
pub const INLINE_FOLD_BYTES: usize = 512;
/// Up to this length, the keys of a line of floats cost less than a mispredicted loop.
pub const KEYED_LINE: usize = 16;
/// A pairwise total takes this many elements through each step. A power of two.
pub const PAIRWISE_BLOCK: usize = 512;
/// A search for an extreme reads this much a second time.
pub const LOCATE_BLOCK_BYTES: usize = 4096;
/// It passes over this many vectors at a time, until they have what it wants.
pub const SKIPPED_VECTORS: usize = 4;

/// Columns go in strips this wide, whose totals stay in the first cache. Narrow rows go several abreast,
/// up to this size.
pub const STRIP_BYTES: usize = 16 << 10;
pub const NARROW_BYTES: usize = 4096;
/// Columns are cut until there are this many tasks, but none smaller than this, and into no piece so
/// short that its totals would pass 1% of it.
pub const COLUMN_TASKS: usize = 64;
pub const COLUMN_TASK_BYTES: usize = 256 << 10;
pub const PIECE_ROWS: usize = 128;
/// The pieces that one of a few threads totals before it scans them.
pub const ROUND_PIECES: usize = 3;
/// Fewer columns than this are gathered into lines, if their elements are not their totals.
pub const GATHERED_COLUMNS: usize = 16;
/// From this many elements on, a search down columns has loops of its own. Its rows abreast are joined
/// in scalar code, so it has only one for each so many.
pub const SEARCHED_ELEMENTS: usize = 512;
pub const SEARCHED_ROWS_ABREAST: usize = 64;
/// Up to this many columns are swept in groups, so many rows at a time.
pub const GROUPED_COLUMNS: usize = 128;
pub const GROUPED_ROWS: usize = 32;
