// The C++ parallel algorithms, and the fastest plain read.
#include <algorithm>
#include <execution>
#include <numeric>

#include "case.hpp"

extern "C" void tbb_run(int task, int type, const void* input, void* output, size_t len) {
  const auto policy = std::execution::par_unseq;
  with_type(type, [&](auto zero) {
    using T = decltype(zero);
    const T* in = static_cast<const T*>(input);
    T* out = static_cast<T*>(output);
    if (task == kScan) std::inclusive_scan(policy, in, in + len, out, std::plus<T>{}, zero);
    if (task == kSum) *out = std::reduce(policy, in, in + len, zero, std::plus<T>{});
    if (task == kMaxLoc) *out = *std::max_element(policy, in, in + len);
    if (task == kDifference) std::adjacent_difference(policy, in, in + len, out, std::minus<T>{});
  });
}

extern "C" uint8_t read_bytes(const uint8_t* bytes, size_t len) {
  uint8_t lanes[256] = {}, all = 0;
  for (size_t at = 0; at + sizeof lanes <= len; at += sizeof lanes) {
    for (size_t lane = 0; lane < sizeof lanes; ++lane) lanes[lane] ^= bytes[at + lane];
  }
  for (const uint8_t lane : lanes) all ^= lane;
  return all;
}

// memcpy is slow on some CPUs when its arrays are nearly a whole number of pages apart.
extern "C" void copy_bytes(const uint8_t* from, uint8_t* to, size_t len, uint8_t zero) {
  for (size_t at = 0; at < len; ++at) to[at] = from[at] ^ zero;
}
