#include "engine/media/orientation.h"

#include <opencv2/core.hpp>

namespace l1face {
namespace {

cv::Mat plane_of(const ImageView& image, size_t index) {
  const bool chroma = index > 0;
  const int channels = chroma && image.format == PixelFormat::nv12 ? 2 : bytes_per_pixel(image.format);
  const Plane& plane = image.planes.at(index);
  return {chroma ? (image.height + 1) / 2 : image.height, chroma ? (image.width + 1) / 2 : image.width,
          CV_8UC(channels), const_cast<uint8_t*>(plane.data), static_cast<size_t>(plane.stride)};
}

/// The value of the orientation tag in the first directory of a TIFF structure, or 0.
uint32_t orientation_tag(std::string_view tiff) {
  constexpr uint32_t kTag = 0x0112;
  constexpr size_t kEntryBytes = 12;
  const bool big_endian = tiff.starts_with("MM");
  const auto number = [&](size_t at, size_t bytes) {
    uint32_t value = 0;
    if (at + bytes > tiff.size()) return value;
    for (size_t i = 0; i < bytes; ++i)
      value = value << 8 | static_cast<uint8_t>(tiff[at + (big_endian ? i : bytes - 1 - i)]);
    return value;
  };
  const size_t directory = number(4, 4);
  for (size_t i = 0, entries = number(directory, 2); i < entries; ++i) {
    const size_t entry = directory + 2 + i * kEntryBytes;
    if (number(entry, 2) == kTag) return number(entry + 8, 2);
  }
  return 0;
}

}  // namespace

Orientation Orientation::from_exif(std::string_view exif) {
  constexpr std::string_view kPrefix{"Exif\0\0", 6};
  if (exif.starts_with(kPrefix)) exif.remove_prefix(kPrefix.size());
  return from_tag(orientation_tag(exif));
}

Orientation Orientation::from_tag(uint32_t tag) {
  return {.transpose = tag >= 5 && tag <= 8,
          .mirror_x = tag == 2 || tag == 3 || tag == 6 || tag == 7,
          .mirror_y = tag == 3 || tag == 4 || tag == 7 || tag == 8};
}

Orientation Orientation::from_display_matrix(const int32_t* matrix) {
  // A stored (x, y) is shown at (a x + c y, b x + d y).
  const int64_t a = matrix[0], b = matrix[1], c = matrix[3], d = matrix[4];
  if (std::abs(b) > std::abs(a)) return {true, c < 0, b < 0};
  return {false, a < 0, d < 0};
}

void turn_upright(const ImageView& stored, Orientation orientation, Image& upright) {
  const int width = orientation.transpose ? stored.height : stored.width;
  const int height = orientation.transpose ? stored.width : stored.height;
  if (upright.format() != stored.format || upright.width() != width || upright.height() != height) {
    upright = Image(stored.format, width, height, stored.colour);
  }
  const ImageView target = upright.view();
  for (size_t i = 0; i < target.planes.size() && target.planes[i].data != nullptr; ++i) {
    cv::Mat from = plane_of(stored, i);
    cv::Mat to = plane_of(target, i);
    if (orientation.transpose) {
      cv::transpose(from, to);
      from = to;
    }
    if (orientation.mirror_x || orientation.mirror_y) {
      cv::flip(from, to, orientation.mirror_x && orientation.mirror_y ? -1 : static_cast<int>(orientation.mirror_x));
    } else if (!orientation.transpose) {
      from.copyTo(to);
    }
  }
}

}  // namespace l1face
