#include "engine/jobs/people/migrate.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <list>

#include "engine/core/files.h"
#include "engine/io/photo.h"
#include "engine/jobs/stored_faces.h"
#include "engine/vision/embedder.h"

namespace l1face {
namespace {

Image decode_crop(const StoredCrop& crop, const std::filesystem::path& gallery_file) {
  try {
    return decode_photo(crop.jpeg);
  } catch (const Error&) {
    throw file_error(Errc::bad_format, gallery_file,
                     "a crop is damaged, so nothing was changed; `l1face people check` says whose it is");
  }
}

}  // namespace

size_t migrate(GalleryFile& gallery, const FaceModels& models, const MigrateOptions& options) {
  std::list<Embedder> embedders;  // One a thread.
  size_t done = 0;
  const auto embed = [&](std::span<const StoredCrop> crops) {
    while (embedders.size() < std::clamp<size_t>(options.threads, 1, crops.size())) embedders.emplace_back(models);
    std::vector<Embedding> vectors(crops.size());
    std::atomic<size_t> next = 0;
    const auto work = [&](Embedder& embedder) {
      for (size_t i = next++; i < crops.size(); i = next++) {
        vectors[i] = embedder.embed(decode_crop(crops[i], gallery.file()).view(), crops[i].landmarks);
      }
    };
    std::vector<std::future<void>> workers;
    workers.reserve(embedders.size());
    for (Embedder& embedder : embedders) workers.push_back(std::async(std::launch::async, work, std::ref(embedder)));
    for (std::future<void>& worker : workers) worker.get();
    done += crops.size();
    if (options.progress) options.progress(done);
    return vectors;
  };
  const EmbedderId embedder = embedder_of(models);
  return gallery.migrate(embedder, embed, options.cropless);
}

}  // namespace l1face
