// Draws boxes and names straight onto I420 frames, so that the rest of the picture passes through untouched.
#pragma once

#include <l1face/geometry.h>
#include <l1face/image.h>

#include <map>
#include <span>
#include <string>

#include "render/overlay/palette.h"
#include "render/overlay/typesetter.h"

namespace l1face {

struct Annotation {
  Box box;
  std::string label;
  Rgb colour;
};

/// One thread at a time uses an Annotator.
class Annotator {
 public:
  /// `canvas` is I420. Boxes may reach outside; labels are moved inside.
  void draw(Image& canvas, std::span<const Annotation> annotations);

 private:
  const Image& lettering(const std::string& text, int pixels);

  Typesetter typesetter_;
  std::map<std::pair<std::string, int>, Image> letterings_;
};

}  // namespace l1face
