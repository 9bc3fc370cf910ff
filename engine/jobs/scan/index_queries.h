// Questions to a scan index that need no scan.
#pragma once

#include "engine/gallery/gallery_file.h"
#include "engine/jobs/scan/findings.h"
#include "engine/vision/face_models.h"

namespace l1face {

/// The appearances of the face with this embedding, as those of one subject called `label`. A file that has moved
/// counts under the paths where it still is. With no threshold, it suits the number of tracks and `false_alarm`.
Findings find_in_index(const std::filesystem::path& index_file, const FaceModels& models, std::span<const float> face,
                       const std::string& label, std::optional<float> threshold, float false_alarm,
                       const WarningSink& warn);

/// The best few tracks of a stranger group, for enrolling. Throws Errc::not_found if there is no such group.
std::vector<Template> templates_of_stranger(const std::filesystem::path& index_file, const FaceModels& models,
                                            int64_t number);

}  // namespace l1face
