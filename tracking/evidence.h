// What a track's embeddings say together. It keeps the best few, the latest and the first good one, so its size is
// bounded.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace l1face::tracking {

/// One embedding of a face.
struct Look {
  std::vector<float> embedding;  ///< Of unit length.
  float quality = 0;             ///< Of the picture, from 0 to 1.
  float clarity = 1;             ///< Of the embedding, from 0 to 1.
  double time = 0;
  float length = 1;  ///< Of the embedding as the network gave it, which grows with how sure that was.

  /// Never 0, so that the least bad of bad looks still wins.
  float worth() const;
  /// Ranks the looks of one track.
  float weight() const { return worth() * length; }
  /// Whether it can be trusted to match any other good look at the same face.
  bool is_good() const;
};

class Evidence {
 public:
  static constexpr size_t kKept = 8;

  void add(const Look& look);
  /// Takes what another's looks() and count() give, of a later part of the same track.
  void add_all(std::span<const Look> looks, int count);
  /// Takes back the later looks, which may show someone else. The earliest always stays.
  void drop_after(double time);

  /// The best few and the first good one, by time.
  std::vector<Look> looks() const;
  /// How many were added, kept or not.
  int count() const { return count_; }
  float best_quality() const { return best_quality_; }
  float best_worth() const;
  /// A unit vector that leans on the best looks, and their clarity in the same shares.
  const std::vector<float>& pooled() const { return pooled_; }
  float clarity() const { return clarity_; }
  /// The squared error that the pool is expected to have, as a share of its length, judged by how well its looks agree.
  /// Infinite for one look.
  float uncertainty() const { return uncertainty_; }
  /// The cosine to the pool or to the latest embedding, whichever is more: a head that turns drifts from its pool.
  float similarity(std::span<const float> embedding) const;
  /// The best cosine to the first good looks, which no dissolve that has led to `look` has touched. Requires one.
  float similarity_to_past(const Look& look) const;
  const std::optional<Look>& first_good() const { return first_good_; }

 private:
  void pool();

  std::vector<Look> best_;
  std::optional<Look> first_good_;
  std::vector<float> latest_;
  std::vector<float> pooled_;
  float best_quality_ = 0;
  float clarity_ = 0;
  float uncertainty_ = 0;
  int count_ = 0;
};

}  // namespace l1face::tracking
