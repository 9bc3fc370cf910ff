// Arrays of many megabytes. Taking their memory from the system in small pages costs more than most work on them.
#pragma once

#include <cstddef>

#include "engine/core/platform.h"

namespace l1face {

/// Resizes a vector or a string that is then used whole.
template <class Array>
void resize_in_huge_pages(Array& array, size_t count) {
  constexpr size_t kHugePage = size_t{2} << 20;
  if (array.empty() && count * sizeof(array[0]) >= 2 * kHugePage) {
    array.reserve(count + kHugePage / sizeof(array[0]));  // So that its end lies in a whole page too.
    platform::prefer_huge_pages(array.data(), array.capacity() * sizeof(array[0]));
  }
  array.resize(count);
}

}  // namespace l1face
