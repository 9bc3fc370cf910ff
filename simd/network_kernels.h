// The executor's kernels. A picture is a run of pixels with interleaved channels; `channels` is always a multiple of
// kChannelStep, and every array of channels starts on a cache line. No output overlaps an input.
//
// The vector kernels add their terms in one order at every width, so all that have a fused multiply-add give the same
// bits. Later steps choose among near ties, and would turn any difference into another name.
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

/// The same as Product in 16-bit integers. Inputs are rounded to multiples of `input_scale`, and must not exceed
/// kWordLimit times that. It may read up to kChannelStep - 1 floats past the last pixel's runs.
struct WordProduct {
  const float* const* in;
  size_t runs;       ///< At most kMaxWordRuns.
  size_t in_stride;  ///< Not 0.
  size_t depth;      ///< At most kMaxWordDepth.
  float input_scale;
  /// Panels of [runs][depth / 2][panel_channels][2], with a zero after an odd run. No sum may leave 32 bits.
  const int16_t* weights;
  const float* weight_scales;  ///< [channel]
};

inline constexpr size_t kMaxWordRuns = 7;
inline constexpr size_t kMaxWordDepth = 28;
inline constexpr int kWordLimit = 8 * 255;

/// A rounded pixel is a byte for each channel and then a float, which is what one step is worth. The steps reach 127
/// either way or, if no value is negative, 255. Each pixel has its own scale, so nothing needs calibrating, and a
/// result does not depend on which other pixels were in a call. One that is all zero bits counts as zeros.
inline constexpr size_t kScaleBytes = sizeof(float);

struct PixelRounding {
  const float* in;      ///< [row][column][channel]
  uint8_t* const* out;  ///< [row]
  size_t rows;
  size_t columns;
  size_t channels;
  bool is_signed;
};

/// sum[pixel][channel] = the sum over a window's taps of in[tap][pixel] . weights[tap][channel]
struct ByteProduct {
  const uint8_t* const* in;  ///< [tap][pixel]: rounded pixels.
  size_t taps;
  size_t depth;  ///< Of one tap: a multiple of kChannelStep, and at most 65,536, which keeps a sum within 32 bits.
  /// Panels of [taps][depth / 4][panel_channels][4], from -127 to 127, and within kMostWordWeight.
  const int8_t* weights;
  const float* weight_scales;  ///< [channel]
  /// [tap][channel]: minus the sum of its weights, times the byte that stands for zero.
  const int32_t* corrections;
  const void* next_weights;  ///< What the following product will read, to be fetched meanwhile.
};

/// Without VNNI, x86 sums byte products in 16 bits. Of each 16 inputs, those whose place has bit 1 set share a sum, and
/// so do the others. Neither the positive nor the negative weights of such a sum may add up to more than this.
/// Other CPUs get the same weights, so that they give the same results.
inline constexpr int kMostWordWeight = 128;

/// One row of windows. Output x reads columns from x * stride - pad on, and passes over those outside [0, columns).
struct WindowRow {
  const float* const* rows;
  size_t height;
  size_t width;
  size_t stride;
  size_t pad;
  size_t columns;
};

struct DepthwiseFilter {
  const float* weights;  ///< [height][width][channels]
  /// If not null, channels mix in pairs. Laid out like `weights`: what each channel adds to its partner.
  const float* partner_weights;
  /// If not null, where the next row of outputs goes. The window then has a stride's worth of further `rows`.
  float* second_out;
};

struct NetworkKernels {
  size_t panel_channels;
  /// The byte that stands for zero in a rounded pixel with no negative values. Else it is 128 more.
  int unsigned_zero;

  void (*multiply)(const Product& product, const Finish& finish) noexcept;
  void (*multiply_shorts)(const ShortProduct& product, const Finish& finish) noexcept;
  void (*multiply_words)(const WordProduct& product, const Finish& finish) noexcept;
  void (*round_pixels)(const PixelRounding& rounding) noexcept;
  void (*multiply_bytes)(const ByteProduct& product, const Finish& finish) noexcept;
  /// It takes no residual.
  void (*depthwise)(const WindowRow& window, const DepthwiseFilter& filter, const Finish& finish) noexcept;
  /// Every window must hold a column.
  void (*max_pool)(const WindowRow& window, float* out, size_t pixels, size_t channels) noexcept;
  /// sum = in * scale[channel]
  void (*scale)(const float* in, const float* scale, const Finish& finish) noexcept;
  /// Copies `count` runs of `length` floats. It may read and write up to kChannelStep - 1 floats past each run.
  void (*copy_runs)(const float* from, size_t from_stride, float* to, size_t to_stride, size_t length,
                    size_t count) noexcept;
};

}  // namespace l1face::simd
