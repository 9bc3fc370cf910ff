// Takes people out of a gallery and into one: whole, as a gallery file, or as plain vectors with a list of names.
// An export is readable by its owner alone and never replaces a file. An import adds everything or nothing, and
// creates the gallery if need be.
#pragma once

#include <l1face/error.h>

#include <filesystem>
#include <functional>

#include "engine/gallery/watched_gallery.h"
#include "engine/storage/npy_reader.h"

namespace l1face {

/// Both return the number of templates written.
size_t export_gallery(const GalleryDatabase& gallery, const std::filesystem::path& file, const ProgressSink& progress);
size_t export_vectors(const GalleryDatabase& gallery, const std::filesystem::path& npy_file,
                      const std::filesystem::path& names_file, const ProgressSink& progress);

/// People of the same name become one. Refuses an export that is damaged, or whose embedder is not the gallery's.
Additions import_gallery(WatchedGallery& gallery, const std::filesystem::path& file, const ProgressSink& progress);
/// Line i of `names_file` says whose row i is. The caller vouches that `embedder` made the vectors. A row of zeros,
/// which stands for a photo without a face, is passed over with a warning.
Additions import_vectors(WatchedGallery& gallery, const EmbedderId& embedder, const NpyMatrix& vectors,
                         const std::filesystem::path& names_file, const WarningSink& warn,
                         const ProgressSink& progress);

}  // namespace l1face
