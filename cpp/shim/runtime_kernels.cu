// The kernels for the types in SF_SCALARS, on CUDA and HIP.
#include "catalogue.hpp"
#include "common.hpp"

// HIP's second bound counts waves on each SIMD unit, not blocks, so it is left out.
#if SF_LANGUAGE_CUDA
#define SF_BOUNDS(Kernel) __launch_bounds__(Kernel::kThreads, Kernel::kBlocksPerUnit)
#else
#define SF_BOUNDS(Kernel) __launch_bounds__(Kernel::kThreads)
#endif

namespace scanfold {

// The width differs between device passes, so it stays out of the symbol's name.
template <class E>
using Native = typename E::template Kernel<kNativeWidth>;

template <class E>
__global__ void SF_BOUNDS(Native<E>) kernel(const sf_args args) {
  __shared__ typename Native<E>::Shared shared;
  Native<E>::run(Thread<kNativeWidth>{}, shared, args);
}

template <class T>
sf_kernel look_up(sf_kernel_id id, unsigned) {
  sf_kernel found{};
  select_kernel<T>(id, [&](auto entry) {
    using E = decltype(entry);
    found = describe_kernel<Native<E>>(reinterpret_cast<void*>(&kernel<E>));
  });
  return found;
}

#define SF_INSTANTIATE(T) template sf_kernel look_up<T>(sf_kernel_id, unsigned);
#include "scalars.inc"

}  // namespace scanfold
