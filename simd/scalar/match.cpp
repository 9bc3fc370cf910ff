#include <algorithm>
#include <cmath>

#include "simd/scalar/scalar.h"

namespace l1face::simd::scalar {

float dot(const float* a, const float* b, size_t dim) noexcept {
  double sum = 0;
  for (size_t i = 0; i < dim; ++i) sum += static_cast<double>(a[i]) * b[i];
  return static_cast<float>(sum);
}

Rounding round(const float* vector, const float* centre, size_t dim, int limit, int8_t* values) noexcept {
  float largest = kSmallestRange;
  for (size_t i = 0; i < dim; ++i) largest = std::max(largest, std::abs(vector[i] - centre[i]));
  const float steps = static_cast<float>(limit) / largest;
  float length = 0;
  float values_length = 0;
  float error_length = 0;
  int32_t sum = 0;
  for (size_t i = 0; i < dim; ++i) {
    const float offset = vector[i] - centre[i];
    const float rounded = std::nearbyint(offset * steps);
    const float error = offset * steps - rounded;
    values[i] = static_cast<int8_t>(rounded);
    length += offset * offset;
    values_length += rounded * rounded;
    error_length += error * error;
    sum += static_cast<int32_t>(rounded);
  }
  return {1 / steps, std::sqrt(length), std::sqrt(values_length), std::sqrt(error_length), sum};
}

void bound_scores(const BoundScan& scan) noexcept {
  const size_t faces = scan.block_count * kBlockFaces;
  for (size_t q = 0; q < scan.query_count; ++q) {
    const RoundedQuery& query = scan.queries[q];
    float* bounds = scan.bounds + q * faces;
    for (size_t face = 0; face < faces; ++face) {
      const uint8_t* block = scan.blocks + face / kBlockFaces * (scan.dim * kBlockFaces + kBlockTrailerBytes);
      const auto* trailer = reinterpret_cast<const float*>(block + scan.dim * kBlockFaces);
      const size_t lane = face % kBlockFaces;
      int32_t sum = query.slack;
      for (size_t i = 0; i < scan.dim; ++i) {
        sum += (block[(i / 4 * kBlockFaces + lane) * 4 + i % 4] - 128) * query.values[i];
      }
      bounds[face] = static_cast<float>(sum) * trailer[lane] * query.scale + trailer[kBlockFaces + lane];
    }
    scan.peaks[q] = *std::max_element(bounds, bounds + faces);
  }
}

void bound_axis_codes(const AxisScan& scan) noexcept {
  for (size_t face = 0; face < scan.faces; ++face) {
    const float loss = scan.losses[face];
    float bound = scan.offset + static_cast<float>(scan.biases[face]) * scan.bias_scale + loss * loss * scan.loss_scale;
    for (size_t slice = 0; slice < scan.slice_count; ++slice) {
      const uint8_t* block = scan.slices[slice] + face / kBlockFaces * kBlockFaces * scan.slice_axes / 2;
      int32_t sum = 0;
      for (size_t i = 0; i < scan.slice_axes; ++i) {
        const int byte = block[(i / kAxisStep * kBlockFaces + face % kBlockFaces) * 4 + i % 4];
        sum += (i % kAxisStep < 4 ? byte & 15 : byte >> 4) * scan.values[slice * scan.slice_axes + i];
      }
      bound += static_cast<float>(sum) * scan.scales[slice];
    }
    scan.bounds[face] = bound;
  }
}

size_t select(const float* values, size_t count, float floor, uint32_t* positions) noexcept {
  size_t found = 0;
  for (uint32_t i = 0; i < count; ++i) {
    if (values[i] >= floor) positions[found++] = i;
  }
  return found;
}

void scan_codes(const CodeScan& scan) noexcept {
  const size_t faces = scan.block_count * kCodeBlockFaces;
  std::fill_n(scan.hits, scan.query_count * faces / 64, 0);
  for (size_t q = 0; q < scan.query_count; ++q) {
    for (size_t face = 0; face < faces; ++face) {
      const uint8_t* code =
          scan.blocks + face / kCodeBlockFaces * kCodeBlockFaces * scan.code_bytes + face % kCodeBlockFaces;
      const uint8_t* table = scan.tables + q * scan.code_bytes * 2 * kTableBytes;
      int cost = 0;
      for (size_t i = 0; i < scan.code_bytes; ++i, code += kCodeBlockFaces, table += 2 * kTableBytes) {
        cost += table[*code & 15] + table[kTableBytes + (*code >> 4)];
      }
      scan.costs[q * faces + face] = static_cast<uint8_t>(std::min(cost, 255));
      if (std::min(cost, 255) <= scan.limits[q]) scan.hits[(q * faces + face) / 64] |= uint64_t{1} << face % 64;
    }
  }
}

}  // namespace l1face::simd::scalar
