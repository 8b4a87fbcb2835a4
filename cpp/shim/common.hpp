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

inline thread_local char error_text[4096];

inline const char* last_error() { return error_text; }

inline sf_status fail(sf_status status, const char* what, const char* why) {
  snprintf(error_text, sizeof error_text, "%s: %s", what, why);
  return status;
}

// Sets `found` if the kernel is in the group of T.
template <class T>
void look_up(const char* name, unsigned width, sf_kernel* found);

}  // namespace scanfold

#endif
