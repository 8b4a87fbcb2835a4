// What the shims share. Scalar types are divided among translation units that compile in parallel.
#ifndef SCANFOLD_SHIM_COMMON_HPP
#define SCANFOLD_SHIM_COMMON_HPP

#include <stdio.h>

#include "../target.hpp"
#include "abi.h"

#ifdef _WIN32
#define SF_EXPORT extern "C"
#else
#define SF_EXPORT extern "C" __attribute__((visibility("default")))
#endif

namespace scanfold {

inline thread_local char error_text[1024];

inline const char* last_error() { return error_text; }

inline sf_status fail(sf_status status, const char* what, const char* why) {
  snprintf(error_text, sizeof error_text, "%s: %s", what, why);
  return status;
}

// The handle is null if there is no such kernel.
template <class T>
sf_kernel look_up(sf_kernel_id id, unsigned width);

}  // namespace scanfold

#endif
