// The formats that are not left to OpenCV. It cannot read HEIF, and it lets libjpeg and libpng print on standard
// error and takes half a JPEG for a whole one.
#pragma once

#include <l1face/image.h>

#include <string>
#include <string_view>

#include "engine/io/orientation.h"

namespace l1face {

struct StoredPhoto {
  Image pixels;  ///< BGR.
  Orientation orientation;
  std::string damage;  ///< If only part could be read, says where it stopped.
};

StoredPhoto decode_jpeg(std::string_view bytes);
StoredPhoto decode_png(std::string_view bytes);
StoredPhoto decode_heif(std::string_view bytes);

/// Throws if a photo of this size is over the limit.
void check_photo_size(int64_t width, int64_t height);

}  // namespace l1face
