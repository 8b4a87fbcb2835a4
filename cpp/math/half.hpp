// 16-bit floats, which are only stored: they convert to and from f32, rounding to nearest even.
#ifndef SCANFOLD_MATH_HALF_HPP
#define SCANFOLD_MATH_HALF_HPP

#include "../kernels/words.hpp"

namespace scanfold {

struct f16 {
  u16 bits;

  SF_DEVICE f32 widened() const {
#if SF_PASS_CUDA
    f32 value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    const u32 rest = u32(bits & 0x7fff) << 13;
    // The product moves the exponent's bias, and normalises a subnormal.
    const u32 finite = copy_bits<u32>(copy_bits<f32>(rest) * 0x1p112f);
    return copy_bits<f32>(u32(bits & 0x8000) << 16 |
                          ((bits & 0x7c00) == 0x7c00 ? rest | 0x7f800000 : finite));
#endif
  }

  static SF_DEVICE f16 nearest(f32 value) {
#if SF_PASS_CUDA
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return {bits};
#else
    const u32 all = copy_bits<u32>(value), rest = all & 0x7fffffff;
    // Beside 0.5, an f32 has the spacing of subnormal halves, so the addition rounds.
    const u32 subnormal = copy_bits<u32>(copy_bits<f32>(rest) + 0.5f) - 0x3f000000;
    const u32 normal = (rest - (112u << 23) + 0xfff + (rest >> 13 & 1)) >> 13;
    const u32 rounded = rest < 113u << 23 ? subnormal : smaller(normal, 0x7c00u);
    return {u16((all >> 16 & 0x8000) | (rest > 0x7f800000 ? 0x7e00 : rounded))};
#endif
  }
};

struct bf16 {
  u16 bits;

  SF_DEVICE f32 widened() const { return copy_bits<f32>(u32(bits) << 16); }

  static SF_DEVICE bf16 nearest(f32 value) {
    const u32 all = copy_bits<u32>(value);
    return {u16(value != value ? all >> 16 | 0x40 : (all + 0x7fff + (all >> 16 & 1)) >> 16)};
  }
};

}  // namespace scanfold

#endif
