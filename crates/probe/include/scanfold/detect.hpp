// Classifies the compiler, the language and the compilation pass. Every macro is 0 or 1.
// It includes nothing, so that the preprocessor alone can identify a toolchain.
#ifndef SCANFOLD_DETECT_HPP
#define SCANFOLD_DETECT_HPP

// Compiler: exactly one is set, or none for an unknown compiler. Those that imitate others come
// first: nvcc passes on its host compiler's macros, and Clang and nvc++ both define __GNUC__.
#if defined(__NVCC__) || defined(__CUDACC_RTC__)
#define SF_COMPILER_ID 1
#elif defined(__NVCOMPILER)
#define SF_COMPILER_ID 2
#elif defined(__clang__) && defined(__HIP__)
#define SF_COMPILER_ID 3
#elif defined(__clang__)
#define SF_COMPILER_ID 4
#elif defined(_MSC_VER)
#define SF_COMPILER_ID 5
#elif defined(__GNUC__)
#define SF_COMPILER_ID 6
#else
#define SF_COMPILER_ID 0
#endif
#define SF_COMPILER_NVCC (SF_COMPILER_ID == 1)
#define SF_COMPILER_NVCXX (SF_COMPILER_ID == 2)
#define SF_COMPILER_HIP_CLANG (SF_COMPILER_ID == 3)
#define SF_COMPILER_CLANG (SF_COMPILER_ID == 4)
#define SF_COMPILER_MSVC (SF_COMPILER_ID == 5)
#define SF_COMPILER_GCC (SF_COMPILER_ID == 6)

// Language: exactly one is set. SYCL comes first, since AdaptiveCpp builds it on CUDA or HIP.
#if defined(SYCL_LANGUAGE_VERSION) || defined(__ACPP__) || defined(__ADAPTIVECPP__)
#define SF_LANGUAGE_ID 3
#elif defined(__HIP__) || defined(__HIPCC_RTC__)
#define SF_LANGUAGE_ID 2
#elif defined(__CUDACC__) || defined(__CUDACC_RTC__) || defined(__CUDA__)
#define SF_LANGUAGE_ID 1
#else
#define SF_LANGUAGE_ID 0
#endif
#define SF_LANGUAGE_CXX (SF_LANGUAGE_ID == 0)
#define SF_LANGUAGE_CUDA (SF_LANGUAGE_ID == 1)
#define SF_LANGUAGE_HIP (SF_LANGUAGE_ID == 2)
#define SF_LANGUAGE_SYCL (SF_LANGUAGE_ID == 3)

// Pass: exactly one is set. A CUDA, HIP or SYCL host pass under Clang also defines the device's
// target macros (__NVPTX__, __AMDGCN__), so these count only in a device pass or in plain C++.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__) || \
    SF_LANGUAGE_CXX
#define SF_TARGET_MACROS_APPLY 1
#else
#define SF_TARGET_MACROS_APPLY 0
#endif

// nvc++ and AdaptiveCpp's generic target compile host and device code in a single pass.
#if SF_COMPILER_NVCXX && defined(_NVHPC_STDPAR_GPU)
#define SF_PASS_ID 9
#elif SF_COMPILER_NVCXX && (defined(_NVHPC_CUDA) || defined(__CUDACC__))
#define SF_PASS_ID 7
#elif SF_COMPILER_NVCXX && (defined(__NVCOMPILER_OPENMP_GPU) || defined(__NVCOMPILER_OPENACC_GPU))
#define SF_PASS_ID 8
#elif defined(__ACPP_ENABLE_LLVM_SSCP_TARGET__)
#define SF_PASS_ID 6
#elif SF_COMPILER_GCC && (defined(__nvptx__) || defined(__AMDGCN__))
#define SF_PASS_ID 5
#elif SF_LANGUAGE_CUDA && defined(__CUDA_ARCH__)
#define SF_PASS_ID 1
#elif SF_TARGET_MACROS_APPLY && defined(__NVPTX__)
#define SF_PASS_ID 2
#elif SF_TARGET_MACROS_APPLY && defined(__AMDGCN__)
#define SF_PASS_ID 3
#elif SF_TARGET_MACROS_APPLY && (defined(__SPIR__) || defined(__SPIRV__))
#define SF_PASS_ID 4
#else
#define SF_PASS_ID 0
#endif
#define SF_PASS_HOST (SF_PASS_ID == 0)
#define SF_PASS_CUDA (SF_PASS_ID == 1)
#define SF_PASS_NVPTX (SF_PASS_ID == 2)
#define SF_PASS_AMDGCN (SF_PASS_ID == 3)
#define SF_PASS_SPIRV (SF_PASS_ID == 4)
#define SF_PASS_GCC_OFFLOAD (SF_PASS_ID == 5)
#define SF_PASS_ACPP_GENERIC (SF_PASS_ID == 6)
#define SF_PASS_NVCXX_CUDA (SF_PASS_ID == 7)
#define SF_PASS_NVCXX_OFFLOAD (SF_PASS_ID == 8)
#define SF_PASS_NVCXX_STDPAR (SF_PASS_ID == 9)

// Whether this pass may generate GPU code. Define it as 0 or 1 to overrule the guess, as for
// SPIR-V that will run on a CPU.
#ifndef SF_IS_GPU
#define SF_IS_GPU (!SF_PASS_HOST)
#endif

#endif
