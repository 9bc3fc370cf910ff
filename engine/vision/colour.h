// Describes a picture's samples and colours to the kernels.
#pragma once

#include <l1face/geometry.h>
#include <l1face/image.h>

#include <algorithm>

#include "models/pack.h"
#include "simd/picture_kernels.h"

namespace l1face {

inline simd::Components components_of(PixelFormat format) {
  if (format == PixelFormat::i420) return simd::Components::planar;
  if (format == PixelFormat::nv12) return simd::Components::paired;
  return format == PixelFormat::grey ? simd::Components::one : simd::Components::packed;
}

inline size_t plane_count(PixelFormat format) {
  if (format == PixelFormat::i420) return 3;
  return format == PixelFormat::nv12 ? 2 : 1;
}

/// From the picture's components to (colour - mean) / std, with colours from 0 to 255.
inline simd::ColourMap colour_map(const ImageView& image, ChannelOrder order, const std::array<float, 3>& mean,
                                  const std::array<float, 3>& std) {
  YuvToRgb rows{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
  if (image.format == PixelFormat::grey) rows.fill({1, 0, 0, 0});
  if (is_yuv(image.format)) rows = yuv_to_rgb(image.colour);
  if (is_blue_first(image.format) != (order == ChannelOrder::bgr)) std::swap(rows[0], rows[2]);
  simd::ColourMap map{};
  for (size_t c = 0; c < rows.size(); ++c) {
    std::ranges::copy(rows[c], map.matrix[c]);
    map.gain[c] = 1 / std[c];
    map.offset[c] = -mean[c] / std[c];
  }
  return map;
}

/// Takes a colour from 0 to 255. Unlike lrint, it lets a loop use vectors.
inline uint8_t nearest_byte(float colour) {
  constexpr float kNoFraction = 1 << 23;
  return static_cast<uint8_t>(colour + kNoFraction - kNoFraction);
}

inline simd::Placement placement_of(const Similarity& to_source) {
  return {to_source.a, to_source.b, to_source.shift.x, to_source.shift.y};
}

}  // namespace l1face
