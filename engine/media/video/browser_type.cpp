#include "engine/media/video/browser_type.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "engine/media/video/decoding.h"

namespace l1face {
namespace {

/// Browsers do not count from a file's first time, as we do. Boxes that are this late still fit.
constexpr double kMostStartSeconds = 0.05;

std::string video_codec_name(const AVCodecParameters& video, bool webm) {
  const bool ten_bits = video.format == AV_PIX_FMT_YUV420P10;
  if (!ten_bits && video.format != AV_PIX_FMT_YUV420P && video.format != AV_PIX_FMT_YUVJ420P) return {};
  if (video.field_order != AV_FIELD_PROGRESSIVE && video.field_order != AV_FIELD_UNKNOWN) return {};
  if (video.codec_id == AV_CODEC_ID_VP9) return ten_bits ? "vp09.02.41.10" : "vp09.00.41.08";
  if (video.codec_id == AV_CODEC_ID_AV1) return ten_bits ? "av01.0.08M.10" : "av01.0.08M.08";
  if (webm) return video.codec_id == AV_CODEC_ID_VP8 ? "vp8" : "";
  if (video.codec_id == AV_CODEC_ID_HEVC) return fmt::format("hvc1.{}.L{}.B0", ten_bits ? "2.4" : "1.6", video.level);
  if (video.codec_id != AV_CODEC_ID_H264 || ten_bits || video.extradata_size < 4) return {};
  return fmt::format("avc1.{:02x}", fmt::join(video.extradata + 1, video.extradata + 4, ""));
}

std::string sound_codec_name(const AVCodecParameters& sound, bool webm) {
  if (sound.codec_id == AV_CODEC_ID_OPUS) return "opus";
  if (webm) return sound.codec_id == AV_CODEC_ID_VORBIS ? "vorbis" : "";
  if (sound.codec_id == AV_CODEC_ID_AAC) return "mp4a.40.2";
  if (sound.codec_id == AV_CODEC_ID_MP3) return "mp4a.69";
  return sound.codec_id == AV_CODEC_ID_FLAC ? "flac" : "";
}

}  // namespace

std::string browser_type(const Demuxer& demuxer) {
  const std::string_view container = demuxer.format().iformat->name;
  const bool webm = container.starts_with("matroska");
  const AVStream* video = demuxer.main_stream(AVMEDIA_TYPE_VIDEO);
  if (video == nullptr || !(webm || container.starts_with("mov"))) return {};
  const Orientation turn = orientation_of(*video);
  const bool mirrored = turn.transpose != (turn.mirror_x != turn.mirror_y);
  if (mirrored || (webm && !turn.upright()) || std::abs(demuxer.seconds(*video, 0)) > kMostStartSeconds) return {};

  std::vector<std::string> codecs = {video_codec_name(*video->codecpar, webm)};
  if (const AVStream* sound = demuxer.main_stream(AVMEDIA_TYPE_AUDIO))
    codecs.push_back(sound_codec_name(*sound->codecpar, webm));
  if (codecs.front().empty() || codecs.back().empty()) return {};
  return fmt::format("video/{}; codecs=\"{}\"", webm ? "webm" : "mp4", fmt::join(codecs, ", "));
}

}  // namespace l1face
