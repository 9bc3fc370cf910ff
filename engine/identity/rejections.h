// What "not this person" teaches: a face that is more like the rejected one than like the person is not them either.
#pragma once

#include "engine/identity/enrolled.h"

namespace l1face {

struct Rejection {
  int64_t person = 0;  ///< A lasting id.
  std::vector<float> face;
  int64_t instead = 0;  ///< Whom they said it is, if anyone. Merging those two takes the rejection back.

  bool operator==(const Rejection&) const = default;
};

/// Whom `rejections` rule out for this face, by their ids in the roster.
std::vector<int64_t> ruled_out_by(std::span<const Rejection> rejections, std::span<const float> face,
                                  const Enrolled& enrolled);

}  // namespace l1face
