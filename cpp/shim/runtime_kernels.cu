// The kernels for the types in SF_SCALARS, on CUDA and HIP.
#include "catalogue.hpp"
#include "common.hpp"

namespace scanfold {

template <class E>
using Native = typename E::template Kernel<kNativeWidth>;

template <class E>
__global__ void SF_BOUNDS(Native<E>) kernel(const sf_args args) {
  enter<Native<E>>(args);
}

template <class T>
void look_up(const char* name, unsigned width, sf_kernel* found) {
  select_kernel<T>(name, [&](auto entry) {
    using E = decltype(entry);
    // The host pass of HIP does not know the device's width.
    constexpr sf_shape kNarrow = E::template Kernel<32>::kShape;
    constexpr sf_shape kWide = E::template Kernel < SF_LANGUAGE_HIP ? 64 : 32 > ::kShape;
    *found = {reinterpret_cast<void*>(&kernel<E>), nullptr, width == 64 ? kWide : kNarrow};
  });
}

#define SF_INSTANTIATE(T) template void look_up<T>(const char*, unsigned, sf_kernel*);
#include "scalars.inc"

}  // namespace scanfold
