// What the host passes to every kernel, and the sizes that both sides must agree on.
#ifndef SCANFOLD_KERNELS_ARGS_H
#define SCANFOLD_KERNELS_ARGS_H

#ifndef SCAN_R
#define SCAN_R 16
#endif
#ifndef SCAN_T
#define SCAN_T 256
#endif
#ifndef SCAN_B
#define SCAN_B 3
#endif
#ifndef DIFF_R
#define DIFF_R 4
#endif
#ifndef SLOT
#define SLOT 128
#endif
enum sf_layout {
  // Fixed by the float order (docs/float-order.md).
  SF_LINE_BYTES = 64,
  SF_PAGE_BYTES = 4096,

  // Bytes that one thread holds in registers, and the largest block.
  SF_SCAN_THREAD_BYTES = 16 * SCAN_R,
  SF_SCAN_THREADS = SCAN_T,
  SF_DIFFERENCE_THREAD_BYTES = 16 * DIFF_R,
  SF_DIFFERENCE_THREADS = 512,
  SF_REDUCE_THREADS = 256,
  SF_REDUCE_BLOCK_PAGES = 1024,

  // Each look-back slot has a cache line to itself, as do the counters that precede them.
  SF_SLOT_BYTES = SLOT,
  SF_HEADER_BYTES = 256,
};

enum sf_flag {
  SF_HAS_INIT = 1,
  SF_EXCLUSIVE = 2,
  SF_RIGHT = 4,
  // The passes of a scan that never waits for another block.
  SF_PASS_TOTALS = 8,
  SF_PASS_GROUPS = 16,
  SF_PASS_FINISH = 32,
};

// Maps an element's bits to an unsigned key, so that one kernel serves several operators:
// key = ((negative ? bits ^ magnitude : bits) ^ flip) + bias.
typedef struct sf_key {
  unsigned long long magnitude;
  unsigned long long flip;
  unsigned long long bias;
} sf_key;

typedef struct sf_args {
  const void* input;
  void* output;
  void* scratch;
  unsigned long long count;
  unsigned long long init;
  sf_key key;
  unsigned flags;
  // Scan: tiles in all. Reduce: pages per block. Edges: elements per tile.
  unsigned extent;
  // Scan: tiles to prefetch ahead, or the level of SF_PASS_GROUPS. Reduce: the result's tag.
  unsigned detail;
} sf_args;

#endif
