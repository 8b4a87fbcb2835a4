// What the SYCL shim and its kernels share.
#ifndef SCANFOLD_SHIM_SYCL_HPP
#define SCANFOLD_SHIM_SYCL_HPP

#include "common.hpp"

namespace scanfold {

// The sum of the sub-group widths that kernels are compiled for.
constexpr unsigned kBuiltWidths = SF_SYCL_WIDTHS;

// What a kernel's handle points to.
using Launcher = void(sycl::queue& queue, unsigned blocks, unsigned threads, const sf_args& args);

}  // namespace scanfold

#endif
