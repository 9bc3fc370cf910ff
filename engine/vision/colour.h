// From a picture's stored samples to the three channels that a network or a crop wants.
#pragma once

#include <l1face/image.h>

#include <cstring>

#include "models/pack.h"

namespace l1face {

/// Three channels and a spare lane, in a vector that every CPU has.
using Pixel [[gnu::vector_size(16)]] = float;

inline Pixel load_pixel(const float* values) {
  Pixel pixel;
  std::memcpy(&pixel, values, sizeof pixel);
  return pixel;
}

/// Writes the spare lane too.
inline void store_pixel(Pixel pixel, float* values) { std::memcpy(values, &pixel, sizeof pixel); }

/// Where one of a picture's three components lies.
struct Component {
  int plane;
  int offset;  ///< Of its byte within a pixel of that plane.
  int step;    ///< Bytes from one of its samples to the next.
  int shift;   ///< 1 if it has half the picture's width and height.
};

/// Y, U and V, or the first three bytes of a packed pixel.
inline std::array<Component, 3> components_of(PixelFormat format) {
  if (format == PixelFormat::i420) return {{{0, 0, 1, 0}, {1, 0, 1, 1}, {2, 0, 1, 1}}};
  if (format == PixelFormat::nv12) return {{{0, 0, 1, 0}, {1, 0, 2, 1}, {1, 1, 2, 1}}};
  const int step = bytes_per_pixel(format);
  return {{{0, 0, step, 0}, {0, step > 1 ? 1 : 0, step, 0}, {0, step > 1 ? 2 : 0, step, 0}}};
}

/// Turns three components into colour channels from 0 to 255.
class ColourMap {
 public:
  ColourMap(const ImageView& image, ChannelOrder order) {
    YuvToRgb rows{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    if (is_yuv(image.format)) rows = yuv_to_rgb(image.colour);
    if ((image.format == PixelFormat::bgr) != (order == ChannelOrder::bgr)) std::swap(rows[0], rows[2]);
    for (size_t i = 0; i < 4; ++i) columns_[i] = Pixel{rows[0][i], rows[1][i], rows[2][i], 0};
  }

  /// The same map for colours that run from `black`, in steps of `gain`.
  ColourMap scaled(float gain, float black) const {
    ColourMap map = *this;
    for (Pixel& column : map.columns_) column *= gain;
    map.columns_[3] += black;
    map.black_ = black_ * gain + black;
    map.white_ = white_ * gain + black;
    return map;
  }

  Pixel operator()(float first, float second, float third) const {
    const Pixel colour = (columns_[0] * first + columns_[3]) + (columns_[1] * second + columns_[2] * third);
    const Pixel lit = colour > black_ ? colour : black_;
    return lit < white_ ? lit : white_;
  }

 private:
  Pixel columns_[4];
  Pixel black_{};
  Pixel white_{255, 255, 255, 255};
};

}  // namespace l1face
