// One embedding for each of many photos, on several cores.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>

#include "engine/vision/embedder.h"

namespace l1face {

/// Which face stands for a photo that has several.
enum class FaceChoice { largest, central };

struct PhotoEmbedding {
  Embedding vector;            ///< Empty if the photo has no face, or could not be read.
  size_t faces = 0;            ///< How many were found.
  std::optional<Error> error;  ///< Why it could not be read.
};

/// Calls `sink` on the calling thread with each photo's index and result, in order. If it throws, the work stops.
void embed_photos(std::span<const std::filesystem::path> photos, const FaceModels& models, FaceChoice choice,
                  int threads, const std::function<void(size_t, const PhotoEmbedding&)>& sink);

}  // namespace l1face
