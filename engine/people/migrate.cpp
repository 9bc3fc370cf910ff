#include "engine/people/migrate.h"

#include <random>

#include "engine/core/progress.h"
#include "engine/core/vectors.h"
#include "engine/core/workers.h"
#include "engine/enrolment/stored_faces.h"
#include "engine/media/photo/photo.h"

namespace l1face {
std::vector<Embedding> embed_crops(Stills& stills, std::span<const StoredCrop> crops, int threads) {
  std::vector<Embedding> vectors(crops.size());
  const auto work = [&](size_t i, const ProgressSink& /*progress*/) {
    Image face;
    try {
      face = decode_photo(crops[i].jpeg);
    } catch (const Error&) {
      return;
    }
    vectors[i] = stills.embed(face.view(), crops[i].landmarks);
  };
  run_on_workers({crops.size(), threads, work});
  return vectors;
}

Embedding matchless_vector(size_t dim, int64_t seed) {
  std::mt19937_64 random(seed);
  Embedding vector(dim);
  for (float& value : vector) value = std::normal_distribution<float>()(random);
  return unit_vector(vector);
}

size_t migrate_gallery(GalleryDatabase& gallery, Stills& stills, const MigrateOptions& options) {
  const auto total = static_cast<double>(gallery.template_count());
  double done = 0;
  const auto embed = [&](std::span<const StoredCrop> crops) {
    std::vector<Embedding> vectors = embed_crops(stills, crops, options.threads);
    if (std::ranges::any_of(vectors, &Embedding::empty)) {
      throw Error(Errc::bad_format, gallery.file(),
                  "a crop is damaged, so nothing was changed; checking the gallery says whose it is");
    }
    done += static_cast<double>(crops.size());
    if (options.progress) options.progress(std::min(done / total, 1.0));
    return vectors;
  };
  return gallery.migrate(embedder_of(stills.models()), embed,
                         options.drop_cropless ? Cropless::drop : Cropless::refuse);
}

std::vector<std::string> find_damaged_crops(const GalleryDatabase& gallery, const ProgressSink& progress) {
  Steps step(progress, gallery.template_count());
  std::vector<std::string> owners;
  gallery.for_each_template([&](const std::string& name, const Template& face) {
    step();
    try {
      if (face.crop) decode_photo(face.crop->jpeg);
    } catch (const Error&) {
      owners.push_back(name);
    }
  });
  return owners;
}

}  // namespace l1face
