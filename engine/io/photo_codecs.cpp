#include "engine/io/photo_codecs.h"

#include <fmt/format.h>
#include <jpeglib.h>
#include <l1face/error.h>
#include <libheif/heif.h>
#include <png.h>

// This needs jpeglib.h first.
#include <jerror.h>

#include <algorithm>
#include <csetjmp>
#include <memory>
#include <optional>

#include "engine/io/photo.h"

namespace l1face {
namespace {

template <class T, class Release>
auto owned(T* resource, Release release) {
  return std::unique_ptr<T, Release>(resource, release);
}

Error damaged(std::string_view format, std::string_view detail) {
  detail = detail.substr(0, detail.find('\n'));
  return {Errc::bad_format, fmt::format("the {} photo is damaged or cut short ({})", format, detail)};
}

class JpegDecoder {
 public:
  JpegDecoder() {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = fail;
    errors_.emit_message = [](j_common_ptr jpeg, int /*level*/) {
      // Cameras write many harmless oddities, such as no end marker. Only missing pixels or scans count.
      auto* self = static_cast<JpegDecoder*>(jpeg->client_data);
      const int code = jpeg->err->msg_code;
      const bool lost = code == JWRN_HIT_MARKER || (code == JWRN_JPEG_EOF && self->jpeg_.progressive_mode != 0);
      if (lost && !self->first_bad_row_) self->first_bad_row_ = self->jpeg_.output_scanline;
    };
  }
  ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }

  StoredPhoto decode(std::string_view bytes) {
    // libjpeg leaves by longjmp, so whatever has a destructor is a member.
    if (setjmp(on_failure_) != 0) throw damaged("JPEG", message_.data());
    jpeg_create_decompress(&jpeg_);
    jpeg_mem_src(&jpeg_, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&jpeg_, TRUE);
    check_photo_size(jpeg_.image_width, jpeg_.image_height);
    read_orientation();
    read_pixels();
    if (first_bad_row_) photo_.damage = describe_damage(*first_bad_row_);
    return std::move(photo_);
  }

 private:
  [[noreturn]] static void fail(j_common_ptr jpeg) {
    auto* self = static_cast<JpegDecoder*>(jpeg->client_data);
    jpeg->err->format_message(jpeg, self->message_.data());
    std::longjmp(self->on_failure_, 1);
  }

  std::string describe_damage(unsigned row) const {
    const std::string where = jpeg_.progressive_mode != 0 ? fmt::format("in pass {}", jpeg_.input_scan_number)
                                                          : fmt::format("at row {} of {}", row, jpeg_.image_height);
    return "the JPEG photo is damaged or cut short; reading stopped " + where;
  }

  void read_orientation() {
    for (const auto* marker = jpeg_.marker_list; marker != nullptr; marker = marker->next) {
      const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
      if (!data.starts_with("Exif")) continue;
      photo_.orientation = Orientation::from_exif(data);
      return;
    }
  }

  void read_pixels() {
    const bool cmyk = jpeg_.num_components == 4;
    jpeg_.out_color_space = cmyk ? JCS_CMYK : JCS_EXT_BGR;
    jpeg_start_decompress(&jpeg_);
    const int width = static_cast<int>(jpeg_.output_width);
    photo_.pixels = Image(PixelFormat::bgr, width, static_cast<int>(jpeg_.output_height));
    if (cmyk) inks_.resize(4 * width);
    for (int y = 0; y < photo_.pixels.height(); ++y) {
      uint8_t* bgr = photo_.pixels.row(y);
      uint8_t* row = cmyk ? inks_.data() : bgr;
      jpeg_read_scanlines(&jpeg_, &row, 1);
      if (!cmyk) continue;
      for (int x = 0; x < width; ++x, row += 4) {  // Files hold the inks inverted: 255 is none.
        for (int channel = 2; channel >= 0; --channel) *bgr++ = row[channel] * row[3] / 255;
      }
    }
  }

  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf on_failure_{};
  std::array<char, JMSG_LENGTH_MAX> message_{};
  std::vector<uint8_t> inks_;
  std::optional<unsigned> first_bad_row_;
  StoredPhoto photo_;
};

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

/// A HEIF file's own turns and mirrors, which libheif applies, overrule EXIF. Converters often write EXIF alone.
Orientation heif_orientation(std::string_view bytes, const heif_image_handle* image) {
  using namespace std::string_view_literals;
  for (const std::string_view box : {"\0\0\0\x09irot"sv, "\0\0\0\x09imir"sv}) {
    if (bytes.find(box) != std::string_view::npos) return {};
  }
  heif_item_id block = 0;
  if (heif_image_handle_get_list_of_metadata_block_IDs(image, "Exif", &block, 1) == 0) return {};
  std::string exif(heif_image_handle_get_metadata_size(image, block), '\0');
  if (heif_image_handle_get_metadata(image, block, exif.data()).code != heif_error_Ok) return {};
  const size_t tiff = std::min({exif.find("II*\0"sv), exif.find("MM\0*"sv), exif.size()});
  return Orientation::from_exif(std::string_view(exif).substr(tiff));
}

}  // namespace

void check_photo_size(int64_t width, int64_t height) {
  if (width * height <= kMaxPhotoPixels) return;
  throw Error(Errc::limit_exceeded, fmt::format("{}x{} pixels is over the limit of {} megapixels", width, height,
                                                kMaxPhotoPixels / 1'000'000));
}

StoredPhoto decode_jpeg(std::string_view bytes) { return JpegDecoder().decode(bytes); }

StoredPhoto decode_png(std::string_view bytes) {
  const std::string plain = without_gamma(bytes);
  png_image header{.version = PNG_IMAGE_VERSION};
  const auto png = owned(&header, png_image_free);
  if (png_image_begin_read_from_memory(png.get(), plain.data(), plain.size()) == 0) throw damaged("PNG", png->message);
  check_photo_size(png->width, png->height);
  png->format = PNG_FORMAT_BGR;
  png->flags |= PNG_IMAGE_FLAG_16BIT_sRGB;  // As viewers assume. libpng would take 16-bit samples to be linear.
  Image pixels(PixelFormat::bgr, static_cast<int>(png->width), static_cast<int>(png->height));
  constexpr png_color kBackground{255, 255, 255};
  if (png_image_finish_read(png.get(), &kBackground, pixels.row(0), 0, nullptr) == 0)
    throw damaged("PNG", png->message);
  return {std::move(pixels), Orientation::from_exif(png_chunk(bytes, "eXIf"))};
}

StoredPhoto decode_heif(std::string_view bytes) {
  const auto check = [](const heif_error& result) {
    if (result.code != heif_error_Ok) throw damaged("HEIF", result.message);
  };
  const auto file = owned(heif_context_alloc(), heif_context_free);
  check(heif_context_read_from_memory_without_copy(file.get(), bytes.data(), bytes.size(), nullptr));
  heif_image_handle* primary = nullptr;
  check(heif_context_get_primary_image_handle(file.get(), &primary));
  const auto handle = owned(primary, heif_image_handle_release);
  check_photo_size(heif_image_handle_get_width(primary), heif_image_handle_get_height(primary));

  const auto options = owned(heif_decoding_options_alloc(), heif_decoding_options_free);
  options->convert_hdr_to_8bit = 1;
  heif_image* decoded = nullptr;
  check(heif_decode_image(primary, &decoded, heif_colorspace_RGB, heif_chroma_interleaved_RGB, options.get()));
  const auto image = owned(decoded, heif_image_release);

  Image pixels(PixelFormat::bgr, heif_image_get_width(decoded, heif_channel_interleaved),
               heif_image_get_height(decoded, heif_channel_interleaved));
  int stride = 0;
  const uint8_t* rgb = heif_image_get_plane_readonly(decoded, heif_channel_interleaved, &stride);
  for (int y = 0; y < pixels.height(); ++y, rgb += stride) {
    uint8_t* bgr = pixels.row(y);
    for (int x = 0; x < 3 * pixels.width(); x += 3) std::reverse_copy(rgb + x, rgb + x + 3, bgr + x);
  }
  return {std::move(pixels), heif_orientation(bytes, primary)};
}

}  // namespace l1face
