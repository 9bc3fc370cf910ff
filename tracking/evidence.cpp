#include "tracking/evidence.h"

#include <algorithm>
#include <cmath>

#include "engine/core/vectors.h"

namespace l1face::tracking {

void Evidence::add(std::span<const float> embedding, float quality) {
  ++count_;
  latest_.assign(embedding.begin(), embedding.end());
  best_.insert(std::ranges::lower_bound(best_, quality, std::greater{}, &Sample::quality), {latest_, quality});
  if (best_.size() > kKept) best_.pop_back();

  pooled_.assign(embedding.size(), 0);
  for (const Sample& sample : best_) {
    const float share = (sample.quality + 1e-9F) / (best_quality() + 1e-9F);
    for (size_t i = 0; i < pooled_.size(); ++i) pooled_[i] += share * share * sample.embedding[i];
  }
  const float length = std::sqrt(dot(pooled_, pooled_));
  if (length < 1e-6F) {
    pooled_ = latest_;
    return;
  }
  for (float& value : pooled_) value /= length;
}

float Evidence::similarity(std::span<const float> embedding) const {
  return std::max(dot(pooled_, embedding), dot(latest_, embedding));
}

}  // namespace l1face::tracking
