// Answers that compare embeddings. Those stay in the index, and only the few that matter are read.
#pragma once

#include <l1face/archive_options.h>

#include "engine/archive/questions/overview.h"
#include "engine/archive/store/index_link.h"
#include "engine/vision/face_models.h"

namespace l1face {

/// Reads from an index for any number of threads, which take turns.
class SharedReader {
 public:
  explicit SharedReader(IndexLink link) : link_(std::move(link)) {}

  /// Calls nothing if there is no index.
  void read(const std::function<void(ScanIndex&)>& look);
  /// Passes over the faces that are gone, and lets others in now and then.
  void for_each_vector(std::span<const PlacedFace> faces,
                       const std::function<void(const PlacedFace&, std::span<const float>)>& visit);

 private:
  std::mutex mutex_;
  IndexLink link_;
};

/// A face that is looked for among an index's tracks, whether it is enrolled or not.
class SoughtFace {
 public:
  /// `tracks` is how many the index has. Throws if the embedding or an option makes no sense.
  SoughtFace(std::span<const float> embedding, const FaceModels& models, size_t tracks,
             const FindOptions& options = {});

  std::span<const float> vector() const { return unit_; }
  std::optional<float> score_if_shown(std::span<const float> track, float clarity) const;

 private:
  std::vector<float> unit_;
  Likeness likeness_;
  FaceSet face_;
  std::optional<float> threshold_;
  float bar_ = 1;
};

/// The cosine of a stranger's faces to the rest of them, by id. Of very many, the clearest are left out.
std::unordered_map<int64_t, float> likeness_within(std::vector<PlacedFace> faces, SharedReader& reader);

/// The tracks that stand for groups, under their groups' numbers before any merging.
Index exemplars_of(ScanIndex& index, const std::function<void()>& check);

/// The faces that show the one with this embedding. Only groups with an exemplar near it are searched.
std::vector<PlacedFace> faces_like(std::span<const float> face, const Overview& overview, const Index& exemplars,
                                   const FaceModels& models, SharedReader& reader);

}  // namespace l1face
