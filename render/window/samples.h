#pragma once

#include <l1face/image.h>

#include "render/window/pixel.h"

namespace l1face::render {

/// Describes `image`, with its own matrix and range, without copying it.
Samples samples_of(const ImageView& image);

/// Bytes that the planes take without gaps.
size_t packed_size(const Samples& picture);
/// Copies the planes without gaps to `staging`, and describes them as they will lie once that is copied to `home`.
Samples pack_planes(const Samples& picture, uint8_t* staging, const uint8_t* home);

}  // namespace l1face::render
