#include "engine/match/slice_choice.h"

#include <algorithm>
#include <cmath>

#include "engine/match/normal_tail.h"

namespace l1face::match {
namespace {

// In bytes of a scan that take as long: noting a face that passes, and finding its vector, beyond reading it.
constexpr float kPassCost = 600;
constexpr float kFetchCost = 2000;
/// Fewer passes say only that the mean is no higher.
constexpr size_t kTellingPasses = 8;

}  // namespace

size_t SliceChoice::choose(float floor, float progress) {
  const auto width = static_cast<float>(width_);
  // The floor will rise, and rule out many of the faces that pass now before they are fetched.
  const float pass_cost = kPassCost + std::sqrt(progress) * (kFetchCost + width * sizeof(float));
  size_t best = kNone;
  float least_cost = width + 2 * sizeof(float);
  for (size_t slices = 1; slices <= kSlices; ++slices) {
    const float share = share_beyond((floor - mean_ - query_.usual_slacks[slices - 1]) / query_.usual.spread);
    const float cost = static_cast<float>(slices * slice_axes_) / 2 + share * pass_cost;
    if (cost < least_cost) {
      least_cost = cost;
      best = slices;
    }
  }
  // The int8 scan teaches nothing, so forget: the faces that crowded the codes out may have been a cluster.
  if (best == kNone) mean_ = (mean_ + query_.usual.mean) / 2;
  return best;
}

void SliceChoice::learn(size_t slices, float floor, size_t passes, size_t faces) {
  const float share = static_cast<float>(passes + 1) / static_cast<float>(faces);
  const float mean = floor - query_.usual_slacks[slices - 1] - deviations_for(share) * query_.usual.spread;
  mean_ = passes >= kTellingPasses ? mean : std::min(mean_, mean);
}

}  // namespace l1face::match
