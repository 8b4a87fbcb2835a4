// The peers' memory, and the GPU's floors: a copy, and a kernel that only reads.
#include <cstring>

#include "device.hpp"

constexpr size_t kArrayBytes = (size_t(1) << 30) + 4096, kPinnedBytes = 64;

const Device& device() {
  static const Device shared = [] {
    Device made;
    must(cudaStreamCreateWithFlags(&made.stream, cudaStreamNonBlocking));
    must(cudaMalloc(&made.input, kArrayBytes));
    must(cudaMalloc(&made.output, kArrayBytes));
    must(cudaMalloc(&made.scratch, kScratchBytes));
    must(cudaMallocHost(&made.pinned, kPinnedBytes));
    return made;
  }();
  return shared;
}

constexpr int kThreads = 512, kLoads = 8;

__global__ void read_all(const uint4* input, size_t count, unsigned* unlikely) {
  unsigned bits = 0;
#pragma unroll
  for (int i = 0; i < kLoads; ++i) {
    const size_t at = (size_t(blockIdx.x) * kLoads + i) * kThreads + threadIdx.x;
    const uint4 v = at < count ? input[at] : uint4{};
    bits ^= v.x ^ v.y ^ v.z ^ v.w;
  }
  if (bits == 0x12345678) *unlikely = bits;
}

extern "C" void peer_wait() { must(cudaStreamSynchronize(device().stream)); }

extern "C" void peer_upload(const void* from, size_t bytes) {
  if (bytes > kArrayBytes) abort();
  must(cudaMemcpy(device().input, from, bytes, cudaMemcpyDefault));
  must(cudaMemcpy(device().output, device().input, bytes, cudaMemcpyDefault));
  must(cudaDeviceSynchronize());
}

// Overwrites earlier results. A peer that reads the output gets a copy of the input there.
extern "C" void peer_poison(bool reads_output) {
  constexpr int kPoison = 0x55;
  const Device& d = device();
  must(reads_output ? cudaMemcpyAsync(d.output, d.input, kArrayBytes, cudaMemcpyDefault, d.stream)
                    : cudaMemsetAsync(d.output, kPoison, kArrayBytes, d.stream));
  peer_wait();
  memset(d.pinned, kPoison, kPinnedBytes);
}

extern "C" void peer_download(void* to, bool from_pinned, size_t start, size_t bytes) {
  if (start + bytes > (from_pinned ? kPinnedBytes : kArrayBytes)) abort();
  const Device& d = device();
  peer_wait();
  must(cudaMemcpy(to, (from_pinned ? d.pinned : d.output) + start, bytes, cudaMemcpyDefault));
}

extern "C" void floor_run(int task, size_t bytes) {
  const Device& d = device();
  if (task != kSum && task != kMaxLoc)
    return must(cudaMemcpyAsync(d.output, d.input, bytes, cudaMemcpyDefault, d.stream));
  const size_t count = bytes / sizeof(uint4);
  read_all<<<count / (kThreads * kLoads) + 1, kThreads, 0, d.stream>>>(
      reinterpret_cast<const uint4*>(d.input), count, reinterpret_cast<unsigned*>(d.scratch));
  peer_wait();
}

extern "C" void floor_copy(void* host, size_t bytes, bool to_host) {
  const Device& d = device();
  must(cudaMemcpyAsync(to_host ? host : d.input, to_host ? d.input : host, bytes, cudaMemcpyDefault,
                       d.stream));
  peer_wait();
}

extern "C" void floor_exchange(const void* from, void* to, size_t bytes) {
  const Device& d = device();
  must(cudaMemcpyAsync(d.input, from, bytes, cudaMemcpyDefault, d.stream));
  must(cudaMemcpyAsync(to, d.output, bytes, cudaMemcpyDefault, cudaStreamPerThread));
  must(cudaDeviceSynchronize());
}
