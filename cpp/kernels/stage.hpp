// A warp's part of a tile, held in shared memory. Memory is accessed with neighbouring lanes on
// neighbouring vectors, while each lane works on a contiguous run of its own.
#ifndef SCANFOLD_KERNELS_STAGE_HPP
#define SCANFOLD_KERNELS_STAGE_HPP

#include "args.h"
#include "span.hpp"

namespace scanfold {

#ifndef BATCH
#define BATCH 8
#endif
template <int W, class T>
struct Stage {
  static constexpr int kRunPacks = SF_SCAN_THREAD_BYTES / kVectorBytes;
  static constexpr u32 kCount = W * kRunPacks * Pack<T>::kCount;
  // One spare vector after each run puts the lanes' runs in different banks.
  static constexpr int kRunStride = kRunPacks + 1;
  // Packs that pass through a lane's registers at once.
  static constexpr int kBatch = BATCH;

  const Thread<W>& thread;
  Vector* vectors;

  SF_DEVICE Stage(const Thread<W>& thread, Vector* tile)
      : thread(thread), vectors(tile + thread.warp() * W * kRunStride) {}

  SF_DEVICE Vector* own_run() const { return vectors + thread.lane() * kRunStride; }

  SF_DEVICE void load(const T* array, u64 count, u64 first, Pack<T> fill) const {
#ifdef SF_HAS_ASYNC_COPY
    if (reinterpret_cast<u64>(array) % kVectorBytes == 0 && first + kCount <= count) {
      const Vector* from = reinterpret_cast<const Vector*>(array + first) + thread.lane();
      SF_UNROLL
      for (int r = 0; r < kRunPacks; ++r) start_copy_to_shared(striped(r), from + r * W);
      finish_copies();
      return thread.warp_barrier();
    }
#endif
    _Pragma("unroll 1")
    for (int done = 0; done < kRunPacks; done += kBatch) {
      Pack<T> packs[kBatch];
      load_span(thread, array, count, first + done * W * Pack<T>::kCount, fill, packs);
      SF_UNROLL
      for (int r = 0; r < kBatch; ++r) *striped(done + r) = packs[r].bits;
    }
    thread.warp_barrier();
  }

  SF_DEVICE void store(T* array, u64 count, u64 first) const {
    thread.warp_barrier();
    _Pragma("unroll 1")
    for (int done = 0; done < kRunPacks; done += kBatch) {
      Pack<T> packs[kBatch];
      SF_UNROLL
      for (int r = 0; r < kBatch; ++r) packs[r].bits = *striped(done + r);
      store_span(thread, array, count, first + done * W * Pack<T>::kCount, packs);
    }
  }

 private:
  // Where this lane's share of the r-th warp-wide access lives.
  SF_DEVICE Vector* striped(u32 r) const {
    const u32 lane = thread.lane();
    return vectors + (lane + lane / kRunPacks) + (r * W + r * W / kRunPacks);
  }
};

}  // namespace scanfold

#endif
