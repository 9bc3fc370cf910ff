#include "engine/media/picture_key.h"

extern "C" {
#include <libavutil/murmur3.h>
}

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>

#include "engine/core/files.h"
#include "engine/core/sha256.h"
#include "engine/media/exif.h"
#include "engine/media/media_kind.h"
#include "engine/media/photo/photo.h"
#include "engine/media/photo/photo_codecs.h"
#include "engine/media/video/decoding.h"
#include "engine/media/video/demuxer.h"

namespace l1face {
namespace {

class KeyHash {
 public:
  KeyHash() { av_murmur3_init(hash_.get()); }

  void add(const void* bytes, size_t size) { av_murmur3_update(hash_.get(), static_cast<const uint8_t*>(bytes), size); }
  void add(std::initializer_list<int64_t> numbers) { add(numbers.begin(), numbers.size() * sizeof(int64_t)); }
  void add(const Orientation& turn) { add({turn.transpose, turn.mirror_x, turn.mirror_y}); }

  std::string finish() {
    std::array<uint8_t, 16> sum{};
    av_murmur3_final(hash_.get(), sum.data());
    return fmt::format("{:02x}", fmt::join(sum, ""));
  }

 private:
  std::unique_ptr<AVMurMur3, void (*)(void*)> hash_{av_murmur3_alloc(), av_free};
};

/// Its tables and its coded pixels. Tags lie in segments of their own, and after the end.
std::string key_of_jpeg(const std::filesystem::path& file) {
  constexpr uint8_t kStartOfScan = 0xDA, kFirstApplication = 0xE0, kFill = 0xFF;
  const std::string bytes = read_file(file, kMaxPhotoBytes);
  const auto at = [&](size_t place) { return static_cast<uint8_t>(bytes[place]); };
  KeyHash hash;
  hash.add(Orientation::from_tag(Exif::of_photo(file).orientation()));
  size_t next = 2;
  while (next + 4 <= bytes.size() && at(next) == kFill && at(next + 1) != kStartOfScan) {
    const size_t length =
        at(next + 1) == kFill ? 1 : std::min<size_t>(2 + (at(next + 2) << 8 | at(next + 3)), bytes.size() - next);
    if (at(next + 1) < kFirstApplication) hash.add(&bytes[next], length);
    next += length;
  }
  const bool is_sound = next + 1 < bytes.size() && at(next + 1) == kStartOfScan;
  const std::string_view rest = std::string_view(bytes).substr(std::min(next, bytes.size()));
  hash.add(rest.data(), is_sound ? std::min(rest.find("\xFF\xD9"), rest.size()) : rest.size());
  return hash.finish();
}

std::string key_of_video(const std::filesystem::path& file, const ProgressSink& progress) {
  constexpr double kStepsASecond = 1000;
  Demuxer demuxer(file);
  const AVStream& stream = video_stream(demuxer, file);
  KeyHash hash;
  hash.add(orientation_of(stream));
  hash.add({stream.sample_aspect_ratio.num, stream.sample_aspect_ratio.den});
  for (const av::Owned<AVPacket> packet = av::own(av_packet_alloc()); demuxer.read(stream, *packet);) {
    if (progress) progress(0);
    hash.add(packet->data, packet->size);
    if (packet->pts != AV_NOPTS_VALUE) hash.add({std::llround(demuxer.seconds(stream, packet->pts) * kStepsASecond)});
  }
  return hash.finish();
}

}  // namespace

std::string picture_key(const std::filesystem::path& file, const ProgressSink& progress) {
  const PhotoFormat format = photo_format_of(file);
  if (media_kind(file) != MediaKind::photo)
    return format == PhotoFormat::none ? key_of_video(file, progress) : sha256_of_file(file);  // It has pages.
  if (format == PhotoFormat::jpeg) return key_of_jpeg(file);
  return picture_key(read_photo(file, [](const Error& /*damage*/) {}));
}

std::string picture_key(const Image& photo) {
  KeyHash hash;
  hash.add({photo.width(), photo.height()});
  for (int y = 0; y < photo.height(); ++y) hash.add(photo.view().planes[0].row(y), photo.view().row_bytes(0));
  return hash.finish();
}

}  // namespace l1face
