// Answers that compare embeddings. Those stay in the index, and only the few that matter are read.
#pragma once

#include "engine/collection/index_link.h"
#include "engine/collection/overview.h"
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

/// The cosine of a stranger's faces to the rest of them, by id. Of very many, the clearest are left out.
std::unordered_map<int64_t, float> likeness_within(std::vector<PlacedFace> faces, SharedReader& reader);

/// The tracks that stand for groups, under their groups' numbers.
Index exemplars_of(ScanIndex& index, size_t dim, const std::function<void()>& check);

/// The faces that show the one with this embedding. Only groups with an exemplar near it are searched.
std::vector<PlacedFace> faces_like(std::span<const float> face, const Overview& overview, const Index& exemplars,
                                   const FaceModels& models, SharedReader& reader);

}  // namespace l1face
