// Takes people out of a gallery and into one: whole, as a gallery file, or as plain vectors with a list of names.
// An export is readable by its owner alone and never replaces a file. An import adds everything or nothing, and
// creates the gallery if need be.
#pragma once

#include <l1face/error.h>

#include <filesystem>
#include <functional>

#include "engine/gallery/gallery_file.h"
#include "engine/jobs/people/npy_reader.h"

namespace l1face {

/// Called for each template. Throwing stops the work and undoes it.
using Checkpoint = std::function<void()>;

/// Both return the number of templates written.
size_t export_gallery(const GalleryFile& gallery, const std::filesystem::path& file, const Checkpoint& checkpoint);
size_t export_vectors(const GalleryFile& gallery, const std::filesystem::path& npy_file,
                      const std::filesystem::path& names_file, const Checkpoint& checkpoint);

/// People of the same name become one. Refuses an export that is damaged, or whose embedder is not the gallery's.
Additions import_gallery(const std::filesystem::path& gallery_file, const std::filesystem::path& file,
                         const Checkpoint& checkpoint);
/// Line i of `names_file` says whose row i is. The caller vouches that `embedder` made the vectors. A row of zeros,
/// which stands for a photo without a face, is passed over with a warning.
Additions import_vectors(const std::filesystem::path& gallery_file, const EmbedderId& embedder,
                         const NpyMatrix& vectors, const std::filesystem::path& names_file, const WarningSink& warn,
                         const Checkpoint& checkpoint);

/// Whether these are of the size and length that dlib's network gives. SFace's have 128 values too, but are longer.
bool look_like_dlib_encodings(const NpyMatrix& vectors);

}  // namespace l1face
