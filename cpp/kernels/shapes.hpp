// The tuning that must be known when kernels are compiled. The rest is in backends/gpu/tuning.rs.
#ifndef SCANFOLD_KERNELS_SHAPES_HPP
#define SCANFOLD_KERNELS_SHAPES_HPP

#include "input.hpp"
#include "operators.hpp"

namespace scanfold {

struct Shape {
  u32 threads;          // in the largest block
  int packs;            // that each thread holds
  int blocks_per_unit;  // that should fit on a compute unit, which caps the registers
};

#if SF_LANGUAGE_CUDA
// Measured on an H100 and an H200. Look-back stalls blocks, so memory stays busy only with four
// 64 KiB tiles on each unit. Sums take the faster shape, which takes twice as long to compile.
constexpr Shape kScanShape{256, 8, 4};
// Unpacking narrow elements takes more registers.
constexpr Shape kNarrowScanShape{256, 8, 3};
constexpr Shape kSumScanShape{128, 16, 4};
constexpr Shape kDifferenceShape{512, 4, 2};
constexpr Shape kTileShape{256, 11, 4};
// Long runs gain from a fifth tile on each unit. A spare tile of more packs would spill.
constexpr Shape kLongTileShape{128, 21, 5};
constexpr Shape kPairedTileShape{128, 19, 4};
#elif SF_LANGUAGE_HIP
// Not measured.
constexpr Shape kScanShape{256, 8, 1};
constexpr Shape kNarrowScanShape = kScanShape, kSumScanShape = kScanShape;
constexpr Shape kDifferenceShape{512, 4, 1};
constexpr Shape kTileShape{256, 5, 1};
constexpr Shape kLongTileShape = kTileShape, kPairedTileShape = kTileShape;
#else
// Not measured. A sub-group on an Intel GPU has only 4 KiB of registers.
constexpr Shape kScanShape{256, 4, 1};
constexpr Shape kNarrowScanShape = kScanShape, kSumScanShape = kScanShape;
constexpr Shape kDifferenceShape{256, 2, 1};
constexpr Shape kTileShape{128, 9, 1};
constexpr Shape kLongTileShape = kTileShape, kPairedTileShape = kTileShape;
#endif
// Whether a scan holds its tiles in both registers and shared memory.
constexpr bool kScanParks = SF_LANGUAGE_CUDA;
// The packs of these follow from the page size, and from the input.
constexpr Shape kReduceShape{256, 0, 4};
constexpr Shape kRowsShape{128, 0, 8};
constexpr Shape kColumnsShape{256, 0, 4};
// Its threads follow from the width.
constexpr Shape kChainShape{0, SF_LANGUAGE_CUDA ? 22 : SF_LANGUAGE_HIP ? 12 : 4, 2};
constexpr int kChainParkedPacks = SF_LANGUAGE_CUDA ? 10 : 0;

// A sum's scan of few tiles holds this many packs in all, or as usual if it is zero.
constexpr int kShortScanPacks = SF_LANGUAGE_CUDA ? 8 : 0;
// How far ahead to prefetch: the input of a kernel that writes as much as it reads, and offsets.
// Kernels that only read lose by it.
constexpr u32 kPrefetchBytes = 2 << 20;
constexpr u32 kPrefetchTiles = 64;

// Elements that a thread reads from a tile at once, where they are not neighbours in a pack.
constexpr int kStridedUnroll = SF_LANGUAGE_SYCL ? 1 : 4;

// Packs of integers that are scanned together. More need fewer shuffles, but delay the first store.
template <class T>
constexpr int kScanGroup = sizeof(T) == 2 || sizeof(T) == 4 ? 4 : 16;
// Packs of floats that take each step side by side.
template <class T>
constexpr int kScanAbreast = sizeof(T) == 4 ? 4 : 8;

// Columns with wider packs, and their scans, need more registers.
template <int PackBytes, bool Scans>
constexpr int kColumnBlocksPerUnit = PackBytes <= 16 ? kColumnsShape.blocks_per_unit - Scans
                                     : Scans || PackBytes > 96 ? 1
                                     : PackBytes > 48          ? 2
                                                               : 3;

template <class Op, class In>
constexpr Shape kScanShapeOf = sizeof(typename Op::Value) < 4 ? kNarrowScanShape : kScanShape;
template <class T>
constexpr Shape kScanShapeOf<Add<T>, Array<T, 0>> = kSumScanShape;

}  // namespace scanfold

#endif
