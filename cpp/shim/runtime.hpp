// CUDA's and HIP's runtimes under one set of names.
#ifndef SCANFOLD_SHIM_RUNTIME_HPP
#define SCANFOLD_SHIM_RUNTIME_HPP

#include "common.hpp"

#if SF_LANGUAGE_CUDA
#define SF_RUNTIME(name) cuda##name
#else
#define SF_RUNTIME(name) hip##name
#endif

#define SF_TRY(call)                                                     \
  do {                                                                   \
    if (const sf_status status = ::scanfold::check(call)) return status; \
  } while (0)

struct sf_stream {
  int device;
  SF_RUNTIME(Stream_t) handle;
  bool is_adopted;
  // CUDA only: the stream's context, and whether that is its device's primary one for certain.
  void* context;
  bool is_primary;
};

namespace scanfold {

using Error = SF_RUNTIME(Error_t);

inline sf_status classify(Error error) {
  switch (error) {
#if SF_LANGUAGE_CUDA
    case cudaErrorMemoryAllocation:
      return SF_OUT_OF_MEMORY;
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorInvalidDeviceFunction:
      return SF_NO_CODE;
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
      return SF_NO_DRIVER;
#else
    case hipErrorOutOfMemory:
      return SF_OUT_OF_MEMORY;
    case hipErrorNoBinaryForGpu:
    case hipErrorInvalidDeviceFunction:
      return SF_NO_CODE;
#endif
    default:
      return SF_FAILED;
  }
}

inline sf_status check(Error error) {
  if (error == SF_RUNTIME(Success)) return SF_OK;
  // The runtime also remembers the error, and a vendor library would take it for its own.
  (void)SF_RUNTIME(GetLastError)();
  return fail(classify(error), SF_RUNTIME(GetErrorName)(error), SF_RUNTIME(GetErrorString)(error));
}

// Runs the vendor library on the stream's device, which must be current.
template <class T>
sf_status run_vendor(sf_stream* stream, sf_call id, const sf_args& args, size_t& scratch_bytes);

}  // namespace scanfold

#endif
