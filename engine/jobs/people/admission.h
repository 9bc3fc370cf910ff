// Which faces of a photo or video may be enrolled.
#pragma once

#include "engine/jobs/people/face_samples.h"
#include "engine/pipeline/thresholds.h"

namespace l1face {

std::vector<Embedding> vectors_of(std::vector<Template> templates);

/// The fit faces of the candidate who best matches `known`, the person's other faces, or else of the one who is
/// plainly the subject. If there are none, throws Errc::no_usable_face with the cause alone.
std::vector<Template> admit_subject(std::span<const Candidate> candidates, std::span<const Embedding> known,
                                    float pair_threshold, const std::string& source);

/// A warning, if one of the faces that are about to be `name`'s matches someone else.
std::optional<std::string> find_lookalike(const Roster& roster, const Thresholds& thresholds, const std::string& name,
                                          std::span<const Template> faces);

}  // namespace l1face
