// The kernels for the types in SF_SCALARS, on SYCL.
#include "catalogue.hpp"
#include "sycl.hpp"

namespace scanfold {

template <class E, int W>
struct Body {
  using Kernel = typename E::template Kernel<W>;
  sycl::local_accessor<typename Kernel::Shared> shared;
  sf_args args;

  [[sycl::reqd_sub_group_size(W)]] void operator()(sycl::nd_item<1> item) const {
    Kernel::run(Thread<W>{item}, shared[0], args);
  }

  static void launch(sycl::queue& queue, unsigned blocks, unsigned threads, const sf_args& args) {
    queue.submit([&](sycl::handler& handler) {
      const Body body{{sycl::range<1>(1), handler}, args};
      handler.parallel_for(sycl::nd_range<1>(size_t(blocks) * threads, threads), body);
    });
  }
};

template <class E, int W = 8>
void at_width(unsigned width, sf_kernel* found) {
  if constexpr ((kBuiltWidths & W) != 0) {
    Launcher* const launcher = Body<E, W>::launch;
    if (width == W)
      *found = {reinterpret_cast<void*>(launcher), nullptr, Body<E, W>::Kernel::kShape};
  }
  if constexpr (W < 64) at_width<E, 2 * W>(width, found);
}

template <class T>
void look_up(const char* name, unsigned width, sf_kernel* found) {
  select_kernel<T>(name, [&](auto entry) { at_width<decltype(entry)>(width, found); });
}

#define SF_INSTANTIATE(T) template void look_up<T>(const char*, unsigned, sf_kernel*);
#include "scalars.inc"

}  // namespace scanfold
