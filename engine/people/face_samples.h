// Finds the people in one photo or video, and picks the faces of each that are worth keeping.
#pragma once

#include "engine/enrolment/picture_faces.h"

namespace l1face {

/// Only the face in `region`, which is in shares of the upright photo. Throws if there is none.
Candidate sample_face_in(Stills& stills, const std::filesystem::path& photo, const Box& region);
/// Throws if `file` is no photo or video, or is damaged.
std::vector<Candidate> sample_faces(Stills& stills, const std::filesystem::path& file, const ProgressSink& progress);

}  // namespace l1face
