// Draws boxes and names straight onto I420 frames, so that the rest of the picture passes through untouched.
#pragma once

#include <l1face/geometry.h>
#include <l1face/image.h>

#include <map>
#include <span>
#include <string>

#include "engine/io/palette.h"
#include "engine/io/typesetter.h"

namespace l1face {

struct Annotation {
  Box box;
  std::string label;
  Rgb colour;
};

/// One thread at a time uses an Annotator.
class Annotator {
 public:
  /// Returns `frame` as I420, with the annotations on it. Boxes may reach outside; labels are moved inside.
  /// The heads around the `hidden` faces become a few flat blocks, from which nothing can be recovered.
  Image draw(const ImageView& frame, std::span<const Annotation> annotations, std::span<const Box> hidden = {});

 private:
  const Image& lettering(const std::string& text, int pixels);

  Typesetter typesetter_;
  std::map<std::pair<std::string, int>, Image> letterings_;
};

}  // namespace l1face
