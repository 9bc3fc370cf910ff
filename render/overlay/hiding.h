// The rule for hiding a face, in a video's copy and in the window alike.
#pragma once

#include <l1face/geometry.h>
#include <l1face/image.h>

namespace l1face {

/// Turns the head around `face` into a few flat blocks, from which nothing can be recovered. Takes any pixel format.
void hide_face(Image& picture, const Box& face);

/// Hides all that is not known to be someone with a name: `seen.glimpses`, and those of `seen.faces` without one.
template <class Seen>
void hide_unnamed(Image& picture, const Seen& seen) {
  for (const Box& glimpse : seen.glimpses) hide_face(picture, glimpse);
  for (const auto& face : seen.faces) {
    if (!face.name) hide_face(picture, face.box);
  }
}

}  // namespace l1face
