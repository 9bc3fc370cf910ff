// The plain versions of the kernels. The tables' headers give their contracts.
#pragma once

#include "simd/kernels.h"

namespace l1face::simd::scalar {

inline constexpr size_t kPanelChannels = kChannelStep;

float dot(const float* a, const float* b, size_t dim) noexcept;
Rounding round(const float* vector, size_t dim, RoundingLimits limits, int8_t* values) noexcept;
float bound_scores(const BoundScan& scan) noexcept;
size_t sift(const Sieve& sieve) noexcept;
void bound_axis_codes(const AxisScan& scan) noexcept;
size_t select(const float* values, size_t count, float floor, uint32_t* positions) noexcept;
void scan_codes(const CodeScan& scan) noexcept;

void multiply(const Product& product, const Finish& finish) noexcept;
void multiply_shorts(const ShortProduct& product, const Finish& finish) noexcept;
void multiply_words(const WordProduct& product, const Finish& finish) noexcept;
void round_pixels(const PixelRounding& rounding) noexcept;
void multiply_bytes(const ByteProduct& product, const Finish& finish) noexcept;
void depthwise(const WindowRow& window, const DepthwiseFilter& filter, const Finish& finish) noexcept;
void max_pool(const WindowRow& window, float* out, size_t pixels, size_t channels) noexcept;
void scale(const float* in, const float* scale, const Finish& finish) noexcept;
void copy_runs(const float* from, size_t from_stride, float* to, size_t to_stride, size_t length,
               size_t count) noexcept;

void blend_rows(const RowBlend& blend, float* out) noexcept;
void resize_row(const RowResize& row, const ColourMap& colours, float* out) noexcept;
void warp_row(const Warp& warp, const WarpedRow& row, const ColourMap& colours, float* out) noexcept;
void turn_row(const Turn& turn, const WarpedRow& row, float* out) noexcept;

}  // namespace l1face::simd::scalar
