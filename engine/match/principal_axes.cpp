#include "engine/match/principal_axes.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "engine/core/aligned.h"

namespace l1face::match {
namespace {

/// More rows, or more sweeps, take longer and no longer make the first axes hold more of a face.
constexpr size_t kSampleRows = 16384;
constexpr int kSweeps = 6;
/// Rows that are transposed at once, which should fit L2.
constexpr size_t kChunkRows = 256;

AlignedVector<float> covariance(const simd::MatchKernels& kernels, std::span<const float> rows,
                                std::span<const float> centre) {
  const size_t width = centre.size();
  const size_t count = rows.size() / width;
  AlignedVector<float> matrix(width * width);
  AlignedVector<float> columns(width * kChunkRows);
  for (size_t first = 0; first < kSampleRows; first += kChunkRows) {
    for (size_t i = 0; i < kChunkRows; ++i) {
      const float* row = &rows[(first + i) * count / kSampleRows * width];
      for (size_t a = 0; a < width; ++a) columns[a * kChunkRows + i] = row[a] - centre[a];
    }
    for (size_t a = 0; a < width; ++a) {
      for (size_t b = 0; b <= a; ++b) {
        matrix[a * width + b] += kernels.dot(&columns[a * kChunkRows], &columns[b * kChunkRows], kChunkRows);
      }
    }
  }
  for (size_t a = 0; a < width; ++a) {
    for (size_t b = 0; b <= a; ++b) matrix[b * width + a] = matrix[a * width + b] /= kSampleRows;
  }
  return matrix;
}

template <class T>
void rotate(T* __restrict a, T* __restrict b, size_t width, T cosine, T sine) {
  for (size_t i = 0; i < width; ++i) {
    const T turned = cosine * a[i] - sine * b[i];
    b[i] = sine * a[i] + cosine * b[i];
    a[i] = turned;
  }
}

}  // namespace

// One-sided Jacobi: pairs of the matrix's rows are turned until all are at right angles, and the axes turn with them.
std::vector<Axis> principal_axes(const simd::MatchKernels& kernels, std::span<const float> rows,
                                 std::span<const float> centre) {
  const size_t width = centre.size();
  AlignedVector<float> matrix = covariance(kernels, rows, centre);
  const auto product = [&](size_t a, size_t b) -> double {
    return kernels.dot(&matrix[a * width], &matrix[b * width], width);
  };
  std::vector<Axis> axes(width, {std::vector<double>(width)});
  for (size_t a = 0; a < width; ++a) axes[a].direction[a] = 1;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (size_t a = 0; a < width; ++a) {
      for (size_t b = a + 1; b < width; ++b) {
        const double angle = std::atan2(-2 * product(a, b), product(a, a) - product(b, b)) / 2;
        const double cosine = std::cos(angle);
        const double sine = std::sin(angle);
        rotate(&matrix[a * width], &matrix[b * width], width, static_cast<float>(cosine), static_cast<float>(sine));
        rotate(axes[a].direction.data(), axes[b].direction.data(), width, cosine, sine);
      }
    }
  }
  for (size_t a = 0; a < width; ++a) axes[a].variance = static_cast<float>(std::sqrt(product(a, a)));
  std::ranges::sort(axes, std::greater{}, &Axis::variance);
  return axes;
}

}  // namespace l1face::match
