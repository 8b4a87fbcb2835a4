// CUB at its best, with scratch reused and sums written to pinned memory, and Thrust as it comes.
// Compiled once for each version of CCCL, which PEER names.
#define THRUST_CUB_WRAPPED_NAMESPACE PEER
#include <thrust/adjacent_difference.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <cub/cub.cuh>

#include "device.hpp"

#define JOIN(a, b) a##_##b
#define NAMED(peer, name) JOIN(peer, name)

struct Minus {
  template <class T>
  __host__ __device__ T operator()(T a, T b) const {
    return T(a - b);
  }
};

extern "C" void NAMED(PEER, cub_run)(int task, int type, size_t offset, size_t len) {
  using namespace PEER::cub;
  const Device& d = device();
  size_t bytes = kScratchBytes;
  with_type(type, [&](auto zero) {
    using T = decltype(zero);
    const T* in = reinterpret_cast<T*>(d.input) + offset;
    T* out = reinterpret_cast<T*>(d.output) + 3 * offset;
    const int count = int(len);
    if (task == kScan) must(DeviceScan::InclusiveSum(d.scratch, bytes, in, out, count, d.stream));
    if (task == kDifference) {
      must(DeviceAdjacentDifference::SubtractLeftCopy(d.scratch, bytes, in, out, count, Minus{},
                                                      d.stream));
    }
    if (task == kDifferenceInPlace) {
      must(DeviceAdjacentDifference::SubtractLeft(d.scratch, bytes, out, count, Minus{}, d.stream));
    }
    if (task == kMaxLoc) {
      must(DeviceReduce::ArgMax(d.scratch, bytes, in, reinterpret_cast<T*>(d.pinned),
                                reinterpret_cast<int64_t*>(d.pinned + 8), count, d.stream));
      must(cudaStreamSynchronize(d.stream));
    }
    if (task == kSum) {
      must(
          DeviceReduce::Sum(d.scratch, bytes, in, reinterpret_cast<T*>(d.pinned), count, d.stream));
      must(cudaStreamSynchronize(d.stream));
    }
  });
}

#if !NEWER
extern "C" void thrust_run(int task, int type, size_t offset, size_t len) {
  namespace thrust = PEER::thrust;
  const Device& d = device();
  const auto policy = thrust::cuda::par_nosync.on(d.stream);
  with_type(type, [&](auto zero) {
    using T = decltype(zero);
    T* out = reinterpret_cast<T*>(d.output) + 3 * offset;
    T* in = task == kDifferenceInPlace ? out : reinterpret_cast<T*>(d.input) + offset;
    if (task == kScan) thrust::inclusive_scan(policy, in, in + len, out);
    if (task == kSum) *reinterpret_cast<T*>(d.pinned) = thrust::reduce(policy, in, in + len, zero);
    if (task == kMaxLoc) {
      *reinterpret_cast<int64_t*>(d.pinned + 8) = thrust::max_element(policy, in, in + len) - in;
      return;
    }
    if (task >= kDifference) thrust::adjacent_difference(policy, in, in + len, out, Minus{});
  });
}
#endif
