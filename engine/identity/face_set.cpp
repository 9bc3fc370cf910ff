#include "engine/identity/face_set.h"

#include <algorithm>

#include "engine/core/vectors.h"

namespace l1face {

bool are_seen_together(std::span<const InView> a, std::span<const InView> b) {
  if (a.size() > b.size()) std::swap(a, b);
  return std::ranges::any_of(a, [&](const InView& ours) {
    return std::ranges::any_of(std::ranges::equal_range(b, ours.file, {}, &InView::file),
                               [&](const InView& theirs) { return ours.shares_frame_with(theirs); });
  });
}

void FaceSet::add(const FaceSet& other, float sign) {
  if (other.empty()) return;
  sum.resize(other.sum.size());
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += sign * other.sum[i];
  square = dot(sum, sum);
  count += sign * other.count;
  clarity_sum += sign * other.clarity_sum;
  quality_sum += sign * other.quality_sum;
  level_sum += sign * other.level_sum;
  if (empty()) *this = {};
}

}  // namespace l1face
