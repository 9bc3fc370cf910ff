// Gives HDR pictures the colours that an ordinary screen and an ordinary file expect.
#pragma once

#include <l1face/image.h>

namespace l1face {

enum class HdrCurve { hlg, pq };

/// Takes I420 or NV12 with BT.2020's primaries, and makes `sdr` limited-range BT.709 in I420. Highlights are pressed
/// into what lies above a white shirt.
void tone_map(const ImageView& hdr, HdrCurve curve, Image& sdr);

}  // namespace l1face
