// Aims the detector at a still picture, which is worth searching at every scale and in every direction.
#pragma once

#include "engine/vision/detector.h"

namespace l1face {

/// Every face, from 20 px to one that fills the picture and at any roll, the most confident first.
std::vector<Face> search_photo(Detector& detector, const ImageView& image, float min_score = kFaceScore);

/// The landmarks of the face that another detector has put `box` around. Where there seems to be none, those that a
/// frontal face in that box would have.
Landmarks landmarks_in(Detector& detector, const ImageView& image, const Box& box);

}  // namespace l1face
