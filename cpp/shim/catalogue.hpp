// The kernels that are compiled with the crate, grouped by the scalar type of their unit.
#ifndef SCANFOLD_SHIM_CATALOGUE_HPP
#define SCANFOLD_SHIM_CATALOGUE_HPP

#include "../kernels/chosen.hpp"
#include "../kernels/difference.hpp"
#include "../kernels/functions.hpp"
#include "../kernels/locate.hpp"
#include "../kernels/scan.hpp"
#include "entry.hpp"

namespace scanfold {

inline bool equal_but_for_spaces(const char* a, const char* b) {
  for (;; ++a, ++b) {
    while (*a == ' ') ++a;
    while (*b == ' ') ++b;
    if (*a != *b || !*a) return *a == *b;
  }
}

// The operator that a kernel is built with, where its name has `Op`.
template <class Op>
using Built = typename Either<SF_LANGUAGE_SYCL, Chosen<typename Op::Value>, Op>::Type;

#define SF_KERNEL(...) \
  if (equal_but_for_spaces(name, #__VA_ARGS__)) visit(Entry<__VA_ARGS__>{})
#define SF_BUILTIN(Algorithm, Op, ...)                                 \
  if (equal_but_for_spaces(name, #Algorithm "," #Op "," #__VA_ARGS__)) \
  visit(Entry<Algorithm, Built<Op>, __VA_ARGS__>{})
#define SF_DIFFERENCE(Op) \
  if (equal_but_for_spaces(name, "Difference," #Op)) visit(Entry<Difference, Built<Op>>{})
#define SF_ASSOCIATIVE(Op, T)                  \
  SF_BUILTIN(Scan, Op<T>, Array<T, 0>, Store); \
  SF_BUILTIN(Reduce, Op<T>, Array<T, 0>);      \
  SF_DIFFERENCE(Op<T>)
#define SF_NUMBER(T)           \
  SF_ASSOCIATIVE(Add, T);      \
  SF_ASSOCIATIVE(Multiply, T); \
  SF_DIFFERENCE(Subtract<T>)
#define SF_INTEGER(T)                       \
  SF_NUMBER(T);                             \
  SF_ASSOCIATIVE(Least, T);                 \
  SF_KERNEL(Locate, Least<T>, Array<T, 0>); \
  SF_ASSOCIATIVE(And, T);                   \
  SF_ASSOCIATIVE(Xor, T)
#define SF_FLOAT(T) \
  SF_NUMBER(T);     \
  SF_KERNEL(Reduce, Add<T>, Zip<Times, Array<T, 0>, Array<T, 1>>)
#define SF_WIDENED_SUM(From, To) \
  SF_KERNEL(PairwiseReduce, Custom<Plus, To>, Map<As<To>, Array<From, 0>>)
#define SF_WIDENED_SCAN(From, To) SF_KERNEL(Scan, Add<To>, Map<As<To>, Array<From, 0>>, Store)

// Calls `visit` with the Entry that has this name in the group of T, if there is one.
template <class T, class Visit>
void select_kernel(const char* name, Visit visit) {
  if constexpr (kSame<T, u8>) {
    SF_INTEGER(u8);
  } else if constexpr (kSame<T, u16>) {
    SF_INTEGER(u16);
  } else if constexpr (kSame<T, u32>) {
    SF_INTEGER(u32);
  } else if constexpr (kSame<T, u64>) {
    SF_INTEGER(u64);
  } else if constexpr (kSame<T, f32>) {
    SF_FLOAT(f32);
    SF_WIDENED_SCAN(u8, u32);
    SF_WIDENED_SCAN(bool, u32);
    SF_WIDENED_SUM(u8, u64);
    SF_WIDENED_SUM(bool, u64);
  } else {
    SF_FLOAT(f64);
    SF_KERNEL(Reduce, Add<f64>, Map<As<f64>, Array<f32, 0>>);
    SF_WIDENED_SCAN(u32, u64);
    SF_WIDENED_SUM(u32, u64);
    SF_WIDENED_SUM(i32, i64);
  }
}

}  // namespace scanfold

#endif
