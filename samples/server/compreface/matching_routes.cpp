#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "samples/server/compreface/routes.h"

namespace l1face::server::compreface {
namespace {

/// Below this, the detector finds more things than faces.
constexpr double kLeastConfidence = 0.5;
constexpr int64_t kLargestLimit = std::numeric_limits<int32_t>::max();
/// In one answer. Every person for each of a thousand vectors would take gigabytes.
constexpr size_t kMostPredictions = 100'000;

double milliseconds_since(std::chrono::steady_clock::time_point start) {
  return std::round(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
}

/// One picture's faces, and what a request wants to hear of them. Plug-ins that we lack are passed over.
class Sighting {
 public:
  enum class Faces { all, only_one, whole_picture };

  Sighting(const Request& request, const std::string& part, const Models& models, Faces wanted = Faces::all)
      : request_(request), models_(models), picture_(picture_in(request, part)) {
    const auto start = std::chrono::steady_clock::now();
    const Box whole{0, 0, static_cast<float>(picture_.width()), static_cast<float>(picture_.height())};
    if (wanted == Faces::whole_picture) {
      faces_ = {{whole, models.landmarks_in(picture_.view(), whole), 1}};
    } else {
      faces_ = wanted == Faces::only_one ? std::vector{only_face_in(picture_, request, models)}
                                         : faces_in(picture_, request, models);
    }
    const auto limit = static_cast<size_t>(request.integer("limit", 0, kLargestLimit).value_or(0));
    if (limit > 0 && limit < faces_.size()) faces_.resize(limit);
    for (DetectedFace& face : faces_) shown_boxes_.push_back(intersection(face.box, whole));
    detecting_ = milliseconds_since(start);
  }

  size_t size() const { return faces_.size(); }
  bool wants(std::string_view plugin) const {
    return std::ranges::count(split(request_.text("face_plugins").value_or(""), ','), plugin) > 0;
  }

  /// Embeds the faces too.
  std::vector<SearchedFace> search(const Gallery& gallery, size_t count, const NamingOptions& naming) {
    const auto start = std::chrono::steady_clock::now();
    std::vector<SearchedFace> found = gallery.search(picture_.view(), faces_, count, naming);
    for (const SearchedFace& face : found)
      vectors_.insert(vectors_.end(), face.embedding.begin(), face.embedding.end());
    embedding_ = milliseconds_since(start);
    return found;
  }

  void embed() {
    const auto start = std::chrono::steady_clock::now();
    std::vector<Landmarks> landmarks(faces_.size());
    std::ranges::transform(faces_, landmarks.begin(), &DetectedFace::landmarks);
    vectors_ = models_.embed(picture_.view(), landmarks);
    embedding_ = milliseconds_since(start);
  }

  /// Requires one of those two.
  std::span<const float> vector(size_t face) const {
    return std::span(vectors_).subspan(face * models_.dim(), models_.dim());
  }

  Json json_of(size_t face) const {
    constexpr double kSteps = 1e5;
    const Box& box = shown_boxes_[face];
    Json answer{{"box",
                 {{"probability", std::round(faces_[face].confidence * kSteps) / kSteps},
                  {"x_min", std::lround(box.x)},
                  {"y_min", std::lround(box.y)},
                  {"x_max", std::lround(box.right())},
                  {"y_max", std::lround(box.bottom())}}}};
    if (wants("landmarks")) {
      for (const Point& point : faces_[face].landmarks)
        answer["landmarks"].push_back({std::lround(point.x), std::lround(point.y)});
    }
    if (wants("calculator")) answer["embedding"] = std::vector(vector(face).begin(), vector(face).end());
    if (flag_in(request_, "status", false)) {
      answer["execution_time"]["detector"] = detecting_;
      if (!vectors_.empty()) answer["execution_time"]["calculator"] = embedding_;
    }
    return answer;
  }

  Response answer(const Json& result) const {
    Json whole{{"result", result}};
    if (flag_in(request_, "status", false))
      whole["plugins_versions"] = {{"detector", "l1face." + models_.name()},
                                   {"calculator", "l1face." + models_.name()}};
    return json(whole);
  }

 private:
  const Request& request_;
  const Models& models_;
  Image picture_;
  std::vector<DetectedFace> faces_;
  std::vector<Box> shown_boxes_;
  std::vector<float> vectors_;
  double detecting_ = 0;
  double embedding_ = 0;
};

size_t prediction_count(const Request& request) {
  const int64_t count = request.integer("prediction_count", -kLargestLimit, kLargestLimit).value_or(1);
  if (count == 0 || count < -1)
    throw Refusal(Code::prediction_count, "prediction_count must be above 0, or -1 for all");
  return count == -1 ? kMostPredictions : static_cast<size_t>(count);
}

size_t share_of(size_t predictions, size_t faces) {
  return std::clamp<size_t>(kMostPredictions / faces, 1, predictions);
}

Json subjects_json(std::span<const NamedMatch> matches) {
  Json subjects = Json::array();
  for (const NamedMatch& match : matches)
    subjects.push_back({{"subject", match.name}, {"similarity", similarity(match.score, match.threshold)}});
  return subjects;
}

using Vectors = std::vector<std::vector<float>>;

Vectors vectors_in(const Json& body, const char* name, const Models& models) {
  auto vectors = body.value(name, Vectors());
  if (vectors.empty() || std::ranges::any_of(vectors, [&](const auto& it) { return it.size() != models.dim(); }))
    throw Refusal(Code::embedding_size, fmt::format("{} must list vectors of {} values", name, models.dim()));
  return vectors;
}

class Matcher {
 public:
  Matcher(const Gallery& gallery, const NamingOptions& naming) : gallery_(gallery), naming_(naming) {}

  Response recognize(const Request& request) const {
    const size_t count = prediction_count(request);
    Sighting seen(request, "file", models(),
                  flag_in(request, "detect_faces", true) ? Sighting::Faces::all : Sighting::Faces::whole_picture);
    Json result = Json::array();
    for (const SearchedFace& face : seen.search(gallery_, share_of(count, seen.size()), naming_)) {
      result.push_back(seen.json_of(result.size()));
      result.back()["subjects"] = subjects_json(face.nearest);
    }
    return seen.answer(result);
  }

  Response detect(const Request& request) const {
    Sighting seen(request, "file", models());
    if (seen.wants("calculator")) seen.embed();
    Json result = Json::array();
    while (result.size() < seen.size()) result.push_back(seen.json_of(result.size()));
    return seen.answer(result);
  }

  Response verify(const Request& request) const {
    Sighting source(request, "source_image", models(), Sighting::Faces::only_one);
    Sighting target(request, "target_image", models());
    source.embed();
    const Json pair{{"source_image_face", source.json_of(0)}, {"face_matches", compared(target, source.vector(0))}};
    return target.answer(Json::array({pair}));
  }

  Response verify_example(const Request& request) const {
    const auto [name, vector] = example_in(request);
    Sighting seen(request, "file", models());
    Json result = compared(seen, vector);
    for (Json& face : result) face["subject"] = name;
    return seen.answer(result);
  }

  Response recognize_vectors(const Request& request) const {
    const Vectors vectors = vectors_in(request.json(), "embeddings", models());
    const size_t count = share_of(prediction_count(request), vectors.size());
    Json result = Json::array();
    for (const std::vector<float>& vector : vectors)
      result.push_back(
          {{"embedding", vector}, {"similarities", subjects_json(gallery_.search(vector, count, naming_).at(0))}});
    return json({{"result", result}});
  }

  Response verify_vectors(const Request& request) const {
    const Json body = request.json();
    return compared(vectors_in(body, "targets", models()), body.value("source", std::vector<float>()));
  }

  Response verify_vectors_with_example(const Request& request) const {
    return compared(vectors_in(request.json(), "embeddings", models()), example_in(request).second);
  }

 private:
  const Models& models() const { return gallery_.models(); }

  double pair_similarity(std::span<const float> a, std::span<const float> b) const {
    return similarity(models().verify_embeddings(a, b).score, models().pair_threshold());
  }

  Json compared(Sighting& seen, std::span<const float> with) const {
    seen.embed();
    Json faces = Json::array();
    for (size_t face = 0; face < seen.size(); ++face) {
      faces.push_back(seen.json_of(face));
      faces.back()["similarity"] = pair_similarity(seen.vector(face), with);
    }
    return faces;
  }

  /// The most alike first.
  Response compared(const Vectors& vectors, std::span<const float> with) const {
    std::vector<std::pair<double, size_t>> order;
    for (const std::vector<float>& vector : vectors) order.emplace_back(-pair_similarity(vector, with), order.size());
    std::ranges::sort(order);
    Json result = Json::array();
    for (const auto& [negated, place] : order)
      result.push_back({{"embedding", vectors[place]}, {"similarity", -negated}});
    return json({{"result", result}});
  }

  std::pair<std::string, std::vector<float>> example_in(const Request& request) const {
    const int64_t id = template_id(request.parts.at("image"));
    if (const std::string name = gallery_.template_owner(id); !name.empty()) {
      for (PersonTemplate& face : gallery_.templates(name)) {
        if (face.id == id) return {name, std::move(face.vector)};
      }
    }
    throw Refusal(Code::unknown_image, "there is no such example");
  }

  const Gallery& gallery_;
  NamingOptions naming_;
};

}  // namespace

std::vector<DetectedFace> faces_in(const Image& picture, const Request& request, const Models& models) {
  const double confidence = request.number("det_prob_threshold", 0, 1).value_or(kDefaultMinConfidence);
  std::vector<DetectedFace> faces =
      models.detect(picture.view(), static_cast<float>(std::max(confidence, kLeastConfidence)));
  if (faces.empty()) throw Refusal(Code::no_face, "No face is found in the given image");
  return faces;
}

DetectedFace only_face_in(const Image& picture, const Request& request, const Models& models) {
  const std::vector<DetectedFace> faces = faces_in(picture, request, models);
  if (faces.size() > 1) throw Refusal(Code::several_faces, "More than one face in the image");
  return faces.front();
}

void add_matching_routes(Router& router, const Gallery& gallery, const NamingOptions& naming) {
  const Matcher matcher(gallery, naming);
  for (const auto& [path, handler] :
       {std::pair{"recognition/recognize", &Matcher::recognize},
        {"recognition/faces/{image}/verify", &Matcher::verify_example},
        {"detection/detect", &Matcher::detect},
        {"verification/verify", &Matcher::verify},
        {"recognition/embeddings/recognize", &Matcher::recognize_vectors},
        {"recognition/embeddings/faces/{image}/verify", &Matcher::verify_vectors_with_example},
        {"verification/embeddings/verify", &Matcher::verify_vectors}})
    router.add("POST", std::string("/api/v1/") + path, std::bind_front(handler, matcher), Cost::heavy);
}

}  // namespace l1face::server::compreface
