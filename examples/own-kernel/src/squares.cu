// One source for CUDA and HIP.
#include <scanfold/detect.hpp>

#if SF_LANGUAGE_HIP
#include <hip/hip_runtime.h>
#define RUNTIME(name) hip##name
#define EXPORT extern "C" __attribute__((visibility("default")))
#else
#define RUNTIME(name) cuda##name
#define EXPORT extern "C"
#endif

__global__ void square(unsigned* out) { out[blockIdx.x] = blockIdx.x * blockIdx.x; }

EXPORT bool squares(unsigned* out, unsigned count) {
  unsigned* device = nullptr;
  if (RUNTIME(Malloc)(&device, count * sizeof *out) != RUNTIME(Success)) return false;
  square<<<count, 1>>>(device);
  const bool worked =
      RUNTIME(GetLastError)() == RUNTIME(Success) &&
      RUNTIME(Memcpy)(out, device, count * sizeof *out, RUNTIME(MemcpyDefault)) == RUNTIME(Success);
  return RUNTIME(Free)(device) == RUNTIME(Success) && worked;
}
