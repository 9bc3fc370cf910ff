#include <l1face/error.h>
#include <l1face/image.h>

#include <cstring>

#include "engine/core/huge_pages.h"

namespace l1face {
namespace {

struct PlaneSize {
  size_t row_bytes = 0;
  int rows = 0;

  size_t bytes() const { return row_bytes * rows; }
};

std::array<PlaneSize, 3> plane_sizes(PixelFormat format, int width, int height) {
  const PlaneSize first{static_cast<size_t>(width) * bytes_per_pixel(format), height};
  const PlaneSize chroma{(static_cast<size_t>(width) + 1) / 2, height - height / 2};
  if (format == PixelFormat::i420) return {first, chroma, chroma};
  if (format == PixelFormat::nv12) return {first, PlaneSize{2 * chroma.row_bytes, chroma.rows}};
  return {first};
}

void require_size(int width, int height) {
  if (width < 0 || height < 0) throw Error(Errc::invalid_argument, "a picture cannot have a negative size");
}

}  // namespace

YuvToRgb yuv_to_rgb(ColourSpace space) {
  constexpr std::array<std::array<float, 2>, 3> kRedAndBlueShare{
      {{0.299F, 0.114F}, {0.2126F, 0.0722F}, {0.2627F, 0.0593F}}};
  const auto [red, blue] = kRedAndBlueShare.at(static_cast<size_t>(space.matrix));
  const float green = 1 - red - blue;
  const float luma = space.full_range ? 1 : 255.0F / 219;
  const float chroma = space.full_range ? 1 : 255.0F / 224;
  const float black = space.full_range ? 0 : 16;
  const float red_from_v = 2 * (1 - red) * chroma;
  const float blue_from_u = 2 * (1 - blue) * chroma;
  YuvToRgb rows{
      {{luma, 0, red_from_v}, {luma, -blue_from_u * blue / green, -red_from_v * red / green}, {luma, blue_from_u, 0}}};
  for (auto& row : rows) row[3] = -black * row[0] - 128 * (row[1] + row[2]);
  return rows;
}

ImageView ImageView::packed(PixelFormat format, const uint8_t* pixels, int width, int height, std::ptrdiff_t stride) {
  if (is_yuv(format)) throw Error(Errc::invalid_argument, "a YUV picture has several planes; fill in each of them");
  return {
      format, width, height, {Plane{pixels, stride != 0 ? stride : std::ptrdiff_t{width} * bytes_per_pixel(format)}}};
}

std::ptrdiff_t ImageView::row_bytes(size_t plane) const {
  return static_cast<std::ptrdiff_t>(plane_sizes(format, width, height).at(plane).row_bytes);
}

void require_usable_size(int64_t width, int64_t height) {
  using std::to_string;
  if (width <= 0 || height <= 0) throw Error(Errc::invalid_argument, "the picture has no pixels");
  if (width <= kMaxSide && height <= kMaxSide && width * height <= kMaxPixels) return;
  throw Error(Errc::limit_exceeded, to_string(width) + "x" + to_string(height) + " pixels is over the limit of " +
                                        to_string(kMaxPixels / 1'000'000) + " megapixels, and " + to_string(kMaxSide) +
                                        " a side");
}

void require_usable(const ImageView& picture) {
  require_usable_size(picture.width, picture.height);
  for (size_t i = 0; i < picture.planes.size() && picture.row_bytes(i) > 0; ++i) {
    const Plane& plane = picture.planes[i];
    if (plane.data != nullptr && std::abs(plane.stride) >= picture.row_bytes(i)) continue;
    throw Error(Errc::invalid_argument, "plane " + std::to_string(i) +
                                            " of the picture needs pixels, and a stride of " +
                                            std::to_string(picture.row_bytes(i)) + " bytes or more");
  }
}

Image::Image(PixelFormat format, int width, int height, ColourSpace colour)
    : format_(format), width_(width), height_(height), colour_(colour) {
  require_size(width, height);
  const auto sizes = plane_sizes(format, width, height);
  resize_in_huge_pages(pixels_, sizes[0].bytes() + sizes[1].bytes() + sizes[2].bytes());
}

// Appending spares each live frame a pass of zeros.
Image::Image(const ImageView& view)
    : format_(view.format), width_(view.width), height_(view.height), colour_(view.colour) {
  require_size(width_, height_);
  const auto sizes = plane_sizes(format_, width_, height_);
  pixels_.reserve(sizes[0].bytes() + sizes[1].bytes() + sizes[2].bytes());
  for (size_t plane = 0; plane < sizes.size(); ++plane) {
    for (int y = 0; y < sizes[plane].rows; ++y)
      pixels_.insert(pixels_.end(), view.planes[plane].row(y), view.planes[plane].row(y) + sizes[plane].row_bytes);
  }
}

uint8_t* Image::row(int y, int plane) { return pixels_.data() + (view().planes.at(plane).row(y) - pixels_.data()); }

ImageView Image::view() const {
  ImageView view{format_, width_, height_, {}, colour_};
  const auto sizes = plane_sizes(format_, width_, height_);
  const uint8_t* next = pixels_.data();
  for (size_t plane = 0; plane < sizes.size() && sizes[plane].rows > 0; ++plane) {
    view.planes[plane] = {next, static_cast<std::ptrdiff_t>(sizes[plane].row_bytes)};
    next += sizes[plane].bytes();
  }
  return view;
}

}  // namespace l1face
