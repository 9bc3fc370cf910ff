#include "tracking/association.h"

namespace l1face::tracking {
namespace {

constexpr float kStrongOverlap = 0.2F;
constexpr float kWeakOverlap = 0.4F;

}  // namespace

std::vector<int> associate(std::span<const Motion* const> tracks, std::span<const Detection> detections, double time) {
  std::vector<int> chosen(tracks.size(), kUnassigned);
  for (const bool strong : {true, false}) {
    std::vector<float> gains(tracks.size() * detections.size());
    for (size_t t = 0; t < tracks.size(); ++t) {
      if (chosen[t] != kUnassigned) continue;
      const Box predicted = tracks[t]->predict(time);
      for (size_t d = 0; d < detections.size(); ++d) {
        if (detections[d].strong != strong) continue;
        gains[t * detections.size() + d] = iou(predicted, detections[d].box) - (strong ? kStrongOverlap : kWeakOverlap);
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
