#include "engine/jpeg/encoder.h"

#include <l1face/error.h>

#include <csetjmp>
#include <cstdio>
#include <cstdlib>

// This needs cstdio first.
#include <jpeglib.h>

namespace l1face {
namespace {

class JpegEncoder {
 public:
  JpegEncoder() {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = [](j_common_ptr jpeg) {
      std::longjmp(static_cast<JpegEncoder*>(jpeg->client_data)->on_failure_, 1);
    };
  }
  ~JpegEncoder() {
    jpeg_destroy_compress(&jpeg_);
    std::free(bytes_);
  }

  std::string encode(const ImageView& bgr, int quality, Chroma chroma) {
    if (setjmp(on_failure_) != 0) throw Error(Errc::invalid_argument, "the picture cannot be stored as a JPEG");
    jpeg_create_compress(&jpeg_);
    jpeg_mem_dest(&jpeg_, &bytes_, &size_);
    jpeg_.image_width = bgr.width;
    jpeg_.image_height = bgr.height;
    jpeg_.input_components = 3;
    jpeg_.in_color_space = JCS_EXT_BGR;
    jpeg_set_defaults(&jpeg_);
    jpeg_set_quality(&jpeg_, quality, TRUE);
    if (chroma == Chroma::full) jpeg_.comp_info[0].h_samp_factor = jpeg_.comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(&jpeg_, TRUE);
    for (int y = 0; y < bgr.height; ++y) {
      auto* row = const_cast<uint8_t*>(bgr.planes[0].row(y));
      jpeg_write_scanlines(&jpeg_, &row, 1);
    }
    jpeg_finish_compress(&jpeg_);
    return {bytes_, bytes_ + size_};
  }

 private:
  jpeg_compress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf on_failure_{};
  uint8_t* bytes_ = nullptr;
  unsigned long size_ = 0;
};

}  // namespace

std::string encode_bgr_as_jpeg(const ImageView& bgr, int quality, Chroma chroma) {
  return JpegEncoder().encode(bgr, quality, chroma);
}

}  // namespace l1face
