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

/// Hashes a packet. Of H.264 and HEVC only the slices count, since each container frames them in its own way and puts
/// other units between them.
void add_packet(const AVCodecParameters& codec, std::string_view rest, KeyHash& hash) {
  constexpr std::string_view kStartCode("\0\0\1", 3);
  const bool is_hevc = codec.codec_id == AV_CODEC_ID_HEVC;
  if (!is_hevc && codec.codec_id != AV_CODEC_ID_H264) return hash.add(rest.data(), rest.size());
  const int length_field = is_hevc ? 21 : 4;
  const bool has_lengths = codec.extradata_size > length_field && codec.extradata[0] == 1;
  const size_t length_bytes = has_lengths ? (codec.extradata[length_field] & 3U) + 1 : 0;
  while (rest.size() > length_bytes) {
    size_t length = has_lengths ? 0 : rest.find(kStartCode);
    for (const char byte : rest.substr(0, length_bytes)) length = length << 8 | static_cast<uint8_t>(byte);
    std::string_view unit = rest.substr(length_bytes, length);
    rest.remove_prefix(std::min(unit.size() + (has_lengths ? length_bytes : kStartCode.size()), rest.size()));
    unit = unit.substr(0, unit.find_last_not_of('\0') + 1);
    if (!unit.empty() && (is_hevc ? (unit[0] & 0x40) == 0 : (unit[0] & 0x1F) <= 5)) hash.add(unit.data(), unit.size());
  }
}

// Containers round times differently, so only the start and the length count, and those roughly.
std::string key_of_video(const std::filesystem::path& file, const ProgressSink& progress) {
  Demuxer demuxer(file);
  AVStream& stream = video_stream(demuxer, file);
  KeyHash hash;
  hash.add(orientation_of(stream));
  const AVRational pixel = av_guess_sample_aspect_ratio(&demuxer.format(), &stream, nullptr);
  if (pixel.num != 0 && pixel.num != pixel.den) hash.add({pixel.num, pixel.den});
  std::optional<int64_t> first;
  int64_t last = 0;
  for (const av::Owned<AVPacket> packet = av::own(av_packet_alloc()); demuxer.read(stream, *packet);) {
    if (progress) progress(0);
    add_packet(*stream.codecpar, {reinterpret_cast<const char*>(packet->data), static_cast<size_t>(packet->size)},
               hash);
    hash.add({packet->flags & AV_PKT_FLAG_DISCARD});
    if (packet->pts == AV_NOPTS_VALUE) continue;
    const int64_t milliseconds = std::llround(demuxer.seconds(stream, packet->pts) * 1000);
    first = first.value_or(milliseconds);
    last = std::max(last, milliseconds - *first);
  }
  hash.add({(first.value_or(0) + 5) / 100, (last + 25) / 100});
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
