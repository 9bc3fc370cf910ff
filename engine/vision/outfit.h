// The colours of the hair above a face and of the clothes below it. They stay the same when the head turns.
#pragma once

#include <l1face/image.h>

#include <optional>

#include "engine/vision/face.h"

namespace l1face {

class Outfit {
 public:
  Outfit() = default;
  Outfit(const ImageView& image, const Face& face);

  /// Of the part that differs more, as a share of its light: below 0.1 within a shot, and mostly above 0.2 between
  /// people. Infinite if no part was seen in both.
  float difference(const Outfit& other) const;

 private:
  /// Quantiles of the light and of two colour differences, so it does not matter where in the part a colour lies.
  using Colours = std::array<std::array<float, 5>, 3>;

  static std::optional<Colours> colours_in(const ImageView& image, const Face& face, const Box& part);

  std::optional<Colours> hair_;
  std::optional<Colours> clothes_;
};

}  // namespace l1face
