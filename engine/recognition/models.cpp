#include <l1face/models.h>

#include <fmt/format.h>
#include <l1face/naming.h>

#include <algorithm>

#include "engine/enrolment/picture_faces.h"
#include "engine/recognition/internals.h"
#include "engine/vision/quality.h"
#include "models/pack_file.h"
#include "models/user_settings.h"

namespace l1face {
namespace {

/// A batch shares the reading of a large last layer. More would gain little, and take memory for each.
constexpr size_t kFacesABatch = 32;

std::vector<float> embed_rows(Stills& stills, std::span<const FaceToEmbed> faces) {
  std::vector<float> rows;
  for (size_t first = 0; first < faces.size(); first += kFacesABatch) {
    for (const EmbeddedFace& row : stills.embed(faces.subspan(first, std::min(kFacesABatch, faces.size() - first))))
      rows.insert(rows.end(), row.vector.begin(), row.vector.end());
  }
  return rows;
}

/// The caller's own boxes and landmarks must be within reach of the picture, and no smaller than a pixel.
void require_near(const ImageView& picture, const Box& box, const char* what, size_t number) {
  const Box whole{0, 0, static_cast<float>(picture.width), static_cast<float>(picture.height)};
  constexpr float kMostTimesThePicture = 4;
  if (std::isfinite(box.right() + box.bottom()) && box.width >= 1 && box.height >= 1 &&
      box.side() <= kMostTimesThePicture * whole.side() && intersection(box, whole).area() > 0)
    return;
  throw Error(Errc::invalid_argument,
              fmt::format("face {}: its {} must be in pixels, and span some of the {}x{} picture", number, what,
                          picture.width, picture.height));
}

Box box_around(const Landmarks& points) {
  const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(points, {}, &Point::y);
  const bool is_finite = std::ranges::all_of(points, [](Point point) { return std::isfinite(point.x + point.y); });
  return is_finite ? Box{left.x, top.y, right.x - left.x, bottom.y - top.y} : Box{};
}

}  // namespace

void adopt_user_calibration(Pack& pack, const WarningSink& warn) {
  const std::filesystem::path file = user_calibration_file(pack);
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) return;
  try {
    pack.calibration = load_calibration(file);
  } catch (const Error& error) {
    if (!warn) return;
    warn(std::string(error.what()) + "; this calibration is not used, so delete it or calibrate again");
  }
}

std::string pack_choice(const ModelOptions& options) { return options.pack.empty() ? default_pack() : options.pack; }

LocateOptions locate_options(const ModelOptions& options) {
  return {options.folder.empty() ? default_models_dir() : options.folder, options.progress, options.download,
          options.warn};
}

std::shared_ptr<Models::State> Internals::load(const ModelOptions& options, HttpGet get,
                                               const ReferenceLoader& reference) {
  Pack pack = load_pack(pack_choice(options));
  LocateOptions places = locate_options(options);
  places.get = get;
  locate_files(pack, places);
  if (!options.calibration) {
    adopt_user_calibration(pack, options.warn);
  } else if (!options.calibration->empty()) {
    pack.calibration = parse_calibration(*options.calibration, "the options");
  }
  auto state = std::make_shared<Models::State>(std::move(pack),
                                               LoadOptions{reference, verdict_dir(), options.warn, options.precision});
  const FaceModels& networks = state->networks;
  if (const auto whitening = whitening_of(networks.pack()); whitening && whitening->centre.size() != networks.dim()) {
    throw Error(Errc::bad_format, fmt::format("the calibration {} is for embeddings of {} values, but these have {}",
                                              networks.pack().calibration.value_or(Calibration{}).origin,
                                              whitening->centre.size(), networks.dim()));
  }
  return state;
}

const std::string& Models::name() const { return state_->networks.pack().name; }
const std::string& Models::embedder_hash() const { return state_->networks.embedder_hash(); }
size_t Models::dim() const { return state_->networks.dim(); }
float Models::pair_threshold() const { return state_->networks.pack().pair_threshold; }
std::string Models::calibration() const {
  const std::optional<Calibration>& calibration = state_->networks.pack().calibration;
  return calibration ? calibration_text(*calibration) : "";
}
int Models::crop_size() const { return state_->networks.pack().embedder.size; }

RuntimeInfo Models::runtime() const {
  const FaceModels& networks = state_->networks;
  return {describe(networks.verdict()), networks.detector_precision(), networks.embedder_precision(),
          networks.precision_is_open()};
}

std::vector<DetectedFace> Models::detect(const ImageView& picture, float min_confidence) const {
  require_usable(picture);
  if (const bool is_share = min_confidence > 0 && min_confidence <= 1; !is_share)
    throw Error(Errc::invalid_argument, "the least confidence must lie above 0, and be at most 1");
  std::vector<DetectedFace> faces;
  for (const Face& face : state_->stills.detect(picture, min_confidence))
    faces.push_back({face.box, face.landmarks, face.score, look_at(picture, face).quality.overall()});
  std::ranges::sort(faces, std::greater(),
                    [](const DetectedFace& face) { return std::pair(face.box.area(), face.box.x); });
  return faces;
}

Landmarks Models::landmarks_in(const ImageView& picture, const Box& box) const {
  require_usable(picture);
  require_near(picture, box, "box (x, y, width, height)", 0);
  return state_->stills.landmarks_in(picture, box);
}

std::vector<float> Models::embed(const ImageView& picture, std::span<const Landmarks> faces) const {
  require_usable(picture);
  std::vector<FaceToEmbed> wanted;
  for (const Landmarks& landmarks : faces) {
    require_near(picture, box_around(landmarks), "landmarks", wanted.size());
    wanted.push_back({picture, landmarks});
  }
  return embed_rows(state_->stills, wanted);
}

std::vector<float> Models::embed(const ImageView& picture, std::span<const Box> faces) const {
  require_usable(picture);
  std::vector<FaceToEmbed> wanted;
  for (const Box& box : faces) {
    require_near(picture, box, "box (x, y, width, height)", wanted.size());
    wanted.push_back({picture, state_->stills.landmarks_in(picture, box)});
  }
  return embed_rows(state_->stills, wanted);
}

std::vector<float> Models::embed_aligned(std::span<const ImageView> crops) const {
  std::vector<FaceToEmbed> wanted;
  for (const ImageView& crop : crops) {
    require_usable(crop);
    if (crop.width != crop.height) {
      throw Error(Errc::invalid_argument, fmt::format("crop {} is {}x{}, but an aligned crop is square", wanted.size(),
                                                      crop.width, crop.height));
    }
    const float scale = static_cast<float>(crop.width) / static_cast<float>(crop_size());
    const Similarity enlarge{scale, 0, {(scale - 1) / 2, (scale - 1) / 2}};  // Landmarks are at pixels' centres.
    std::ranges::transform(state_->networks.pack().embedder.landmarks,
                           wanted.emplace_back(FaceToEmbed{crop}).landmarks.begin(), enlarge);
  }
  return embed_rows(state_->stills, wanted);
}

Verification Models::verify(const ImageView& a, const ImageView& b, std::optional<float> threshold) const {
  const auto embed_one = [&](const ImageView& picture, const char* which) {
    try {
      return embed_largest_face(state_->stills, picture);
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("the {} picture: {}", which, error.what()));
    }
  };
  const Embedding first = embed_one(a, "first");
  return verify_embeddings(first, embed_one(b, "second"), threshold);
}

Verification Models::verify_embeddings(std::span<const float> a, std::span<const float> b,
                                       std::optional<float> threshold) const {
  NamingOptions{.threshold = threshold}.check();
  if (a.size() != dim() || b.size() != dim()) {
    throw Error(Errc::dimension_mismatch,
                fmt::format("got {} and {} values, but an embedding has {}", a.size(), b.size(), dim()));
  }
  const float cosine = dot(unit_vector(a), unit_vector(b));
  if (std::isnan(cosine)) throw Error(Errc::invalid_argument, "an embedding's values must be finite and not all zero");
  return {cosine, cosine >= threshold.value_or(pair_threshold())};
}

}  // namespace l1face
