#include "engine/jobs/live/live_gallery.h"

#include <algorithm>

#include "engine/io/photo.h"
#include "engine/jobs/stored_faces.h"

namespace l1face {
namespace {

constexpr size_t kMaxViews = 5;
constexpr float kMinQuality = 0.05F;

}  // namespace

size_t enroll_views(WatchedGallery& gallery, const std::string& name, std::span<const FaceView> views) {
  std::vector<Template> templates;
  for (const FaceView& view : views.first(std::min(views.size(), kMaxViews))) {
    if (view.quality < std::max(kMinQuality, views.front().quality / 2)) break;
    templates.push_back({view.embedding, source_of(view.embedding), stored_crop(view.crop)});
  }
  if (templates.empty()) {
    throw Error(Errc::no_usable_face, "the face is too small, blurred or dark; come closer and look at the camera");
  }
  return gallery.add(name, templates);
}

std::optional<Image> portrait_of(WatchedGallery& gallery, const std::string& name) {
  std::vector<Template> faces;
  gallery.read([&](const GalleryFile& file) { faces = file.templates(name); });
  for (const Template& face : faces) {
    if (face.crop) return decode_photo(face.crop->jpeg);
  }
  return std::nullopt;
}

}  // namespace l1face
