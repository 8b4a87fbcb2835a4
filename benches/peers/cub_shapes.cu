// CUB on the cases of src/gpu_shapes.rs, on floats. Offsets and keys are computed, which spares it
// reading them.
#define THRUST_CUB_WRAPPED_NAMESPACE shapes
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <cub/cub.cuh>
#include <cuda/std/bit>

#include "device.hpp"

enum Shape {
  kInnerProduct,
  kSquares,
  kAffineScan,
  kPackedAffineScan,
  kSegmentSums,
  kSumsByKey,
  kRowMaxLoc,
  kRowScans
};

struct Times {
  int factor;
  __host__ __device__ int operator()(int at) const { return at * factor; }
};

// Rows are a power of two long.
struct RowOf {
  int shift;
  __host__ __device__ int operator()(int at) const { return at >> shift; }
};

struct ProductAt {
  const float *x, *y;
  __host__ __device__ float operator()(int at) const { return x[at] * y[at]; }
};

struct Square {
  __host__ __device__ float operator()(float value) const { return value * value; }
};

struct Then {
  __host__ __device__ float2 operator()(float2 a, float2 b) const {
    return {a.x * b.x, a.y * b.x + b.y};
  }
  // CUB's look-back is faster on a primitive type.
  __host__ __device__ uint64_t operator()(uint64_t a, uint64_t b) const {
    using ::cuda::std::bit_cast;
    return bit_cast<uint64_t>((*this)(bit_cast<float2>(a), bit_cast<float2>(b)));
  }
};

extern "C" void cub_shape_run(int shape, int count, int row) {
  using namespace shapes::cub;
  namespace thrust = shapes::thrust;
  const Device& d = device();
  size_t bytes = kScratchBytes;
  const float* in = reinterpret_cast<float*>(d.input);
  float *out = reinterpret_cast<float*>(d.output), *result = reinterpret_cast<float*>(d.pinned);
  const auto each = [](auto function) {
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), function);
  };
  const auto starts = each(Times{row});
  const auto keys = each(RowOf{__builtin_ctz(row)});
  const ::cuda::std::plus<float> plus;
  const auto affine_scan = [&](auto* pairs) {
    must(DeviceScan::InclusiveScan(d.scratch, bytes, reinterpret_cast<decltype(pairs)>(d.input),
                                   pairs, Then{}, count / 2, d.stream));
  };
  switch (shape) {
    case kInnerProduct:
      must(DeviceReduce::Sum(d.scratch, bytes, each(ProductAt{in, out}), result, count, d.stream));
      return must(cudaStreamSynchronize(d.stream));
    case kSquares:
      must(DeviceReduce::TransformReduce(d.scratch, bytes, in, result, count, plus, Square{}, 0.f,
                                         d.stream));
      return must(cudaStreamSynchronize(d.stream));
    case kAffineScan:
      return affine_scan(reinterpret_cast<float2*>(out));
    case kPackedAffineScan:
      return affine_scan(reinterpret_cast<uint64_t*>(out));
    case kSegmentSums:
      return must(DeviceSegmentedReduce::Sum(d.scratch, bytes, in, out, count / row, starts,
                                             starts + 1, d.stream));
    case kSumsByKey:
      return must(DeviceReduce::ReduceByKey(d.scratch, bytes, keys, thrust::make_discard_iterator(),
                                            in, out, reinterpret_cast<int*>(d.pinned), plus, count,
                                            d.stream));
    case kRowMaxLoc:
      return must(DeviceSegmentedReduce::ArgMax(d.scratch, bytes, in,
                                                reinterpret_cast<KeyValuePair<int, float>*>(out),
                                                count / row, starts, starts + 1, d.stream));
    default:
      return must(DeviceScan::InclusiveSumByKey(d.scratch, bytes, keys, in, out, count,
                                                ::cuda::std::equal_to<int>{}, d.stream));
  }
}
