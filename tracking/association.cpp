#include "tracking/association.h"

#include <algorithm>
#include <cmath>

namespace l1face::tracking {
namespace {

constexpr float kStrongOverlap = 0.15F;
constexpr float kWeakOverlap = 0.6F;
constexpr float kMarginPerDeviation = 3;
constexpr float kWidestMargin = 0.6F;  // In box sizes.
constexpr float kLeastAreaRatio = 0.4F;
constexpr float kPlainOverlapWeight = 0.75F;
constexpr float kHalfClaimSeconds = 0.25F;
constexpr float kStrangersLikeness = 0.5F;
constexpr float kLikenessWeight = 2;

Box grown(const Box& box, float margin) {
  return Box::around(box.centre(), box.width + 2 * margin, box.height + 2 * margin);
}

/// Where a track expects its object.
class Gate {
 public:
  Gate(const Motion& motion, double time)
      : box_(motion.predict(time)),
        margin_(std::min(kMarginPerDeviation * motion.uncertainty(time), kWidestMargin * std::sqrt(box_.area()))),
        claim_(1 / (1 + static_cast<float>(std::max(time - motion.last_seen(), 0.0)) / kHalfClaimSeconds)) {}

  /// Above zero if the detection may continue the track, and the higher the better.
  float fit(const Detection& detection) const {
    // Both boxes grow by the uncertainty, so a young or lost track reaches further. As that hides a difference
    // in size, sizes are compared apart.
    const float overlap = iou(grown(box_, margin_), grown(detection.box, margin_));
    if (overlap < (detection.strong ? kStrongOverlap : kWeakOverlap)) return 0;
    const float area_ratio = std::min(box_.area(), detection.box.area()) / std::max(box_.area(), detection.box.area());
    if (area_ratio < kLeastAreaRatio) return 0;
    return claim_ * std::lerp(overlap, iou(box_, detection.box), kPlainOverlapWeight);
  }

 private:
  Box box_;
  float margin_;
  float claim_;  ///< Fades while the track is lost, so that its wide gate does not rob one that was just seen.
};

}  // namespace

std::vector<int> associate(std::span<const Motion* const> tracks, std::span<const Detection> detections, double time,
                           const Likeness& likeness) {
  std::vector<int> chosen(tracks.size(), kUnassigned);
  for (const bool strong : {true, false}) {
    std::vector<float> gains(tracks.size() * detections.size());
    for (size_t t = 0; t < tracks.size(); ++t) {
      if (chosen[t] != kUnassigned) continue;
      const Gate gate(*tracks[t], time);
      for (size_t d = 0; d < detections.size(); ++d) {
        if (detections[d].strong != strong) continue;
        float gain = gate.fit(detections[d]);
        if (gain > 0 && likeness) gain += kLikenessWeight * std::max(0.0F, likeness(t, d) - kStrangersLikeness);
        gains[t * detections.size() + d] = gain;
      }
    }
    const std::vector<int> round = assign(gains, tracks.size(), detections.size());
    for (size_t t = 0; t < tracks.size(); ++t) {
      if (round[t] != kUnassigned) chosen[t] = round[t];
    }
  }
  return chosen;
}

}  // namespace l1face::tracking
