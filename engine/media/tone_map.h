// Gives HDR pictures the colours that an ordinary screen and an ordinary file expect.
#pragma once

#include <l1face/image.h>

#include <optional>

namespace l1face {

enum class HdrCurve { hlg, pq };

/// From ITU-T H.273's code for a transfer curve, which FFmpeg uses too.
std::optional<HdrCurve> hdr_curve(int transfer);

/// Takes I420 or NV12 with BT.2020's primaries, and makes `sdr` limited-range BT.709 in I420. Highlights are pressed
/// into what lies above a white shirt.
void tone_map(const ImageView& hdr, HdrCurve curve, Image& sdr);
/// The same in place, with sRGB's curve. Primaries other than BT.2020's stay as they are.
void tone_map_bgr(Image& bgr, HdrCurve curve, bool is_bt2020);

}  // namespace l1face
