// Kernels that turn a picture's bytes into rows of three floats a pixel. They take any length and alignment, and write
// nothing past a row's end.
#pragma once

#include <cstddef>
#include <cstdint>

namespace l1face::simd {

/// How a picture's three components are spread over its planes. Planes after the first have half its width and height,
/// rounded up.
enum class Components {
  one,     ///< Grey: the other two count as 0.
  packed,  ///< The first three samples of each pixel.
  paired,  ///< The second plane holds the last two in turn.
  planar,
};

/// channel[c] = clamp(matrix[c] . (components, 1), 0, 255) * gain[c] + offset[c]
struct ColourMap {
  float matrix[3][4];
  float gain[3];
  float offset[3];
};

/// out[i] = sum of weights[r * weight_stride] * rows[r * stride + i]: the vertical half of resizing.
struct RowBlend {
  const uint8_t* rows;
  ptrdiff_t stride;
  size_t row_count;
  const float* weights;
  size_t weight_stride;
  size_t length;
  ptrdiff_t ahead;  ///< Bytes from these rows to those that will be wanted soon. Only a hint to the cache.
};

/// So many more outputs must be valid behind a RowFilter's last, and so many finite floats lie behind its samples.
inline constexpr size_t kFilterSlack = 32;

/// Output x is the sum of weights[tap * weight_stride + x] * (pixel first[x] + tap).
struct RowFilter {
  const int32_t* first;  ///< Never falls.
  const float* weights;
  size_t weight_stride;
  size_t taps;
};

/// The horizontal half of resizing.
struct RowResize {
  Components components;
  size_t step;  ///< Samples in a pixel of the first plane.
  const float* planes[3];
  RowFilter filters[2];  ///< For the first plane, and for the others.
  size_t pixels;
};

/// Column x of row y lies at (a x - b y, b x + a y) + shift, where whole numbers are pixels' centres.
struct Placement {
  float a;
  float b;
  float shift_x;
  float shift_y;
};

/// A picture that is sampled bilinearly, with its edge repeated for half a pixel, and black beyond.
/// Requires, except of the scalar kernel: a width of at least kLeastWarpWidth, and planes that span under 2 GiB.
struct Warp {
  Components components;
  int step;  ///< Bytes in a pixel of the first plane.
  int width;
  int height;
  const uint8_t* planes[3];
  ptrdiff_t strides[3];
  Placement placement;
  int samples;  ///< Along each axis of an output pixel. Their clamped colours are averaged.
};
inline constexpr int kLeastWarpWidth = 3;

/// Output i is column `x + i * direction` of row `y`.
struct WarpedRow {
  float x;
  float y;
  float direction;
  size_t pixels;
};

/// A picture of three floats a pixel and one spare float at its end, sampled bilinearly.
/// Requires: every sample has its four neighbours, and there are under 2^31 floats.
struct Turn {
  const float* pixels;
  int32_t row_floats;
  Placement placement;
};

struct PictureKernels {
  void (*blend_rows)(const RowBlend& blend, float* out) noexcept;
  void (*resize_row)(const RowResize& row, const ColourMap& colours, float* out) noexcept;
  void (*warp_row)(const Warp& warp, const WarpedRow& row, const ColourMap& colours, float* out) noexcept;
  /// Unlike the others, it may overwrite one float past the row's end.
  void (*turn_row)(const Turn& turn, const WarpedRow& row, float* out) noexcept;
};

}  // namespace l1face::simd
