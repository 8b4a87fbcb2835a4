// Routes a call to the translation unit of its scalar type. Those units must not include this
// header, or each would compile every type's kernels.
#ifndef SCANFOLD_SHIM_DISPATCH_HPP
#define SCANFOLD_SHIM_DISPATCH_HPP

#include "common.hpp"

namespace scanfold {

template <class Visit>
auto with_scalar(sf_scalar scalar, Visit visit) {
  switch (scalar) {
    case SF_U8:
      return visit(u8{});
    case SF_U16:
      return visit(u16{});
    case SF_U32:
      return visit(u32{});
    case SF_U64:
      return visit(u64{});
    case SF_F32:
      return visit(f32{});
    default:
      return visit(f64{});
  }
}

inline sf_status look_up(sf_kernel_id id, unsigned width, sf_kernel* kernel) {
  *kernel = with_scalar(id.scalar, [&](auto zero) { return look_up<decltype(zero)>(id, width); });
  return kernel->handle ? SF_OK : fail(SF_FAILED, "finding a kernel", "it was not built");
}

}  // namespace scanfold

#endif
