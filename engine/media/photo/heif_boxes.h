// What the libheif of Debian 12 does not tell or does not accept, from the boxes of a HEIF file themselves.
#pragma once

#include <string>
#include <string_view>

#include "engine/media/orientation.h"
#include "engine/media/photo/colour.h"

namespace l1face {

/// The turns and mirrors that the file states for its primary picture.
Orientation heif_own_turn(std::string_view file);
/// The primary picture's primaries and transfer curve. Asked for one that it does not know, that libheif leaks.
PhotoColour heif_colour_codes(std::string_view file);
/// Since iOS 18, a gain map or an item of metadata may belong to two pictures, which older versions of libheif refuse.
/// In this copy, maps belong to none, and metadata to one at most.
std::string with_simple_references(std::string_view file);

}  // namespace l1face
