#include "engine/match/basis.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "engine/match/principal_axes.h"

namespace l1face::match {

Fit Fit::settled(size_t width) {
  return {AlignedVector<float>(width), std::vector<float>(round_up(width, Basis::kStep)),
          std::vector<float>(width <= kMaxAxes ? width * width : 0)};
}

Fit Fit::of(const simd::MatchKernels& kernels, std::span<const float> rows, AlignedVector<float> centre) {
  const size_t width = centre.size();
  Fit fit = rows.size() < kSettledSize * width ? Fit() : settled(width);
  if (!fit.directions.empty()) {
    for (size_t a = 0; const Axis& axis : principal_axes(kernels, rows, centre)) {
      std::ranges::copy(axis.direction, &fit.directions[a * width]);
      fit.variances[a++] = axis.variance;
    }
  } else if (!fit.variances.empty()) {
    std::fill_n(fit.variances.begin(), width, 1 / static_cast<float>(width));
  }
  fit.centre = std::move(centre);
  return fit;
}

Basis::Basis(const simd::Kernels& kernels, Fit fit)
    : kernels_(kernels),
      centre_(std::move(fit.centre)),
      centre_square_(along_centre(centre())),
      variances_(std::move(fit.variances)),
      origin_(round_up(width(), kStep)),
      panels_(fit.directions.empty() ? 0 : axes() * width()) {
  if (!is_principal()) {
    std::ranges::transform(centre_, origin_.begin(), std::negate{});
    return;
  }
  for (size_t a = 0; a < width(); ++a) {
    const float* direction = &fit.directions[a * width()];
    for (size_t i = 0; i < width(); ++i) panels_[place_in_panels(a, i)] = direction[i];
    origin_[a] = static_cast<float>(-std::inner_product(centre_.begin(), centre_.end(), direction, 0.0));
  }
}

size_t Basis::place_in_panels(size_t axis, size_t value) const {
  const size_t panel = kernels_.network.panel_channels;
  return (axis / panel * width() + value) * panel + axis % panel;
}

Fit Basis::fit() const {
  std::vector<float> directions(is_principal() ? width() * width() : 0);
  for (size_t i = 0; i < directions.size(); ++i) directions[i] = panels_[place_in_panels(i / width(), i % width())];
  return {centre_, variances_, std::move(directions)};
}

void Basis::project(const float* rows, size_t count, size_t axes, float* out) const {
  if (is_principal()) {
    return kernels_.network.multiply({&rows, 1, width(), width(), panels_.data()},
                                     {origin_.data(), nullptr, {nullptr, -INFINITY, INFINITY}, out, count, axes});
  }
  for (size_t row = 0; row < count; ++row, rows += width(), out += axes) {
    float* const end = std::transform(rows, rows + std::min(width(), axes), origin_.begin(), out, std::plus{});
    std::fill(end, out + axes, 0.0F);
  }
}

UsualScores Basis::usual_scores(const float* unit, const float* offset) const {
  std::array<float, kMaxAxes> squares;
  for (size_t a = 0; a < axes(); ++a) squares[a] = (offset[a] - origin_[a]) * (offset[a] - origin_[a]);
  return {along_centre(unit), std::sqrt(kernels().dot(squares.data(), variances_.data(), axes()))};
}

}  // namespace l1face::match
