// Answers that read the faces from the index as they go.
#pragma once

#include <l1face/archive_options.h>
#include <l1face/findings.h>

#include "engine/archive/questions/catalogue.h"
#include "engine/archive/questions/file_lists.h"
#include "engine/archive/questions/rows.h"

namespace l1face {

/// All in which they may appear. Empty if that is any.
std::optional<std::unordered_set<int64_t>> pictures_with(Catalogue& catalogue, const Selection& wanted);

/// Without its functions and failures.
Findings findings_in(Catalogue& catalogue, std::span<const ListedFile> files, const Selection& wanted,
                     const ProgressSink& progress);

/// The same rows. It reads no further than the page needs.
std::vector<Appearance> appearances_in(Catalogue& catalogue, std::span<const ListedFile> files, const Selection& wanted,
                                       const Page& page, const ProgressSink& progress);

/// The appearances of the face with this embedding, as those of one subject called `label`. It compares every track.
Findings find_face(ScanIndex& index, const AddedFiles& added, const class SoughtFace& face, const std::string& label,
                   const FindOptions& options);

}  // namespace l1face
