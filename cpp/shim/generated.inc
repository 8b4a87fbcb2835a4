// Ends the source of a kernel that is compiled at run time, after `Generated` names it. The host
// learns the kernel's shape by launching one warp of `describe`.
SF_DEVICE void put_shape(const scanfold::Thread<SF_WIDTH>& thread, const sf_args& args) {
  constexpr sf_shape kShape = Generated::kShape;
  if (thread.lane() == SF_WIDTH - 1) *static_cast<sf_shape*>(args.output) = kShape;
}

#if SF_LANGUAGE_SYCL

namespace extension = sycl::ext::oneapi::experimental;
#define SF_GLOBAL \
  extern "C" SYCL_EXTERNAL SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((extension::nd_range_kernel<1>))

// The width as a second property would be ignored. Intel's CPU device gives one lane to a kernel
// that it fails to vectorise, whatever it reports. So this kernel describes itself, and then has no
// shape.
SF_GLOBAL [[sycl::reqd_sub_group_size(SF_WIDTH)]] void run(sf_args args) {
  const scanfold::Thread<SF_WIDTH> thread{sycl::ext::oneapi::this_work_item::get_nd_item<1>()};
  auto shared = sycl::ext::oneapi::group_local_memory_for_overwrite<Generated::Shared>(
      thread.item.get_group());
  if (args.flags & SF_PASS_DESCRIBE) return put_shape(thread, args);
  // A kernel of one lane would otherwise load through its null pointers before the test.
  thread.barrier();
  Generated::run(thread, *shared, args);
}

#else

#define SF_GLOBAL extern "C" __global__

SF_GLOBAL void SF_BOUNDS(Generated) run(const sf_args args) { scanfold::enter<Generated>(args); }

SF_GLOBAL void describe(sf_args args) { put_shape({}, args); }

#endif
