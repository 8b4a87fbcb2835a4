// How a kernel is named and entered, whether it is compiled with the crate or at run time.
#ifndef SCANFOLD_SHIM_ENTRY_HPP
#define SCANFOLD_SHIM_ENTRY_HPP

#include "../kernels/args.h"
#include "../target.hpp"

namespace scanfold {

// A kernel's name is the text of these arguments. The width differs between device passes, so it
// stays out.
template <template <int, class...> class Algorithm, class... Parts>
struct Entry {
  template <int W>
  using Kernel = Algorithm<W, Parts...>;
};

#if !SF_LANGUAGE_SYCL
// HIP's second bound counts waves on each SIMD unit, not blocks, so it is left out.
#if SF_LANGUAGE_CUDA
#define SF_BOUNDS(Kernel) __launch_bounds__(Kernel::kShape.max_threads, Kernel::kBlocksPerUnit)
#else
#define SF_BOUNDS(Kernel) __launch_bounds__(Kernel::kShape.max_threads)
#endif

template <class Kernel>
SF_DEVICE void enter(const sf_args& args) {
  __shared__ typename Kernel::Shared shared;
#if SF_PASS_CUDA && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" : : : "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
  Kernel::run(Thread<kNativeWidth>{}, shared, args);
}
#endif

}  // namespace scanfold

#endif
