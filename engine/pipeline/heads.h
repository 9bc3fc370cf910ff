// The rule for what to hide in one frame.
#pragma once

#include <l1face/masks.h>

#include <cstdint>
#include <span>

namespace l1face {

/// A face, or a place where one may be.
struct Head {
  Box face;
  int64_t track = 0;      ///< 0 for a faint detection.
  bool is_guess = false;  ///< It is that, or its track's face was not seen in this frame.
  bool is_kept = false;
  int64_t stranger = 0;  ///< Their number, if they have one.
};

/// With hair, ears and chin.
Box mask_for(const Box& face);
/// Where a kept face and a hidden one overlap, either may be in front, so that part is not clear.
std::vector<Box> clear_boxes(std::span<const Head> heads);
/// For a frame by itself.
Masks masks_for(std::span<const Head> heads);

}  // namespace l1face
