// The same kernel in SYCL.
#include <sycl/sycl.hpp>

extern "C" __attribute__((visibility("default"))) bool squares(unsigned* out, unsigned count) try {
  sycl::buffer<unsigned> buffer(out, count);
  sycl::queue().submit([&](sycl::handler& handler) {
    const sycl::accessor squares(buffer, handler, sycl::write_only);
    handler.parallel_for(sycl::range<1>(count),
                         [=](sycl::id<1> at) { squares[at] = at[0] * at[0]; });
  });
  return true;
} catch (const sycl::exception&) {
  return false;
}
