// Ends the source of a kernel that is compiled at run time, after `Generated` names it. The host
// learns the kernel's shape by launching `describe`.
#if SF_LANGUAGE_SYCL

namespace extension = sycl::ext::oneapi::experimental;
#define SF_GLOBAL \
  extern "C" SYCL_EXTERNAL SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((extension::nd_range_kernel<1>))

// The width as a second property would be ignored.
SF_GLOBAL [[sycl::reqd_sub_group_size(SF_WIDTH)]] void run(sf_args args) {
  const auto item = sycl::ext::oneapi::this_work_item::get_nd_item<1>();
  auto shared =
      sycl::ext::oneapi::group_local_memory_for_overwrite<Generated::Shared>(item.get_group());
  Generated::run(scanfold::Thread<SF_WIDTH>{item}, *shared, args);
}

#else

#define SF_GLOBAL extern "C" __global__

SF_GLOBAL void SF_BOUNDS(Generated) run(const sf_args args) { scanfold::enter<Generated>(args); }

#endif

SF_GLOBAL void describe(sf_args args) {
  constexpr sf_shape kShape = Generated::kShape;
  *static_cast<sf_shape*>(args.output) = kShape;
}
