// Average linkage: the two sets whose members are most alike on average merge, until no two are alike enough. The mean
// cosine between two sets is the dot product of their means, so a set needs to keep nothing but its sum.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace l1face {

/// Seconds at which a first frame comes on and a last one goes off. Both are 0 in a photo.
struct Span {
  double from = 0;
  double to = 0;
};

struct InView {
  int64_t file = 0;
  Span span;
};

/// Whether two people who are present then are in one frame. Both lists are in the order of their files.
bool are_seen_together(std::span<const InView> a, std::span<const InView> b);

/// Faces that are taken for one person's.
struct FaceSet {
  std::vector<float> sum;
  float count = 0;
  float clarity_sum = 0;
  bool has_number = false;  ///< Two that have never merge, since users have seen both numbers.
  std::vector<InView> in_view;

  void add(std::span<const float> unit, float clarity);
  void absorb(const FaceSet& other);
};

/// The mean cosine between their members.
float linkage(const FaceSet& a, const FaceSet& b);

/// The linkage from which two sets are one person's.
struct LinkageBar {
  float for_two_faces = 1;  ///< Two faces can match by chance.
  float for_many = 1;       ///< In larger sets, that averages out.
  float if_seen_together = 1;

  /// How far they pass it. Negative if they do not.
  float excess(const FaceSet& a, const FaceSet& b) const;
};

/// Sets that merge, each known by its place.
class Agglomeration {
 public:
  using Pair = std::pair<size_t, size_t>;

  size_t add(FaceSet set);
  size_t size() const { return sets_.size(); }
  /// The set that holds this one now.
  size_t whole_of(size_t set);
  /// Empty once it is part of another.
  FaceSet& operator[](size_t set) { return sets_[set]; }

  /// Considers only these pairs, and what they become. Returns the sets that have grown.
  std::vector<size_t> merge(std::span<const Pair> neighbours, const LinkageBar& bar);

 private:
  std::vector<FaceSet> sets_;
  std::vector<size_t> parents_;
};

}  // namespace l1face
