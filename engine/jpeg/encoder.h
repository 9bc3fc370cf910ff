#pragma once

#include <l1face/image.h>

#include <string>

namespace l1face {

enum class Chroma { halved, full };

/// Takes a quality from 1 to 100.
std::string encode_bgr_as_jpeg(const ImageView& bgr, int quality, Chroma chroma);

}  // namespace l1face
