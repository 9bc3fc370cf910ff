// Corrections of a scan index. A track bears a name if it does by default, or did in the last scan.
#pragma once

#include "engine/gallery/roster.h"
#include "engine/vision/face_models.h"

namespace l1face {

/// Records that the tracks of `media` which bear `name`, at `time` if there is one, are someone else. Returns how many.
size_t reject_in_index(const std::filesystem::path& index_file, const FaceModels& models,
                       const std::shared_ptr<const Roster>& roster, const std::string& name,
                       const std::filesystem::path& media, std::optional<double> time);

/// Erases the embeddings and crops of the tracks that bear `name`, and returns how many there were.
size_t forget_in_index(const std::filesystem::path& index_file, const FaceModels& models,
                       const std::shared_ptr<const Roster>& roster, const std::string& name);

}  // namespace l1face
