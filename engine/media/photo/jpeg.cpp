#include <fmt/format.h>
#include <jpeglib.h>

// This needs jpeglib.h first.
#include <jerror.h>

#include <csetjmp>
#include <optional>
#include <utility>

#include "engine/media/photo/jpeg_planes.h"
#include "engine/media/photo/photo_codecs.h"

namespace l1face {
namespace {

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
      if (lost && !self->first_bad_row_) self->first_bad_row_ = self->jpeg_.output_scanline * self->jpeg_.scale_denom;
    };
  }
  ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }

  StoredPhoto decode(std::string_view bytes, const JpegChooser& choose) {
    // libjpeg leaves by longjmp, so whatever has a destructor is a member.
    if (setjmp(on_failure_) != 0) throw damaged_photo("JPEG", message_.data());
    jpeg_create_decompress(&jpeg_);
    jpeg_mem_src(&jpeg_, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, 0xFFFF);
    jpeg_save_markers(&jpeg_, JPEG_APP0 + 2, 0xFFFF);
    jpeg_read_header(&jpeg_, TRUE);
    require_usable_size(jpeg_.image_width, jpeg_.image_height);
    read_orientation();
    read_profile();
    const JpegChoice choice = choose ? ask(choose) : JpegChoice{};
    jpeg_.scale_num = 1;
    jpeg_.scale_denom = choice.reduction;
    if (choice.allows_i420 && JpegPlanes::can_read(jpeg_)) {
      planes_.read(jpeg_, std::exchange(photo_.orientation, {}), photo_.pixels);
    } else {
      read_pixels();
    }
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

  void read_profile() {
    JOCTET* bytes = nullptr;
    unsigned size = 0;
    if (jpeg_read_icc_profile(&jpeg_, &bytes, &size) == FALSE) return;
    photo_.colour.profile.assign(bytes, bytes + size);
    std::free(bytes);
  }

  JpegChoice ask(const JpegChooser& choose) const {
    const int across = static_cast<int>(jpeg_.image_width), down = static_cast<int>(jpeg_.image_height);
    return photo_.orientation.transpose ? choose(down, across) : choose(across, down);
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
      if (!photo_.colour.profile.empty())
        photo_.colour.inks.insert(photo_.colour.inks.end(), inks_.begin(), inks_.end());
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
  JpegPlanes planes_;
  std::optional<unsigned> first_bad_row_;
  StoredPhoto photo_;
};

}  // namespace

StoredPhoto decode_jpeg(std::string_view bytes, const JpegChooser& choose) {
  return JpegDecoder().decode(bytes, choose);
}

}  // namespace l1face
