// Faces that are taken for one person's. The mean cosine between two sets is the dot product of their means, so a set
// needs to keep nothing but its sum.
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

  bool shares_frame_with(const InView& other) const {
    return file == other.file && (span.to == 0 || (span.from < other.span.to && other.span.from < span.to));
  }
};

/// Whether two people who are present then are in one frame. Both lists are in the order of their files.
bool are_seen_together(std::span<const InView> a, std::span<const InView> b);

/// Likeness::face() makes one of a single face.
struct FaceSet {
  std::vector<float> sum;  ///< Of unit vectors.
  float square = 0;        ///< Of the sum's length.
  float count = 0;
  float clarity_sum = 0;
  float quality_sum = 0;
  float level_sum = 0;  ///< See Cohort.

  bool empty() const { return count == 0; }
  float clarity() const { return clarity_sum / count; }
  float quality() const { return quality_sum / count; }
  float level() const { return level_sum / count; }

  void add(const FaceSet& other) { add(other, 1); }
  /// Requires that it was added.
  void remove(const FaceSet& other) { add(other, -1); }

 private:
  void add(const FaceSet& other, float sign);
};

}  // namespace l1face
