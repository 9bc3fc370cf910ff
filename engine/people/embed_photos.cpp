#include "engine/people/embed_photos.h"

#include <algorithm>
#include <utility>

#include "engine/core/files.h"
#include "engine/core/workers.h"
#include "engine/media/photo/photo.h"

namespace l1face {

PhotoEmbedding embed_photo(Stills& stills, const ImageView& photo, FaceChoice choice) {
  const std::vector<Face> faces = stills.detect(photo);
  if (faces.empty()) return {};
  const Point centre{photo.width / 2.0F, photo.height / 2.0F};
  const Face& chosen = *std::ranges::min_element(faces, {}, [&](const Face& face) {
    return choice == FaceChoice::largest ? -face.box.area() : distance(face.box.centre(), centre);
  });
  return {stills.embed(photo, chosen.landmarks), faces.size()};
}

Embedding embed_largest_face(Stills& stills, const ImageView& photo) {
  require_usable(photo);
  Embedding vector = embed_photo(stills, photo, FaceChoice::largest).vector;
  if (vector.empty()) throw Error(Errc::no_usable_face, "no face was found");
  return vector;
}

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
