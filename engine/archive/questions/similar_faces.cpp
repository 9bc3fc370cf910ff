#include "engine/archive/questions/similar_faces.h"

#include <fmt/format.h>

#include <unordered_set>

#include "engine/core/vectors.h"

namespace l1face {
namespace {

/// Vectors that are read under one lock. More would hold pictures and writers up for longer.
constexpr size_t kVectorsATurn = 2048;
/// So many of a group's faces make its mean, and so many are compared with it. More would take longer.
constexpr size_t kFacesForMean = 256;
constexpr size_t kMostCompared = 25'000;

}  // namespace

void SharedReader::read(const std::function<void(ScanIndex&)>& look) {
  const std::lock_guard lock(mutex_);
  if (const std::shared_ptr<ScanIndex> index = link_.current()) look(*index);
}

void SharedReader::for_each_vector(std::span<const PlacedFace> faces,
                                   const std::function<void(const PlacedFace&, std::span<const float>)>& visit) {
  for (size_t first = 0; first < faces.size(); first += kVectorsATurn) {
    read([&](ScanIndex& index) {
      const sqlite::Transaction snapshot = index.snapshot();
      for (const PlacedFace& face : faces.subspan(first, std::min(kVectorsATurn, faces.size() - first))) {
        if (const std::vector<float> vector = index.vector_of(face->id); !vector.empty()) visit(face, vector);
      }
    });
  }
}

SoughtFace::SoughtFace(std::span<const float> embedding, const FaceModels& models, size_t tracks,
                       const FindOptions& options)
    : likeness_(models.pack()), threshold_(options.threshold) {
  if (embedding.size() != models.dim()) {
    throw Error(Errc::dimension_mismatch,
                fmt::format("got {} values, but an embedding has {}", embedding.size(), models.dim()));
  }
  validate_vector(embedding, models.dim());
  const NamingOptions naming{options.false_alarm.value_or(kDefaultFalseAlarm), options.threshold};
  naming.check();
  unit_ = unit_vector(embedding);
  face_ = likeness_.face(unit_, models.clarity().of(unit_));
  bar_ = likeness_.bar(tracks, naming.false_alarm);
}

std::optional<float> SoughtFace::score_if_shown(std::span<const float> track, float clarity) const {
  const float score = dot(unit_, track);
  const bool is_shown =
      threshold_ ? score >= *threshold_
                 : score >= likeness_.cosine_for(0) && likeness_(face_, likeness_.face(track, clarity)) >= bar_;
  return is_shown ? std::optional(score) : std::nullopt;
}

std::unordered_map<int64_t, float> likeness_within(std::vector<PlacedFace> faces, SharedReader& reader) {
  std::unordered_map<int64_t, float> likeness;
  std::vector<float> sum;
  std::set<int64_t> summed;
  reader.for_each_vector(best_of(faces, kFacesForMean), [&](const PlacedFace& face, std::span<const float> vector) {
    sum.resize(vector.size());
    if (summed.insert(face->id).second) std::ranges::transform(sum, vector, sum.begin(), std::plus());
  });
  if (summed.size() < 2) return likeness;

  if (faces.size() > kMostCompared) {
    std::ranges::nth_element(faces, faces.begin() + kMostCompared, {}, [](const PlacedFace& it) { return it->worth; });
    faces.resize(kMostCompared);
    std::ranges::sort(faces, {}, [](const PlacedFace& it) { return it->id; });
  }
  const float square = dot(sum, sum);
  reader.for_each_vector(faces, [&](const PlacedFace& face, std::span<const float> vector) {
    const float with_all = dot(vector, sum);
    const float own = summed.contains(face->id) ? 1 : 0;  // Its share of the sum, which is taken out.
    likeness[face->id] = (with_all - own) / std::sqrt(std::max(square - own * (2 * with_all - 1), 1e-6F));
  });
  return likeness;
}

Index exemplars_of(ScanIndex& index, const std::function<void()>& check) {
  Index exemplars(index.embedder().dim);
  std::vector<int64_t> groups;
  std::vector<float> vectors;
  const auto flush = [&] {
    check();
    exemplars.add(std::exchange(groups, {}), std::exchange(vectors, {}));
  };
  index.for_each_exemplar([&](int64_t group, const Exemplar& exemplar) {
    groups.push_back(group);
    vectors.insert(vectors.end(), exemplar.vector.begin(), exemplar.vector.end());
    if (groups.size() == kVectorsATurn) flush();
  });
  flush();
  return exemplars;
}

std::vector<PlacedFace> faces_like(std::span<const float> face, const Overview& overview, const Index& exemplars,
                                   const FaceModels& models, SharedReader& reader) {
  const SoughtFace sought(face, models, overview.face_count());
  const GroupNotes& notes = overview.names.groups;
  std::unordered_set<int64_t> groups;
  for (const Match& group : exemplars.search_above(sought.vector(), models.pack().pair_threshold)) {
    for (const int64_t part : notes.parts(group.id)) groups.insert(part);
  }
  std::vector<PlacedFace> near;
  for (size_t place = 0; place < overview.faces.size() && !groups.empty(); ++place) {
    for (const KeptFace& kept : overview.faces[place]->faces) {
      if (kept.is_comparable() && groups.contains(kept.group)) near.push_back({place, &kept});
    }
  }
  std::vector<PlacedFace> found;
  reader.for_each_vector(near, [&](const PlacedFace& kept, std::span<const float> vector) {
    if (sought.score_if_shown(vector, kept->clarity)) found.push_back(kept);
  });
  return found;
}

}  // namespace l1face
