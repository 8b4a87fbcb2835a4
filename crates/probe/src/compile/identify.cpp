// Only ever preprocessed: what is left names the language and the compiler.
#include <scanfold/detect.hpp>

// clang-format off
#if SF_LANGUAGE_CUDA && SF_COMPILER_NVCC
scanfold_found_cuda nvcc __CUDACC_VER_MAJOR__ . __CUDACC_VER_MINOR__ . __CUDACC_VER_BUILD__
#elif SF_LANGUAGE_HIP
#include <hip/hip_version.h>
scanfold_found_hip HIP HIP_VERSION_MAJOR . HIP_VERSION_MINOR on Clang __clang_major__
#elif SF_LANGUAGE_SYCL && (defined(__ACPP__) || defined(__ADAPTIVECPP__))
scanfold_found_sycl AdaptiveCpp
#elif SF_LANGUAGE_SYCL && defined(__INTEL_LLVM_COMPILER)
scanfold_found_sycl icpx __INTEL_LLVM_COMPILER
#elif SF_LANGUAGE_SYCL
scanfold_found_sycl Clang __clang_major__ . __clang_minor__
#endif
