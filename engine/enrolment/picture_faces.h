// Finds the people in one picture, to enrol or compare them.
#pragma once

#include <l1face/photo_embedding.h>

#include "engine/enrolment/admission.h"
#include "engine/vision/stills.h"

namespace l1face {

Candidate candidate_of(Stills& stills, const ImageView& picture, const Face& face);
/// The most prominent first.
std::vector<Candidate> sample_faces(Stills& stills, const ImageView& picture);
/// Whatever is in `box`, however little it looks like a face.
FaceSample sample_at(Stills& stills, const ImageView& picture, const Box& box);

PhotoEmbedding embed_photo(Stills& stills, const ImageView& photo, FaceChoice choice);
/// Throws Errc::no_usable_face if there is none.
Embedding embed_largest_face(Stills& stills, const ImageView& photo);

}  // namespace l1face
