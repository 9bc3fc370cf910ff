// The rule for what to hide in a file, where the frames before and after are known too. A head that was a face before
// and after stays hidden in between, and each mask moves smoothly.
#pragma once

#include "engine/pipeline/heads.h"

namespace l1face {

struct HeadFrame {
  double time = 0;
  bool is_cut = false;
  std::vector<Head> heads{};
};

/// One mask, from where it comes to where it goes.
struct MaskPath {
  size_t first = 0;          ///< A place among the frames.
  std::vector<Box> boxes{};  ///< For that frame and the next ones, as in Masks::hidden.
};

std::vector<MaskPath> mask_paths(std::span<const HeadFrame> frames);

}  // namespace l1face
