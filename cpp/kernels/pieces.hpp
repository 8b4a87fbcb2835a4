// A long line is cut in pieces, so that few lines still fill the device. Their totals form a
// smaller array of the same shape, on which the same kernel runs again.
#ifndef SCANFOLD_KERNELS_PIECES_HPP
#define SCANFOLD_KERNELS_PIECES_HPP

#include "input.hpp"
#include "output.hpp"

namespace scanfold {

// Runs a kernel on the call's input or on totals. Choosing later, at each load, would hide from the
// compiler which parts of a total are constant.
template <class Kernel, class In, int W>
SF_DEVICE void run_level(const Thread<W>& thread, const sf_args& args) {
  using Totals = Array<typename In::Value, 0>;
  if (kIsArray<In> || args.flags & SF_FROM_PIECES)
    return Kernel::template run_on<Totals>(thread, args);
  Kernel::template run_on<In>(thread, args);
}

template <class Out, class T, int K>
SF_DEVICE void put_level(const sf_args& args, u64 first, Pack<T, K> pack, u64 valid) {
  if (kSame<Out, Store> || args.flags & SF_TO_PIECES)
    return put_pack(Store{}, args, first, pack, valid);
  put_pack(Out{}, args, first, pack, valid);
}

// Divides by a count that is nearly always 1, or at least fits in 32 bits.
SF_DEVICE u64 quotient(u64 value, u64 count) {
  if (count == 1) return value;
  return (value | count) >> 32 ? value / count : u32(value) / u32(count);
}

}  // namespace scanfold

#endif
