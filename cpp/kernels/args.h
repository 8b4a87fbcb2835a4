// What the host passes to every kernel, and the sizes that both sides must agree on.
#ifndef SCANFOLD_KERNELS_ARGS_H
#define SCANFOLD_KERNELS_ARGS_H

enum sf_layout {
  // Fixed by the float order (docs/float-order.md).
  SF_ROW_BYTES = 512,
  SF_PAGE_BYTES = 4096,
  // The most pages that one block of a reduce takes.
  SF_REDUCE_BLOCK_PAGES = 1024,
  // A scan has fewer than 2^SF_TILE_BITS tiles.
  SF_TILE_BITS = 23,
  // Each look-back slot has a cache line to itself, as do the counters that precede them.
  SF_SLOT_BYTES = 128,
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
  // Each block of a reduce sends its own total to the host.
  SF_HOST_JOINS = 64,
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
  // Scan: the level that SF_PASS_GROUPS reads. Reduce: the result's tag.
  unsigned detail;
} sf_args;

#endif
