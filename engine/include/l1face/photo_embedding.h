// One embedding for each of many photos.
//
//   models.embed_photos(files, {}, [](size_t i, const l1face::PhotoEmbedding& photo) { keep(i, photo.vector); });
//
// Threads: these are plain values.
#pragma once

#include <l1face/error.h>

#include <optional>
#include <vector>

namespace l1face {

/// Which face stands for a photo that has several.
enum class FaceChoice { largest, central };

struct PhotoOptions {
  FaceChoice choice = FaceChoice::largest;
  int threads = 0;  ///< 0: one a core.
  ProgressSink progress{};
};

struct PhotoEmbedding {
  std::vector<float> vector{};   ///< Empty if the photo has no face, or could not be read.
  size_t faces = 0;              ///< How many were found.
  std::optional<Error> error{};  ///< Why it could not be read.
};

/// Gets each photo's index and result, in order and on the calling thread. Throwing stops the work.
using PhotoSink = std::function<void(size_t, const PhotoEmbedding&)>;

}  // namespace l1face
