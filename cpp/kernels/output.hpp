// Outputs. Each has put(args, index, value).
#ifndef SCANFOLD_KERNELS_OUTPUT_HPP
#define SCANFOLD_KERNELS_OUTPUT_HPP

#include "args.h"
#include "memory.hpp"

namespace scanfold {

struct Store {
  template <class T>
  static SF_DEVICE void put(const sf_args& args, u64 index, T value) {
    store_element(args.output, index, value);
  }
};

struct StoreSecond {
  template <class T>
  static SF_DEVICE void put(const sf_args& args, u64 index, T value) {
    store_element(args.second_output, index, value);
  }
};

template <class Out>
struct Backwards {
  template <class T>
  static SF_DEVICE void put(const sf_args& args, u64 index, T value) {
    Out::put(args, args.output_count - 1 - index, value);
  }
};

template <class First, class Second>
struct Both {
  template <class T>
  static SF_DEVICE void put(const sf_args& args, u64 index, T value) {
    First::put(args, index, value);
    Second::put(args, index, value);
  }
};

template <class Function, class Out>
struct Converted {
  template <class T>
  static SF_DEVICE void put(const sf_args& args, u64 index, T value) {
    Out::put(args, index, Function::call(args, value));
  }
};

// Stores the first `valid` elements of a pack, from position `first` on.
template <class Out, class T, int K>
SF_DEVICE void put_pack(Out, const sf_args& args, u64 first, Pack<T, K> pack, u64 valid) {
  if constexpr (kSame<Out, Store>) {
    constexpr int kSize = K * kBytes<T>;
    char* to = static_cast<char*>(args.output) + first * kBytes<T>;
    if (valid >= K && is_aligned<kUnit<kSize>>(to))
      return store_units<kSize, kUnit<kSize>>(to, pack.bits.word);
    if constexpr (kBytes<T> < 4 && kSize % 4 == 0) {
      if (valid >= K) return store_shifted(to, pack.bits);
    }
  }
  SF_UNROLL
  for (u32 i = 0; i < K; ++i) {
    if (i < valid) Out::put(args, first + i, pack.get(i));
  }
}

template <class Function, class Out, class T, int K>
SF_DEVICE void put_pack(Converted<Function, Out>, const sf_args& args, u64 first, Pack<T, K> pack,
                        u64 valid) {
  using Results = Pack<decltype(Function::call(args, T{})), K>;
  put_pack(Out{}, args, first,
           Results::generate([&](int i) { return Function::call(args, pack.get(i)); }), valid);
}

}  // namespace scanfold

#endif
