// What generated functions are built from, and the few functions that precompiled kernels use.
#ifndef SCANFOLD_KERNELS_FUNCTIONS_HPP
#define SCANFOLD_KERNELS_FUNCTIONS_HPP

#include "../math/order.hpp"
#include "args.h"

namespace scanfold {

// The field at byte At + more. The compiler checks what it can of the layout that Rust gave.
template <class T, u32 At, int N>
SF_DEVICE T part(const Record<N>& record, u32 more) {
  static_assert(At + kBytes<T> <= N && (__is_class(T) || At % kClamp<kBytes<T>, 1, 4> == 0));
  return extract<T>(record.word, At + more);
}

template <u32 At, class T, int N>
SF_DEVICE void set_part(Record<N>& record, u32 more, T value) {
  static_assert(At + kBytes<T> <= N && (__is_class(T) || At % kClamp<kBytes<T>, 1, 4> == 0));
  insert(record.word, At + more, value);
}

template <class To>
struct As {
  template <class From>
  static SF_DEVICE To call(const sf_args&, From value) {
    return math::cast<To>(value);
  }
};

struct Same {
  template <class T>
  static SF_DEVICE T call(const sf_args&, T value) {
    return value;
  }
};

#define SF_BINARY(Name, function)                       \
  struct Name {                                         \
    template <class T>                                  \
    static SF_DEVICE T call(const sf_args&, T a, T b) { \
      return math::function(a, b);                      \
    }                                                   \
  }
SF_BINARY(Plus, add);
SF_BINARY(Times, mul);
SF_BINARY(Lesser, min);
SF_BINARY(Greater, max);
#undef SF_BINARY

}  // namespace scanfold

#endif
