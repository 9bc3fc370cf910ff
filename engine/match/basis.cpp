#include "engine/match/basis.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/match/principal_axes.h"

namespace l1face::match {

Basis::Basis(const simd::Kernels& kernels, std::span<const float> rows, std::span<const float> centre)
    : kernels_(&kernels.network), width_(centre.size()), origin_(round_up(width_, kStep)), variances_(origin_.size()) {
  if (width_ > kMaxAxes) {
    std::ranges::transform(centre, origin_.begin(), std::negate{});
    std::fill_n(variances_.begin(), width_, 1 / static_cast<float>(width_));
    return;
  }
  panels_.resize(origin_.size() * width_);
  const size_t panel = kernels_->panel_channels;
  const std::vector<Axis> axes = principal_axes(kernels.match, rows, centre);
  for (size_t a = 0; a < width_; ++a) {
    const auto& [direction, variance] = axes[a];
    for (size_t i = 0; i < width_; ++i) {
      panels_[(a / panel * width_ + i) * panel + a % panel] = static_cast<float>(direction[i]);
    }
    origin_[a] = static_cast<float>(-std::inner_product(centre.begin(), centre.end(), direction.begin(), 0.0));
    variances_[a] = variance;
  }
}

void Basis::project(const float* rows, size_t count, size_t axes, float* out) const {
  if (is_principal()) {
    return kernels_->multiply({&rows, 1, width_, width_, panels_.data()},
                              {origin_.data(), nullptr, {nullptr, -INFINITY, INFINITY}, out, count, axes});
  }
  for (size_t row = 0; row < count; ++row) {
    for (size_t i = 0; i < axes; ++i) *out++ = i < width_ ? rows[row * width_ + i] + origin_[i] : 0;
  }
}

}  // namespace l1face::match
