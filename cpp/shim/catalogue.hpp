// Which kernels exist.
#ifndef SCANFOLD_SHIM_CATALOGUE_HPP
#define SCANFOLD_SHIM_CATALOGUE_HPP

#include <type_traits>

#include "../kernels/difference.hpp"
#include "../kernels/reduce.hpp"
#include "../kernels/scan.hpp"
#include "abi.h"

namespace scanfold {

template <template <int, class> class Algorithm, class Op>
struct Entry {
  template <int W>
  using Kernel = Algorithm<W, Op>;
};

template <class Op, class Visit>
void select_algorithm(sf_algorithm algorithm, Visit visit) {
  using T = typename Op::Value;
  if (algorithm == SF_DIFFERENCE) visit(Entry<Difference, Op>{});
  if constexpr (std::is_same_v<Op, Add<T>>) {
    if (algorithm == SF_EDGES) visit(Entry<Edges, Op>{});
  }
  if constexpr (!std::is_same_v<Op, Subtract<T>>) {
    if (algorithm == SF_SCAN) visit(Entry<Scan, Op>{});
    if (algorithm == SF_REDUCE) visit(Entry<Reduce, Op>{});
  }
}

// Calls `visit` with the Entry that `id` names among the kernels for T, if there is one.
template <class T, class Visit>
void select_kernel(sf_kernel_id id, Visit visit) {
  if (id.operation == SF_ADD) select_algorithm<Add<T>>(id.algorithm, visit);
  if (id.operation == SF_SUBTRACT) select_algorithm<Subtract<T>>(id.algorithm, visit);
  if (id.operation == SF_MULTIPLY) select_algorithm<Multiply<T>>(id.algorithm, visit);
  if constexpr (std::is_integral_v<T>) {
    if (id.operation == SF_LEAST) select_algorithm<Least<T>>(id.algorithm, visit);
    if (id.operation == SF_AND) select_algorithm<And<T>>(id.algorithm, visit);
    if (id.operation == SF_XOR) select_algorithm<Xor<T>>(id.algorithm, visit);
  }
}

template <class Kernel>
sf_kernel describe_kernel(void* handle) {
  return {handle, unsigned(Kernel::kThreads), unsigned(Kernel::kPacks * sizeof(Vector))};
}

}  // namespace scanfold

#endif
