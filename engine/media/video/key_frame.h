#pragma once

#include <cstdint>

namespace l1face {

/// How to find a key frame again. Times are in its stream's ticks.
struct KeyFrame {
  int64_t shown = 0;
  int64_t indexed = 0;   ///< The time by which the container finds it,
  int64_t position = 0;  ///< and the byte, or -1.
};

}  // namespace l1face
