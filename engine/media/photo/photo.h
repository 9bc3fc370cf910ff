// Still pictures: JPEG, PNG, WebP, TIFF, BMP, HEIC and AVIF, known by their content. Any thread may call these.
#pragma once

#include <l1face/error.h>
#include <l1face/image.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace l1face {

/// Returns the photo upright, as 8-bit BGR. A file that is cut short or of another kind is an Error that names it.
/// With `damaged`, a JPEG, PNG, TIFF or WebP that is cut short gives what can be read instead, and `damaged` hears
/// where that stopped.
Image read_photo(const std::filesystem::path& file, const ErrorSink& damaged = {});
/// The same, for the bytes of a whole file.
Image decode_photo(std::string_view bytes);
/// Takes any pixel format, and a quality from 1 to 100.
std::string encode_jpeg(const ImageView& image, int quality);
std::string encode_png(const ImageView& image);

}  // namespace l1face
