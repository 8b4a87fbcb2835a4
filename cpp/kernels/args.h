// What the host passes to every kernel, and the sizes that both sides must agree on.
#ifndef SCANFOLD_KERNELS_ARGS_H
#define SCANFOLD_KERNELS_ARGS_H

enum sf_layout {
  // Fixed by the float order (docs/float-order.md).
  SF_ROW_BYTES = 512,
  SF_PAGE_BYTES = 4096,
  // A scan has fewer than 2^SF_TILE_BITS tiles.
  SF_TILE_BITS = 23,
  // Each look-back slot has whole cache lines to itself, as do the counters that precede them.
  SF_LINE_BYTES = 128,
  SF_HEADER_BYTES = 256,
  // The packs across one tile of a chain of columns.
  SF_STRIP_PACKS = 8,
  // The most that a call passes: arrays, words of captured values, and words of a total.
  SF_ARRAYS = 8,
  SF_CAPTURED_WORDS = 64,
  SF_TOTAL_WORDS = 40,
};

enum sf_flag {
  SF_HAS_INIT = 1,
  SF_EXCLUSIVE = 2,
  SF_RIGHT = 4,
  // The passes of a scan that never waits for another block.
  SF_PASS_TOTALS = 8,
  SF_PASS_GROUPS = 16,
  SF_PASS_FINISH = 32,
  // Each block of a reduce sends its own total to the host.
  SF_HOST_JOINS = 64,
  // A difference that reads its output, and the pass that saves each tile's outer neighbour first.
  SF_IN_PLACE = 128,
  SF_PASS_EDGES = 256,
  // Of positions that tie, the last wins.
  SF_LAST = 512,
  // Every tile starts a line, so none looks back.
  SF_TILES_APART = 1024,
  // The passes that find each tile's first segment, and that join those that cross tiles.
  SF_PASS_PARTITION = 2048,
  SF_PASS_CROSSINGS = 4096,
  // Long lines are cut in pieces, whose totals a launch writes or reads instead of the call's
  // arrays.
  SF_TO_PIECES = 8192,
  SF_FROM_PIECES = 16384,
  // A scan with a built-in operator stores the total of its input alone.
  SF_TOTAL_OMITS_INIT = 32768,
  // Each thread of a scan takes its grain of elements.
  SF_SHORT_TILES = 65536,
  // A kernel that was compiled at run time only writes its shape.
  SF_PASS_DESCRIBE = 131072,
};

typedef enum sf_operation {
  SF_ADD,
  SF_SUBTRACT,
  SF_MULTIPLY,
  SF_LEAST,
  SF_AND,
  SF_XOR,
} sf_operation;

// Maps an element's bits to an unsigned key, so that one kernel serves several operators:
// key = ((negative ? bits ^ magnitude : bits) ^ flip) + bias.
typedef struct sf_key {
  unsigned long long magnitude;
  unsigned long long flip;
  unsigned long long bias;
} sf_key;

// How a call divides its input. Along an axis, the input is `count` blocks of `len` rows of
// `width`.
typedef struct sf_lines {
  unsigned long long count;
  unsigned long long len;
  unsigned long long width;
  // The length of a piece along the axis, or of a tile, and the pieces in a line.
  unsigned long long piece;
  unsigned long long pieces;
  // Logarithms of the lanes that work together along a line, and across neighbouring lines. For
  // narrow columns, `along` is the rows of a tile that one thread takes.
  unsigned along;
  unsigned across;
  // Segments: each tile's first. Columns: the carries out of the pieces.
  void* table;
  // Mapped memory, for a mark that offsets are bad or for the number of runs.
  void* report;
} sf_lines;

typedef struct sf_args {
  void* output;
  void* second_output;
  void* scratch;
  unsigned long long count;
  unsigned long long output_count;
  // If the arrays are a window on longer ones: the elements before it, and after it.
  unsigned long long outside[2];
  // For a whole array. Unless they are null, init is read from one and the total stored at the
  // other.
  const void* start;
  void* total;
  // Of a built-in operator.
  sf_key key;
  sf_operation operation;
  unsigned flags;
  // Scan: tiles in all. Reduce: pages per block. Difference: elements per tile.
  unsigned extent;
  // Scan: the level that SF_PASS_GROUPS reads. Reduce: the result's tag.
  unsigned detail;
  sf_lines lines;
  const void* arrays[SF_ARRAYS];
  unsigned init[SF_TOTAL_WORDS];
  unsigned captured[SF_CAPTURED_WORDS];
} sf_args;

// What the host must know of a kernel to plan its launches.
typedef struct sf_shape {
  unsigned max_threads;
  // The elements that one thread takes of a tile, a page or a step.
  unsigned thread_count;
  // The size of what one block leaves in scratch memory for others. Narrow columns: of an element
  // of the input's tile.
  unsigned total_bytes;
  // Reduce: the most pages for one block. Rows and columns: the elements in a pack. Scan: a smaller
  // `thread_count` for short inputs, or zero.
  unsigned grain;
  // The blocks that a compute unit holds at once, for columns and for a reduce in any order. Else
  // zero.
  unsigned blocks_per_unit;
  // Rows and narrow columns: `thread_count` for the totals of pieces.
  unsigned totals_thread_count;
} sf_shape;

#endif
