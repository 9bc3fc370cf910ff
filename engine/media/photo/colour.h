// What a photo's numbers mean, and their conversion to sRGB through Little CMS.
#pragma once

#include <l1face/image.h>

#include <string>
#include <vector>

namespace l1face {

struct PhotoColour {
  std::string profile{};  ///< ICC's.
  int primaries = 0;      ///< These two are ITU-T H.273's codes, or 0.
  int transfer = 0;
  std::vector<uint8_t> inks{};  ///< Of a CMYK picture with a profile: four bytes a pixel, with 255 for no ink.
};

/// Makes `pixels` BGR, unless there is nothing to convert. As in a viewer, a profile that is damaged or does not suit
/// the picture counts as none.
void convert_to_srgb(Image& pixels, const PhotoColour& colour);

}  // namespace l1face
