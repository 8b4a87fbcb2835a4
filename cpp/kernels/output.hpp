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

template <class Out>
struct Backwards {
  template <class T>
  static SF_DEVICE void put(const sf_args& args, u64 index, T value) {
    Out::put(args, args.output_count - 1 - index, value);
  }
};

template <class Function, class Out>
struct Converted {
  template <class T>
  static SF_DEVICE void put(const sf_args& args, u64 index, T value) {
    Out::put(args, index, Function::call(args, value));
  }
};

}  // namespace scanfold

#endif
