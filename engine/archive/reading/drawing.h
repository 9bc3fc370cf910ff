// Looks at a file again where the user points, and makes a face of what is there. It writes nothing.
#pragma once

#include "engine/archive/questions/file_lists.h"
#include "engine/vision/stills.h"

namespace l1face {

/// One for each box. They are in the pixels of the upright picture.
std::vector<DrawnFace> faces_drawn_on_photo(Stills& stills, const ListedFile& photo, std::span<const Box> boxes);
/// It is followed for some seconds either way, for as long as it looks alike.
DrawnFace face_drawn_on_video(Stills& stills, const ListedFile& video, double time, const Box& drawn);

/// The part of a track before `time`, or from then on: whichever is less like the track's `vector`. `places` are the
/// track's. Throws unless it is seen on both sides.
DrawnFace part_split_off(Stills& stills, const ListedFile& video, std::string_view places,
                         std::span<const float> vector, double time);

/// For a new scan: the faces of those of its picture's decisions that make a track. One that cannot be read is left
/// out.
std::vector<DrawnFace> faces_drawn_before(Stills& stills, const ListedFile& file,
                                          std::span<const PlacedDecision> decisions);

}  // namespace l1face
