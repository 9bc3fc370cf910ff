#include "render/window/samples.h"

#include <algorithm>

namespace l1face::render {
namespace {

std::array<Component, 3> components_of(PixelFormat format) {
  const int step = bytes_per_pixel(format);
  switch (format) {
    case PixelFormat::i420:
      return {{{0, 0, 1, 0}, {1, 0, 1, 1}, {2, 0, 1, 1}}};
    case PixelFormat::nv12:
      return {{{0, 0, 1, 0}, {1, 0, 2, 1}, {1, 1, 2, 1}}};
    case PixelFormat::grey:
      return {{{0, 0, 1, 0}, {0, 0, 1, 0}, {0, 0, 1, 0}}};
    case PixelFormat::bgr:
    case PixelFormat::bgra:
      return {{{0, 2, step, 0}, {0, 1, step, 0}, {0, 0, step, 0}}};
    default:
      return {{{0, 0, step, 0}, {0, 1, step, 0}, {0, 2, step, 0}}};
  }
}

}  // namespace

Samples samples_of(const ImageView& image) {
  constexpr YuvToRgb kIdentity{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
  const YuvToRgb to_rgb = is_yuv(image.format) ? yuv_to_rgb(image.colour) : kIdentity;
  const auto components = components_of(image.format);
  Samples picture{image.width, image.height};
  for (size_t i = 0; i < 3; ++i) {
    const Component& at = picture.components[i] = components[i];
    const Plane& plane = image.planes[at.plane];
    picture.planes[at.plane] = {plane.data, plane.stride, ((image.width + at.shift) >> at.shift) * at.step,
                                (image.height + at.shift) >> at.shift};
    std::ranges::copy(to_rgb[i], picture.to_rgb[i]);
  }
  return picture;
}

size_t packed_size(const Samples& picture) {
  size_t bytes = 0;
  for (const SamplePlane& plane : picture.planes) bytes += static_cast<size_t>(plane.row_bytes) * plane.rows;
  return bytes;
}

Samples pack_planes(const Samples& picture, uint8_t* staging, const uint8_t* home) {
  Samples packed = picture;
  uint8_t* out = staging;
  for (SamplePlane& plane : packed.planes) {
    const uint8_t* start = home + (out - staging);
    for (int y = 0; y < plane.rows; ++y) out = std::copy_n(plane.data + y * plane.stride, plane.row_bytes, out);
    plane.data = start;
    plane.stride = plane.row_bytes;
  }
  return packed;
}

}  // namespace l1face::render
