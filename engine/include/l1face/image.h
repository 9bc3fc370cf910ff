// Pictures with 8 bits a sample: a view of the caller's memory, and a small owner.
//
//   auto frame = l1face::ImageView::packed(l1face::PixelFormat::bgr, pixels, width, height, stride);
//
// Threads: a view never writes, so any number of threads may read through it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace l1face {

inline constexpr int64_t kMaxPixels = 250'000'000;
inline constexpr int kMaxSide = 65'535;

enum class PixelFormat { bgr, rgb, rgba, grey, nv12, i420, bgra };

/// How YUV samples stand for colours.
struct ColourSpace {
  enum class Matrix { bt601, bt709, bt2020 };
  Matrix matrix = Matrix::bt601;
  bool full_range = false;
};

/// Red, green and blue from 0 to 255, each as `row[0] * Y + row[1] * U + row[2] * V + row[3]` before clamping.
using YuvToRgb = std::array<std::array<float, 4>, 3>;
YuvToRgb yuv_to_rgb(ColourSpace space);

constexpr bool is_yuv(PixelFormat format) { return format == PixelFormat::nv12 || format == PixelFormat::i420; }
constexpr bool is_blue_first(PixelFormat format) { return format == PixelFormat::bgr || format == PixelFormat::bgra; }

/// Bytes that a pixel takes in the first plane.
constexpr int bytes_per_pixel(PixelFormat format) {
  if (format == PixelFormat::rgba || format == PixelFormat::bgra) return 4;
  return format == PixelFormat::bgr || format == PixelFormat::rgb ? 3 : 1;
}

struct Plane {
  const uint8_t* data = nullptr;
  std::ptrdiff_t stride = 0;  ///< Bytes from one row to the next. Negative if the top row comes last in memory.

  const uint8_t* row(int y) const { return data + y * stride; }
};

struct ImageView {
  PixelFormat format = PixelFormat::bgr;
  int width = 0;
  int height = 0;
  /// One plane for packed formats, Y and UV for NV12, and Y, U and V for I420. Chroma is half size, rounded up.
  std::array<Plane, 3> planes{};
  ColourSpace colour{};

  /// A view of a one-plane picture. A stride of 0 means that rows have no gap between them.
  static ImageView packed(PixelFormat format, const uint8_t* pixels, int width, int height, std::ptrdiff_t stride = 0);
  /// The bytes that a row of this plane takes, or 0 if the format has no such plane.
  std::ptrdiff_t row_bytes(size_t plane) const;
};

/// Throws if a picture of this size has no pixels, or is over a limit.
void require_usable_size(int64_t width, int64_t height);
/// The same, and also if a plane is missing or its rows overlap.
void require_usable(const ImageView& picture);

/// A picture that owns its pixels, which start at zero. Rows and planes follow each other without gaps.
class Image {
 public:
  Image() = default;
  Image(PixelFormat format, int width, int height, ColourSpace colour = {});
  /// Copies the pixels of `view`.
  explicit Image(const ImageView& view);

  PixelFormat format() const { return format_; }
  int width() const { return width_; }
  int height() const { return height_; }
  bool empty() const { return pixels_.empty(); }
  uint8_t* row(int y, int plane = 0);
  ImageView view() const;

 private:
  PixelFormat format_ = PixelFormat::bgr;
  int width_ = 0;
  int height_ = 0;
  ColourSpace colour_;
  std::vector<uint8_t> pixels_;
};

}  // namespace l1face
