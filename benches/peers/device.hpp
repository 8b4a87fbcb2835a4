// The memory and stream that the GPU peers share.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "case.hpp"

struct Device {
  cudaStream_t stream;
  // A reduction leaves its value at the start of `pinned`, and its position 8 bytes in.
  char *input, *output, *scratch, *pinned;
};
constexpr size_t kScratchBytes = 64 << 20;

const Device& device();

inline void must(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "a peer failed: %s\n", cudaGetErrorString(error));
  abort();
}
