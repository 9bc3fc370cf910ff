#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "simd/scalar/scalar.h"

namespace l1face::simd::scalar {
namespace {

float bound_of(const RoundedQuery& query, const uint8_t* blocks, size_t dim, size_t face) {
  const uint8_t* block = blocks + face / kBlockFaces * (dim * kBlockFaces + sizeof(BlockTrailer));
  const size_t lane = face % kBlockFaces;
  const uint32_t factors = reinterpret_cast<const BlockTrailer*>(block + dim * kBlockFaces)->factors[lane];
  int32_t sum = query.slack;
  for (size_t i = 0; i < dim; ++i) sum += (block[(i / 4 * kBlockFaces + lane) * 4 + i % 4] - 128) * query.values[i];
  return static_cast<float>(sum) * std::bit_cast<float>(factors & 0xFFFF0000) * query.scale +
         std::bit_cast<float>(factors << 16);
}

}  // namespace

float dot(const float* a, const float* b, size_t dim) noexcept {
  double sum = 0;
  for (size_t i = 0; i < dim; ++i) sum += static_cast<double>(a[i]) * b[i];
  return static_cast<float>(sum);
}

Rounding round(const float* vector, size_t dim, RoundingLimits limits, int8_t* values) noexcept {
  float least = kSmallestRange / limits.value;
  for (size_t run = 0; run < dim; run += kRunValues) {
    std::array<float, 2> squares{};
    for (size_t i = run; i < std::min(run + kRunValues, dim); ++i) {
      squares[i / 2 % 2] += vector[i] * vector[i];
      least = std::max(least, std::abs(vector[i]) / limits.value);
    }
    least = std::max(least, std::sqrt(std::max(squares[0], squares[1])) / limits.half_length);
  }
  const auto scale = std::bit_cast<float>((std::bit_cast<uint32_t>(least) + 0xFFFF) & 0xFFFF0000);
  float values_length = 0;
  float error_length = 0;
  for (size_t i = 0; i < dim; ++i) {
    const float steps = vector[i] * (1 / scale);
    const float rounded = std::nearbyint(steps);
    values[i] = static_cast<int8_t>(rounded);
    values_length += rounded * rounded;
    error_length += (steps - rounded) * (steps - rounded);
  }
  return {scale, std::sqrt(dot(vector, vector, dim)), std::sqrt(values_length), std::sqrt(error_length)};
}

float bound_scores(const BoundScan& scan) noexcept {
  const size_t faces = scan.block_count * kBlockFaces;
  for (size_t face = 0; face < faces; ++face) scan.bounds[face] = bound_of(scan.query, scan.blocks, scan.dim, face);
  return *std::max_element(scan.bounds, scan.bounds + faces);
}

size_t sift(const Sieve& sieve) noexcept {
  size_t count = 0;
  for (size_t q = 0; q < sieve.query_count; ++q) {
    for (size_t face = 0; face < sieve.block_count * kBlockFaces; ++face) {
      const float bound = bound_of(sieve.queries[q], sieve.blocks, sieve.dim, face);
      if (bound >= sieve.queries[q].needed)
        sieve.hits[count++] = {bound, static_cast<uint16_t>(face), static_cast<uint16_t>(q)};
    }
  }
  return count;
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
