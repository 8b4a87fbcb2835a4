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

inline sf_kernel look_up(const char* name, unsigned width) {
  sf_kernel found{};
  for (int scalar = SF_U8; scalar <= SF_F64; ++scalar)
    with_scalar(sf_scalar(scalar),
                [&](auto zero) { look_up<decltype(zero)>(name, width, &found); });
  return found;
}

}  // namespace scanfold

#endif
