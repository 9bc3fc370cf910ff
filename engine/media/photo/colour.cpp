#include "engine/media/photo/colour.h"

#include <lcms2.h>

extern "C" {
#include <libavutil/csp.h>
}

#include "engine/media/photo/photo_codecs.h"
#include "engine/media/scaler.h"
#include "engine/media/tone_map.h"

namespace l1face {
namespace {

using IccProfile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;

/// Null for sRGB's own primaries, and for a code that names none.
IccProfile profile_with(AVColorPrimaries code) {
  const AVColorPrimariesDesc* stated = code == AVCOL_PRI_BT709 ? nullptr : av_csp_primaries_desc_from_id(code);
  if (stated == nullptr) return {nullptr, cmsCloseProfile};
  const auto point = [](AVCIExy at) { return cmsCIExyY{av_q2d(at.x), av_q2d(at.y), 1}; };
  const cmsCIExyY white = point(stated->wp);
  const cmsCIExyYTRIPLE corners{point(stated->prim.r), point(stated->prim.g), point(stated->prim.b)};
  // Viewers take every curve that is not HDR's for sRGB's.
  const IccProfile srgb(cmsCreate_sRGBProfile(), cmsCloseProfile);
  auto* curve = static_cast<cmsToneCurve*>(cmsReadTag(srgb.get(), cmsSigRedTRCTag));
  return {cmsCreateRGBProfile(&white, &corners, std::array{curve, curve, curve}.data()), cmsCloseProfile};
}

void apply_profile(Image& bgr, cmsHPROFILE profile, const std::vector<uint8_t>& inks) {
  constexpr cmsUInt32Number kGreyAsBgr = TYPE_GRAY_8 | EXTRA_SH(2);
  const size_t count = static_cast<size_t>(bgr.width()) * bgr.height();
  const auto is_grey = [&] {
    const uint8_t* pixel = bgr.row(0);
    for (size_t i = 0; i < count; ++i, pixel += 3) {
      if (pixel[0] != pixel[1] || pixel[0] != pixel[2]) return false;
    }
    return true;
  };
  const cmsUInt32Number format = !inks.empty()                                              ? TYPE_CMYK_8_REV
                                 : cmsGetColorSpace(profile) == cmsSigGrayData && is_grey() ? kGreyAsBgr
                                                                                            : TYPE_BGR_8;
  const IccProfile srgb(cmsCreate_sRGBProfile(), cmsCloseProfile);
  const auto transform =
      owned(cmsCreateTransform(profile, format, srgb.get(), TYPE_BGR_8, INTENT_PERCEPTUAL, 0), cmsDeleteTransform);
  if (transform) cmsDoTransform(transform.get(), inks.empty() ? bgr.row(0) : inks.data(), bgr.row(0), count);
}

}  // namespace

void convert_to_srgb(Image& pixels, const PhotoColour& colour) {
  IccProfile profile(cmsOpenProfileFromMem(colour.profile.data(), colour.profile.size()), cmsCloseProfile);
  const auto* codes =
      static_cast<const cmsVideoSignalType*>(profile ? cmsReadTag(profile.get(), cmsSigcicpTag) : nullptr);
  const int primaries = codes != nullptr ? codes->ColourPrimaries : colour.primaries;
  const std::optional<HdrCurve> hdr = hdr_curve(codes != nullptr ? codes->TransferCharacteristics : colour.transfer);
  if (hdr || !profile) {
    // The tone mapping converts BT.2020's primaries itself.
    const bool is_done = primaries >= AVCOL_PRI_NB || (hdr && primaries == AVCOL_PRI_BT2020);
    profile = profile_with(is_done ? AVCOL_PRI_BT709 : static_cast<AVColorPrimaries>(primaries));
  }
  if (!hdr && !profile) return;
  if (pixels.view().format != PixelFormat::bgr) pixels = convert_image(pixels.view(), PixelFormat::bgr);
  if (hdr) tone_map_bgr(pixels, *hdr, primaries == AVCOL_PRI_BT2020);
  if (profile) apply_profile(pixels, profile.get(), colour.inks);
}

}  // namespace l1face
