#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <cstring>

#include "engine/media/photo/photo_codecs.h"

namespace l1face {
namespace {

/// A strip of the largest photo, at 16 bits for each of four channels.
constexpr tmsize_t kMaxAllocation = 8 * kMaxPixels;

struct TiffSource {
  std::string_view bytes;
  toff_t position = 0;
  char complaint[200] = "";

  static TiffSource& of(thandle_t handle) { return *static_cast<TiffSource*>(handle); }

  static tmsize_t read(thandle_t handle, void* into, tmsize_t count) {
    TiffSource& self = of(handle);
    const size_t copied = self.bytes.copy(static_cast<char*>(into), count, std::min(self.position, self.bytes.size()));
    self.position += copied;
    return static_cast<tmsize_t>(copied);
  }

  static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    TiffSource& self = of(handle);
    return self.position = offset + (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self.position : self.bytes.size());
  }

  static int complain(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format, va_list arguments) {
    TiffSource& self = of(handle);
    if (self.complaint[0] == '\0') std::vsnprintf(self.complaint, sizeof self.complaint, format, arguments);
    return 1;
  }

  TIFF* open() {
    const auto options = owned(TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    if (!options) throw std::bad_alloc();
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), kMaxAllocation);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), complain, this);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    return TIFFClientOpenExt(
        "photo", "rm", this, read, read, seek, [](thandle_t) { return 0; },
        [](thandle_t handle) -> toff_t { return of(handle).bytes.size(); }, nullptr, nullptr, options.get());
  }
};

}  // namespace

StoredPhoto decode_tiff(std::string_view bytes) {
  TiffSource source{bytes};
  const auto tiff = owned(source.open(), TIFFClose);
  if (!tiff) throw damaged_photo("TIFF", source.complaint);
  uint32_t width = 0;
  uint32_t height = 0;
  uint16_t orientation = ORIENTATION_TOPLEFT;
  TIFFGetField(tiff.get(), TIFFTAG_IMAGEWIDTH, &width);
  TIFFGetField(tiff.get(), TIFFTAG_IMAGELENGTH, &height);
  TIFFGetField(tiff.get(), TIFFTAG_ORIENTATION, &orientation);
  require_usable_size(width, height);
  if (char reason[1024]; TIFFRGBAImageOK(tiff.get(), reason) == 0)
    throw Error(Errc::unsupported, fmt::format("this kind of TIFF cannot be read ({})", reason));

  // Asking for the file's own orientation gives the rows as they are stored. libtiff would mirror, but not turn.
  std::vector<uint32_t> raster(size_t{width} * height);
  const bool is_whole = TIFFReadRGBAImageOriented(tiff.get(), width, height, raster.data(), orientation, 1) != 0;
  StoredPhoto photo{Image(PixelFormat::bgr, static_cast<int>(width), static_cast<int>(height)),
                    Orientation::from_tag(orientation)};
  uint8_t* bgr = photo.pixels.row(0);
  for (const uint32_t pixel : raster) {
    const uint32_t white = is_whole ? 255 - TIFFGetA(pixel) : 0;  // The colours come multiplied by alpha.
    for (const uint32_t value : {TIFFGetB(pixel), TIFFGetG(pixel), TIFFGetR(pixel)})
      *bgr++ = std::min(value + white, 255U);
  }
  if (!is_whole) keep_what_was_read(photo, "TIFF", source.complaint);
  return photo;
}

}  // namespace l1face
