#include <png.h>

#include "engine/media/photo/photo.h"
#include "engine/media/photo/photo_codecs.h"
#include "engine/media/scaler.h"

namespace l1face {
namespace {

constexpr size_t kFramingBytes = 12;  // Of a PNG chunk: length and type before the content, and a checksum after.

/// The content of a PNG's first chunk of this type, if it has one.
std::string_view png_chunk(std::string_view png, std::string_view type) {
  constexpr size_t kSignatureBytes = 8;
  for (size_t at = kSignatureBytes; at + kFramingBytes <= png.size();) {
    const size_t length = png_get_uint_32(reinterpret_cast<png_const_bytep>(&png[at]));
    if (png.substr(at + 4, 4) == type) return png.substr(at + 8, length);
    at += length + kFramingBytes;
  }
  return {};
}

/// libpng would apply a gamma chunk, and a still would then differ from the video or JPEG that it was taken from.
std::string without_gamma(std::string_view png) {
  std::string copy(png);
  const std::string_view gamma = png_chunk(png, "gAMA");
  if (!gamma.empty()) copy.erase(gamma.data() - png.data() - 8, gamma.size() + kFramingBytes);
  return copy;
}

/// libpng's simple interface does not give the profile.
std::string png_profile(std::string_view rest) {
  png_structp png = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr, [](png_structp self, png_const_charp /*error*/) { png_longjmp(self, 1); },
      [](png_structp /*self*/, png_const_charp /*warning*/) {});
  png_infop info = png_create_info_struct(png);
  if (info == nullptr) throw std::bad_alloc();
  png_set_read_fn(png, &rest, [](png_structp self, png_bytep into, size_t count) {
    auto& bytes = *static_cast<std::string_view*>(png_get_io_ptr(self));
    if (bytes.copy(reinterpret_cast<char*>(into), count) < count) png_error(self, "cut short");
    bytes.remove_prefix(count);
  });
  if (setjmp(png_jmpbuf(png)) == 0) png_read_info(png, info);
  png_charp name = nullptr;
  png_bytep bytes = nullptr;
  png_uint_32 size = 0;
  int compression = 0;
  png_get_iCCP(png, info, &name, &compression, &bytes, &size);
  std::string profile(bytes, bytes + size);
  png_destroy_read_struct(&png, &info, nullptr);
  return profile;
}

PhotoColour png_colour(std::string_view png) {
  const std::string_view codes = png_chunk(png, "cICP");
  if (codes.size() < 2) return {png_chunk(png, "iCCP").empty() ? "" : png_profile(png)};
  return {.primaries = static_cast<uint8_t>(codes[0]), .transfer = static_cast<uint8_t>(codes[1])};
}

}  // namespace

StoredPhoto decode_png(std::string_view bytes) {
  const std::string plain = without_gamma(bytes);
  png_image header{.version = PNG_IMAGE_VERSION};
  const auto png = owned(&header, png_image_free);
  if (png_image_begin_read_from_memory(png.get(), plain.data(), plain.size()) == 0)
    throw damaged_photo("PNG", png->message);
  require_usable_size(png->width, png->height);
  png->format = PNG_FORMAT_BGR;
  png->flags |= PNG_IMAGE_FLAG_16BIT_sRGB;  // As viewers assume. libpng would take 16-bit samples to be linear.
  StoredPhoto photo{Image(PixelFormat::bgr, static_cast<int>(png->width), static_cast<int>(png->height)),
                    Orientation::from_exif(png_chunk(bytes, "eXIf")),
                    {},
                    png_colour(plain)};
  constexpr png_color kBackground{255, 255, 255};
  if (png_image_finish_read(png.get(), &kBackground, photo.pixels.row(0), 0, nullptr) == 0)
    keep_what_was_read(photo, "PNG", png->message);
  return photo;
}

std::string encode_png(const ImageView& image) {
  Image rgb = convert_image(image, PixelFormat::rgb);
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = static_cast<png_uint_32>(rgb.width()),
                .height = static_cast<png_uint_32>(rgb.height()),
                .format = PNG_FORMAT_RGB,
                .flags = PNG_IMAGE_FLAG_FAST};  // A window waits for its screenshot.
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, rgb.row(0), 0, nullptr) == 0)
    throw Error(Errc::io, png.message);
  bytes.resize(size);
  return bytes;
}

}  // namespace l1face
