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
sf_kernel at_width(unsigned width) {
  if constexpr ((kBuiltWidths & W) != 0) {
    Launcher* const launcher = Body<E, W>::launch;
    if (width == W)
      return describe_kernel<typename Body<E, W>::Kernel>(reinterpret_cast<void*>(launcher));
  }
  if constexpr (W < 64) return at_width<E, 2 * W>(width);
  return {};
}

template <class T>
sf_kernel look_up(sf_kernel_id id, unsigned width) {
  sf_kernel found{};
  select_kernel<T>(id, [&](auto entry) { found = at_width<decltype(entry)>(width); });
  return found;
}

#define SF_INSTANTIATE(T) template sf_kernel look_up<T>(sf_kernel_id, unsigned);
#include "scalars.inc"

}  // namespace scanfold
