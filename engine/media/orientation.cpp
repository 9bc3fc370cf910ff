#include "engine/media/orientation.h"

#include <algorithm>
#include <cstring>
#include <opencv2/core.hpp>

#include "engine/media/exif.h"

namespace l1face {
namespace {

cv::Mat plane_of(const ImageView& image, size_t index) {
  const bool chroma = index > 0;
  const int channels = chroma && image.format == PixelFormat::nv12 ? 2 : bytes_per_pixel(image.format);
  const Plane& plane = image.planes.at(index);
  return {chroma ? (image.height + 1) / 2 : image.height, chroma ? (image.width + 1) / 2 : image.width,
          CV_8UC(channels), const_cast<uint8_t*>(plane.data), static_cast<size_t>(plane.stride)};
}

constexpr int kBlockSide = 16;
using BlockRow [[gnu::vector_size(kBlockSide)]] = uint8_t;

/// Four rounds of zipping the upper rows with the lower, in vectors that every CPU has.
void transpose_block(const uint8_t* from, std::ptrdiff_t from_stride, uint8_t* to, std::ptrdiff_t to_stride) {
  BlockRow rows[2][kBlockSide];
  for (int y = 0; y < kBlockSide; ++y) std::memcpy(&rows[0][y], from + y * from_stride, kBlockSide);
#pragma GCC unroll 4
  for (int round = 0; round < 4; ++round) {
    for (int y = 0; y < kBlockSide / 2; ++y) {
      const BlockRow a = rows[round % 2][y], b = rows[round % 2][y + kBlockSide / 2];
      BlockRow* zipped = &rows[1 - round % 2][2 * y];
      zipped[0] = __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
      zipped[1] = __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    }
  }
  for (int y = 0; y < kBlockSide; ++y) std::memcpy(to + y * to_stride, &rows[0][y], kBlockSide);
}

void transpose_bytes(Plane from, int width, int height, uint8_t* to, std::ptrdiff_t to_stride) {
  if (width < kBlockSide || height < kBlockSide) {
    for (int x = 0; x < width; ++x) {
      for (int y = 0; y < height; ++y) to[x * to_stride + y] = from.row(y)[x];
    }
    return;
  }
  // The last blocks overlap those before, so that they end with the picture.
  for (int left = 0; left < width; left += kBlockSide) {
    const int x = std::min(left, width - kBlockSide);
    for (int top = 0; top < height; top += kBlockSide) {
      const int y = std::min(top, height - kBlockSide);
      transpose_block(from.row(y) + x, from.stride, to + x * to_stride + y, to_stride);
    }
  }
}

void mirror_bytes(const uint8_t* from, int count, uint8_t* to) {
  for (uint64_t word = 0; count >= 8; count -= 8, to += 8) {
    std::memcpy(&word, from + count - 8, 8);
    word = __builtin_bswap64(word);
    std::memcpy(to, &word, 8);
  }
  std::reverse_copy(from, from + count, to);
}

}  // namespace

Orientation Orientation::from_exif(std::string_view exif) { return from_tag(Exif(exif).orientation()); }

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

void turn_rows_upright(Plane rows, int first, int count, Orientation orientation, Image& upright, int plane) {
  const int width = plane == 0 ? upright.width() : (upright.width() + 1) / 2;
  const int height = plane == 0 ? upright.height() : (upright.height() + 1) / 2;
  uint8_t* const top = upright.row(orientation.mirror_y ? height - 1 : 0, plane);
  const std::ptrdiff_t stride = orientation.mirror_y ? -width : width;
  if (orientation.transpose) {
    if (orientation.mirror_x) rows = {rows.row(count - 1), -rows.stride};
    transpose_bytes(rows, height, count, top + (orientation.mirror_x ? width - first - count : first), stride);
    return;
  }
  for (int y = 0; y < count; ++y) {
    if (orientation.mirror_x) {
      mirror_bytes(rows.row(y), width, top + (first + y) * stride);
    } else {
      std::memcpy(top + (first + y) * stride, rows.row(y), width);
    }
  }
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
