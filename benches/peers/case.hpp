// The numbering of src/case.rs.
#pragma once

#include <cstddef>
#include <cstdint>

enum Task { kScan, kSum, kDifference, kDifferenceInPlace, kMaxLoc };

template <class Visit>
void with_type(int type, Visit visit) {
  if (type == 0) visit(uint8_t{});
  if (type == 1) visit(int16_t{});
  if (type == 2) visit(int32_t{});
  if (type == 3) visit(int64_t{});
  if (type == 4) visit(float{});
  if (type == 5) visit(double{});
}
