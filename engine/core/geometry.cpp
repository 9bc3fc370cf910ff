#include <l1face/geometry.h>

#include <algorithm>
#include <cmath>
#include <complex>

namespace l1face {
namespace {

using Complex = std::complex<double>;

Complex as_complex(Point p) { return {p.x, p.y}; }

Complex mean_of(const Landmarks& points) {
  Complex sum;
  for (const Point p : points) sum += as_complex(p);
  return sum / static_cast<double>(points.size());
}

Similarity as_similarity(Complex factor, Complex shift) {
  return {static_cast<float>(factor.real()),
          static_cast<float>(factor.imag()),
          {static_cast<float>(shift.real()), static_cast<float>(shift.imag())}};
}

}  // namespace

// In the complex plane a similarity is z -> factor z + shift, so the fit is a linear regression.
Similarity Similarity::fit(const Landmarks& from, const Landmarks& to) {
  const Complex from_mean = mean_of(from);
  const Complex to_mean = mean_of(to);
  Complex covariance;
  double variance = 0;
  for (size_t i = 0; i < from.size(); ++i) {
    const Complex offset = as_complex(from[i]) - from_mean;
    covariance += std::conj(offset) * (as_complex(to[i]) - to_mean);
    variance += std::norm(offset);
  }
  const Complex factor = std::norm(covariance) > 0 ? covariance / variance : 1.0;
  return as_similarity(factor, to_mean - factor * from_mean);
}

Similarity Similarity::inverse() const {
  const Complex factor = 1.0 / Complex(a, b);
  return as_similarity(factor, -factor * as_complex(shift));
}

float Similarity::scale() const { return std::hypot(a, b); }

Box intersection(const Box& a, const Box& b) {
  const float x = std::max(a.x, b.x);
  const float y = std::max(a.y, b.y);
  return {x, y, std::max(std::min(a.right(), b.right()) - x, 0.0F),
          std::max(std::min(a.bottom(), b.bottom()) - y, 0.0F)};
}

float iou(const Box& a, const Box& b) {
  const float shared = intersection(a, b).area();
  return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
}

float distance(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

}  // namespace l1face
