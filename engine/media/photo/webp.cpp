#include <webp/demux.h>

#include "engine/media/photo/photo_codecs.h"

namespace l1face {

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
  if (WebPChunkIterator exif{}; WebPDemuxGetChunk(file.get(), "EXIF", 1, &exif) != 0)
    photo.orientation = Orientation::from_exif({reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size});
  return photo;
}

}  // namespace l1face
