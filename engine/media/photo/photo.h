// Still pictures: of any format, known by their content. Of several pages or frames, they take the first.
// Any thread may call these.
#pragma once

#include <l1face/error.h>
#include <l1face/image.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "engine/media/orientation.h"

namespace l1face {

/// Returns the photo upright, as 8-bit BGR. A file that is cut short or of another kind is an Error that names it.
/// With `damaged`, a JPEG, PNG, TIFF or WebP that is cut short gives what can be read instead, and `damaged` hears
/// where that stopped.
Image read_photo(const std::filesystem::path& file, const ErrorSink& damaged = {});
/// The same with the colours that a viewer shows: its profile is applied, and HDR is tone-mapped as in a video.
Image read_photo_in_srgb(const std::filesystem::path& file, const ErrorSink& damaged = {});
/// read_photo(), for the bytes of a whole file.
Image decode_photo(std::string_view bytes);

/// From a photo's upright size to the side of the smallest face that is wanted in it, both in its own pixels. 0 wants
/// every face.
using SmallestFace = std::function<float(int width, int height)>;

struct ReducedPhoto {
  Image image;  ///< Upright, as BGR or I420.
  /// 1, 2, 4 or 8. A place in `image` times this is the place in the photo, to within one of `image`'s pixels.
  int reduction = 1;
  int width = 0;  ///< Of the upright photo.
  int height = 0;
  float min_face = 0;  ///< The smallest wanted face, in `image`'s pixels.
  bool is_jpeg = true;
};

/// Like read_photo, but a JPEG is decoded only as finely as embedding the smallest wanted face needs. If every face is
/// wanted, the pixels are read_photo's.
ReducedPhoto read_reduced_photo(const std::filesystem::path& file, const SmallestFace& smallest_face,
                                const ErrorSink& damaged = {});

/// What can be read of the upright photo, in sRGB, as BGR or I420. A JPEG is decoded only so finely that its longer
/// side keeps `side` pixels.
Image read_photo_to_show(const std::filesystem::path& file, int side);
/// Its upright width and height.
std::pair<int, int> photo_size(const std::filesystem::path& file);
/// What makes the upright photo of the stored one.
Orientation photo_turn(const std::filesystem::path& file);

/// Takes any pixel format, and a quality from 1 to 100.
std::string encode_jpeg(const ImageView& image, int quality);
std::string encode_png(const ImageView& image);
/// A JPEG if `file` ends in .jpg or .jpeg, and else a PNG.
std::string encode_photo_for(const std::filesystem::path& file, const ImageView& image);

}  // namespace l1face
