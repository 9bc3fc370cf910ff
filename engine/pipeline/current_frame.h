#pragma once

#include "engine/pipeline/grey_frame.h"
#include "engine/vision/face.h"

namespace l1face {

/// The frame that a stream is working on.
struct CurrentFrame {
  ImageView image;
  double time = 0;
  double interval = 0;  ///< Since the frame before.
  bool is_cut = false;
  bool is_last = false;
  bool is_photo = false;
  float reduction = 1;                 ///< A photo's own pixels for one of the image's.
  float least_new_score = kFaceScore;  ///< For a detection to start a track.
  const GreyFrame* grey = nullptr;     ///< Null for a photo.

  Box whole() const { return {0, 0, static_cast<float>(image.width), static_cast<float>(image.height)}; }
};

}  // namespace l1face
