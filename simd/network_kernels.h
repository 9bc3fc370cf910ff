// The executor's kernels. A picture is a run of pixels with interleaved channels; `channels` is always a multiple of
// kChannelStep, and every array of channels starts on a cache line. No output overlaps an input.
#pragma once

#include <cstddef>
#include <cstdint>

namespace l1face::simd {

inline constexpr size_t kChannelStep = 16;

/// y = clamp(x < 0 ? slope * x : x, low, high).
struct Activation {
  const float* slope;  ///< One a channel, or null for 1.
  float low;
  float high;
};

/// The end of every layer: out = activation(sum + bias + residual).
struct Finish {
  const float* bias;
  const float* residual;  ///< Laid out like `out`, or null.
  Activation activation;
  float* out;
  size_t pixels;
  size_t channels;
};

/// sum[pixel][channel] = in[pixel] . weights[channel]
struct Product {
  const float* const* in;  ///< A pixel's inputs come in `runs` pieces, such as the rows of its window.
  size_t runs;
  size_t in_stride;  ///< Floats from one pixel to the next.
  size_t depth;      ///< Of one run.
  /// Panels of [runs][depth][panel_channels]. The last one is narrower if the channels do not fill it.
  const float* weights;
};

/// The same with weights of 16 bits, in panels of [depth / 2][panel_channels][2].
struct ShortProduct {
  const float* in;
  size_t in_stride;
  size_t depth;  ///< Even.
  const int16_t* weights;
  const float* weight_scales;  ///< [channel]
};

/// The same in bytes. Each pixel is rounded so that its largest magnitude is 127, or 255 if none is negative.
struct ByteProduct {
  const float* in;
  size_t in_stride;  ///< A multiple of kChannelStep, as is the depth.
  size_t depth;      ///< At most kMaxByteDepth.
  bool is_signed;
  /// Panels of [depth / 4][panel_channels][4], within the table's `weight_limit`.
  const int8_t* weights;
  const float* weight_scales;  ///< [channel]
  const int32_t* weight_sums;  ///< [channel]
  uint8_t* bytes;              ///< Scratch: [pixel][depth].
  float* pixel_scales;         ///< Scratch, on a cache line: the pixels, rounded up to kChannelStep.
};

/// Beyond this, a sum of byte products could leave 32 bits.
inline constexpr size_t kMaxByteDepth = 65536;

/// One row of windows. Output x reads columns from x * stride - pad on, and passes over those outside [0, columns).
struct WindowRow {
  const float* const* rows;
  size_t height;
  size_t width;
  size_t stride;
  size_t pad;
  size_t columns;
};

struct NetworkKernels {
  size_t panel_channels;
  int weight_limit;  ///< 64 where the byte multiply-add could saturate, else 127.

  void (*multiply)(const Product& product, const Finish& finish) noexcept;
  void (*multiply_shorts)(const ShortProduct& product, const Finish& finish) noexcept;
  void (*multiply_bytes)(const ByteProduct& product, const Finish& finish) noexcept;
  /// `weights` is [height][width][channels]. It takes no residual.
  void (*depthwise)(const WindowRow& window, const float* weights, const Finish& finish) noexcept;
  /// Every window must hold a column.
  void (*max_pool)(const WindowRow& window, float* out, size_t pixels, size_t channels) noexcept;
  /// sum = in * scale[channel]
  void (*scale)(const float* in, const float* scale, const Finish& finish) noexcept;
  /// Copies `count` runs of `length` floats. It may read and write up to kChannelStep - 1 floats past each run.
  void (*copy_runs)(const float* from, size_t from_stride, float* to, size_t to_stride, size_t length,
                    size_t count) noexcept;
  /// out[i] = sum of weights[r] * rows[r][i]: the vertical half of resizing a picture. Any length and alignment.
  void (*blend_rows)(const uint8_t* const* rows, const float* weights, size_t row_count, size_t length,
                     float* out) noexcept;
};

}  // namespace l1face::simd
