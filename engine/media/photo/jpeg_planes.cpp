#include "engine/media/photo/jpeg_planes.h"

#include <algorithm>
#include <cstdio>

// This needs FILE first.
#include <jpeglib.h>

namespace l1face {
namespace {

/// Of luma. A transposed strip fills a cache line in each upright row, and a higher one would leave the cache.
constexpr int kStripRows = 64;

/// The samples that a block of this component becomes, across and down.
std::pair<int, int> block_size(const jpeg_component_info& component) {
#if JPEG_LIB_VERSION >= 70
  return {component.DCT_h_scaled_size, component.DCT_v_scaled_size};
#else
  return {component.DCT_scaled_size, component.DCT_scaled_size};
#endif
}

/// The same for a unit of all components' blocks. libjpeg reduces chroma less than luma where it can.
std::pair<int, int> unit_size(const jpeg_component_info& component) {
  const auto [across, down] = block_size(component);
  return {across * component.h_samp_factor, down * component.v_samp_factor};
}

template <int Across>
void average_rows(const uint8_t* upper, const uint8_t* lower, int count, uint8_t* out) {
  for (int x = 0; x < count; ++x, upper += Across, lower += Across)
    out[x] = static_cast<uint8_t>((upper[0] + upper[Across - 1] + lower[0] + lower[Across - 1] + 2) / 4);
}

}  // namespace

bool JpegPlanes::can_read(const jpeg_decompress_struct& jpeg) {
  if (jpeg.jpeg_color_space != JCS_YCbCr || jpeg.num_components != 3) return false;
  const jpeg_component_info* components = jpeg.comp_info;
  return components[0].h_samp_factor == jpeg.max_h_samp_factor && jpeg.max_h_samp_factor <= 2 &&
         components[0].v_samp_factor == jpeg.max_v_samp_factor && jpeg.max_v_samp_factor <= 2;
}

Plane JpegPlanes::as_i420(Strip& strip, int count) {
  if (strip.across == 1 && strip.down == 1) return {strip.samples.data(), strip.stride};
  const int width = (strip.width + strip.across - 1) / strip.across;
  halved_.resize(static_cast<size_t>(width) * kStripRows / 2);
  for (int y = 0; y < count; ++y) strip.rows[y][strip.width] = strip.rows[y][strip.width - 1];
  uint8_t* out = halved_.data();
  for (int y = 0; y < count; y += strip.down, out += width) {
    const auto average = strip.across == 2 ? average_rows<2> : average_rows<1>;
    average(strip.rows[y], strip.rows[std::min(y + strip.down, count) - 1], width, out);
  }
  return {halved_.data(), width};
}

void JpegPlanes::make_strips(const jpeg_decompress_struct& jpeg) {
  const auto [unit_width, unit_height] = unit_size(jpeg.comp_info[0]);
  for (int c = 0; c < 3; ++c) {
    const jpeg_component_info& component = jpeg.comp_info[c];
    Strip& strip = strips_[c];
    strip.width = static_cast<int>(component.downsampled_width);
    strip.across = c > 0 && unit_size(component).first == unit_width ? 2 : 1;
    strip.down = c > 0 && unit_size(component).second == unit_height ? 2 : 1;
    const int written = static_cast<int>(component.width_in_blocks) * block_size(component).first;
    strip.fits = strip.across == 1 && strip.down == 1 && written == strip.width;
    strip.stride = written + 1;  // One more, to repeat the edge.
    strip.samples.resize(strip.stride * kStripRows);
    strip.rows.resize(kStripRows);
  }
}

void JpegPlanes::read(jpeg_decompress_struct& jpeg, Orientation orientation, Image& upright) {
  jpeg.raw_data_out = TRUE;
  jpeg_start_decompress(&jpeg);
  const int width = static_cast<int>(jpeg.output_width), height = static_cast<int>(jpeg.output_height);
  upright = Image(PixelFormat::i420, orientation.transpose ? height : width, orientation.transpose ? width : height,
                  {.full_range = true});
  make_strips(jpeg);
  const int unit_height = unit_size(jpeg.comp_info[0]).second;
  for (int top = 0; top < height; top += kStripRows) {
    const int rows = std::min(kStripRows, height - top);
    // libjpeg writes whole blocks, so only those that lie inside the picture can go straight into it.
    const auto goes_straight = [&](int c) { return strips_[c].fits && rows == kStripRows && orientation.upright(); };
    for (int c = 0; c < 3; ++c) {
      Strip& strip = strips_[c];
      uint8_t* const first = goes_straight(c) ? upright.row(c == 0 ? top : top / 2, c) : strip.samples.data();
      const int count = c == 0 || strip.down == 2 ? kStripRows : kStripRows / 2;
      for (int y = 0; y < count; ++y) strip.rows[y] = first + y * (goes_straight(c) ? strip.width : strip.stride);
    }
    for (int unit = 0; unit * unit_height < rows; ++unit) {
      std::array<uint8_t**, 3> targets{};
      for (int c = 0; c < 3; ++c) targets[c] = &strips_[c].rows[unit * unit_size(jpeg.comp_info[c]).second];
      jpeg_read_raw_data(&jpeg, targets.data(), unit_height);
    }
    for (int c = 0; c < 3; ++c) {
      if (goes_straight(c)) continue;
      const int count = c == 0 ? rows : (rows + 1) / 2;
      turn_rows_upright(as_i420(strips_[c], strips_[c].down == 2 ? rows : count), c == 0 ? top : top / 2, count,
                        orientation, upright, c);
    }
  }
}

}  // namespace l1face
