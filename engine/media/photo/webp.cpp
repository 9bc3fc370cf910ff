#include <webp/demux.h>

#include <algorithm>
#include <fstream>

#include "engine/core/files.h"
#include "engine/media/photo/pages.h"
#include "engine/media/photo/photo_codecs.h"

namespace l1face {
namespace {

/// Its frames may differ in length, and are played at their mean.
class WebpFrames final : public Pages {
 public:
  explicit WebpFrames(std::string bytes) : bytes_(std::move(bytes)) {
    const WebPData data{reinterpret_cast<const uint8_t*>(bytes_.data()), bytes_.size()};
    const auto file = owned(WebPDemux(&data), WebPDemuxDelete);
    if (!file) return;
    require_usable_size(WebPDemuxGetI(file.get(), WEBP_FF_CANVAS_WIDTH),
                        WebPDemuxGetI(file.get(), WEBP_FF_CANVAS_HEIGHT));
    decoder_.reset(WebPAnimDecoderNew(&data, nullptr));
    if (decoder_) WebPAnimDecoderGetInfo(decoder_.get(), &about_);
    WebPIterator frame{};
    for (int more = WebPDemuxGetFrame(file.get(), 1, &frame); more != 0; more = WebPDemuxNextFrame(&frame))
      milliseconds_ += frame.duration;
  }

  size_t count() const override { return about_.frame_count; }
  std::pair<int, int> size() const override { return {about_.canvas_width, about_.canvas_height}; }
  double seconds() const override { return std::clamp(milliseconds_ / 1000 / about_.frame_count, 0.01, 10.0); }

  ImageView read(size_t page) override {
    if (page + 1 < next_) {
      WebPAnimDecoderReset(decoder_.get());
      next_ = 0;
    }
    for (int end = 0; next_ <= page; ++next_) {
      if (WebPAnimDecoderGetNext(decoder_.get(), &canvas_, &end) == 0)
        throw damaged_photo("WebP", "a frame cannot be decoded");
    }
    return ImageView::packed(PixelFormat::rgba, canvas_, size().first, size().second);
  }

 private:
  std::string bytes_;
  std::unique_ptr<WebPAnimDecoder, decltype(&WebPAnimDecoderDelete)> decoder_{nullptr, WebPAnimDecoderDelete};
  WebPAnimInfo about_{};
  double milliseconds_ = 0;
  uint8_t* canvas_ = nullptr;
  size_t next_ = 0;
};

std::string_view webp_chunk(const WebPDemuxer* file, const char* name) {
  WebPChunkIterator found{};
  WebPDemuxGetChunk(file, name, 1, &found);
  return {reinterpret_cast<const char*>(found.chunk.bytes), found.chunk.size};
}

}  // namespace

std::string xmp_in_webp(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, kMaxPhotoBytes);
  const WebPData data{reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
  return std::string(webp_chunk(owned(WebPDemux(&data), WebPDemuxDelete).get(), "XMP "));
}

std::unique_ptr<Pages> open_webp_frames(const std::filesystem::path& file) {
  std::array<uint8_t, 64> start{};
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(start.data()), start.size());
  if (WebPBitstreamFeatures about{};
      WebPGetFeatures(start.data(), start.size(), &about) != VP8_STATUS_OK || about.has_animation == 0)
    return nullptr;
  auto frames = about_file(file, [&] { return std::make_unique<WebpFrames>(read_file(file, kMaxPhotoBytes)); });
  return frames->count() > 1 ? std::move(frames) : nullptr;
}

StoredPhoto decode_webp(std::string_view bytes) {
  const WebPData data{reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
  const auto file = owned(WebPDemuxPartial(&data, nullptr), WebPDemuxDelete);
  WebPIterator frame{};
  if (!file || WebPDemuxGetFrame(file.get(), 1, &frame) == 0 || frame.width == 0)
    throw damaged_photo("WebP", "it holds no picture");
  require_usable_size(frame.width, frame.height);

  StoredPhoto photo{Image(PixelFormat::bgr, frame.width, frame.height)};
  const int stride = 3 * frame.width;
  const auto decoder = owned(
      WebPINewRGB(MODE_BGR, photo.pixels.row(0), static_cast<size_t>(stride) * frame.height, stride), WebPIDelete);
  if (!decoder) throw std::bad_alloc();
  if (WebPIUpdate(decoder.get(), frame.fragment.bytes, frame.fragment.size) != VP8_STATUS_OK)
    keep_what_was_read(photo, "WebP", "its pixels cannot be decoded");
  photo.orientation = Orientation::from_exif(webp_chunk(file.get(), "EXIF"));
  photo.colour.profile = webp_chunk(file.get(), "ICCP");
  return photo;
}

}  // namespace l1face
