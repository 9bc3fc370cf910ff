#include "engine/people/embed_photos.h"

#include <utility>

#include "engine/core/files.h"
#include "engine/core/workers.h"
#include "engine/media/photo/photo.h"

namespace l1face {

void embed_photos(Stills& stills, std::span<const std::filesystem::path> photos, const PhotoOptions& options,
                  const PhotoSink& sink) {
  std::vector<PhotoEmbedding> results(photos.size());
  const auto work = [&](size_t i, const ProgressSink& /*progress*/) {
    try {
      results[i] =
          about_file(photos[i], [&] { return embed_photo(stills, read_photo(photos[i]).view(), options.choice); });
    } catch (const Error& error) {
      results[i].error = error;
    }
  };
  run_on_workers({.items = photos.size(),
                  .threads = options.threads,
                  .work = work,
                  .finished = [&](size_t i) { sink(i, std::exchange(results[i], {})); },
                  .in_order = true,
                  .progress = options.progress});
}

}  // namespace l1face
