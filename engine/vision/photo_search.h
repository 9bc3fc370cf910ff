// Aims the detector at a still picture, which is worth searching at every scale and in every direction.
#pragma once

#include "engine/vision/detector.h"

namespace l1face {

/// Every face, from 20 px to one that fills the picture and at any roll, the most confident first.
/// With `min_face`, the search is only as fine as faces of that side need, in pixels of `photo`. Some that are a little
/// smaller may be returned too. `faint` gets the detections that may be faces too, or those same ones again.
std::vector<Face> search_photo(Detector& detector, const ImageView& photo, float min_score = kFaceScore,
                               float min_face = 0, std::vector<Face>* faint = nullptr);

/// The same, but a large photo is searched at full size only where a coarser pass suggests a small face or a crowd. So
/// a small face that stands alone can be missed.
std::vector<Face> scout_photo(Detector& detector, const ImageView& photo);

/// The landmarks of the face that another detector has put `box` around. Where there seems to be none, those that a
/// frontal face in that box would have.
Landmarks landmarks_in(Detector& detector, const ImageView& image, const Box& box);

}  // namespace l1face
