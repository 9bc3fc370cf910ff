// What a track's embeddings say together. It keeps the best few and the latest, so its size is bounded.
#pragma once

#include <span>
#include <vector>

namespace l1face::tracking {

class Evidence {
 public:
  static constexpr size_t kKept = 8;

  /// `embedding` has unit length, and `quality` runs from 0 to 1.
  void add(std::span<const float> embedding, float quality);

  /// How many were added, kept or not.
  int count() const { return count_; }
  float best_quality() const { return best_.empty() ? 0 : best_.front().quality; }
  /// A unit vector that leans on the best frames.
  const std::vector<float>& pooled() const { return pooled_; }
  /// The cosine to the pool or to the latest embedding, whichever is more: a head that turns drifts from its pool.
  float similarity(std::span<const float> embedding) const;

 private:
  struct Sample {
    std::vector<float> embedding;
    float quality;
  };

  std::vector<Sample> best_;
  std::vector<float> latest_;
  std::vector<float> pooled_;
  int count_ = 0;
};

}  // namespace l1face::tracking
