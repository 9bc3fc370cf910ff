#include "engine/people/migrate.h"

#include "engine/core/workers.h"
#include "engine/media/photo/photo.h"
#include "engine/people/stored_faces.h"

namespace l1face {
namespace {

Image decode_crop(const StoredCrop& crop, const std::filesystem::path& gallery_file) {
  try {
    return decode_photo(crop.jpeg);
  } catch (const Error&) {
    throw Error(Errc::bad_format, gallery_file,
                "a crop is damaged, so nothing was changed; checking the gallery says whose it is");
  }
}

}  // namespace

size_t migrate_gallery(GalleryDatabase& gallery, Stills& stills, const MigrateOptions& options) {
  const auto total = static_cast<double>(gallery.template_count());
  double done = 0;
  const auto embed = [&](std::span<const StoredCrop> crops) {
    std::vector<Embedding> vectors(crops.size());
    const auto work = [&](size_t i, const ProgressSink& /*progress*/) {
      vectors[i] = stills.embed(decode_crop(crops[i], gallery.file()).view(), crops[i].landmarks);
    };
    run_on_workers({crops.size(), options.threads, work});
    done += static_cast<double>(crops.size());
    if (options.progress) options.progress(std::min(done / total, 1.0));
    return vectors;
  };
  return gallery.migrate(embedder_of(stills.models()), embed,
                         options.drop_cropless ? Cropless::drop : Cropless::refuse);
}

}  // namespace l1face
