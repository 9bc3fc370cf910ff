#include "engine/enrolment/picture_faces.h"

#include <algorithm>
#include <cmath>

#include "engine/enrolment/stored_faces.h"

namespace l1face {
namespace {

/// The subject is among the most prominent, and each further face costs an embedding.
constexpr size_t kMaxFacesPerPicture = 8;

std::string_view weakness_of(const Quality& quality) {
  return std::min<std::pair<float, std::string_view>>({{quality.size, "too small"},
                                                       {quality.sharpness * quality.sharpness, "too blurred"},
                                                       {quality.pose, "turned too far away"},
                                                       {quality.exposure, "too dark or washed out"},
                                                       {quality.visibility, "covered, or partly outside the picture"}})
      .second;
}

/// The face's area, halved at a quarter of the picture from its centre.
float prominence(const Face& face, const ImageView& image) {
  const Point centre = face.box.centre();
  const float offset = 4 * std::hypot(centre.x / image.width - 0.5F, centre.y / image.height - 0.5F);
  return face.box.area() / (1 + offset * offset);
}

}  // namespace

Candidate candidate_of(Stills& stills, const ImageView& picture, const Face& face) {
  const FaceLook look = look_at(picture, face);
  const EmbeddedFace embedded = stills.embed(std::array{FaceToEmbed{picture, face.landmarks}}).front();
  FaceSample sample{.vector = embedded.vector,
                    .crop = stored_crop(crop_face(picture, face.landmarks)),
                    .quality = look.quality.overall(),
                    .height = face.box.height,
                    .clarity = stills.models().clarity().of(embedded, look),
                    .covering = look.covering,
                    .weakness = weakness_of(look.quality),
                    .box = face.box};
  return {{std::move(sample)}, prominence(face, picture)};
}

std::vector<Candidate> sample_faces(Stills& stills, const ImageView& picture) {
  std::vector<Face> faces = stills.detect(picture);
  std::ranges::sort(faces, std::greater(), [&](const Face& face) { return prominence(face, picture); });
  faces.resize(std::min(faces.size(), kMaxFacesPerPicture));

  std::vector<Candidate> candidates;
  candidates.reserve(faces.size());
  for (const Face& face : faces) candidates.push_back(candidate_of(stills, picture, face));
  return candidates;
}

FaceSample sample_at(Stills& stills, const ImageView& picture, const Box& box) {
  return candidate_of(stills, picture, {box, stills.landmarks_in(picture, box), kFaceScore}).samples.front();
}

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

}  // namespace l1face
