// The packets of one media file. Whatever the file refers to, no other file or address is opened.
#pragma once

#include <filesystem>

#include "engine/io/ffmpeg.h"

namespace l1face {

class Demuxer {
 public:
  /// Whether the start of `file` looks like a container of video or sound.
  static bool recognises(const std::filesystem::path& file);

  explicit Demuxer(const std::filesystem::path& file);

  AVFormatContext& format() const { return *format_; }
  /// The main stream of this type, or null. Cover art is no video.
  AVStream* main_stream(AVMediaType type) const;
  /// The length in seconds that the file claims, or 0.
  double duration() const;
  /// The time in seconds at which a player shows this timestamp of `stream`.
  double seconds(const AVStream& stream, int64_t timestamp) const;

  /// Replaces `packet` with the next one of `stream`, or returns false at the end.
  bool read(const AVStream& stream, AVPacket& packet);
  /// Once read() has returned false: whether that came before the end that the file promised.
  bool ended_early() const;

 private:
  av::Owned<AVIOContext> file_;
  av::Owned<AVFormatContext> format_;
  double reached_ = 0;       ///< The latest end of any packet, in seconds of the file's own clock.
  double longest_step_ = 0;  ///< The most that one packet has added to that.
  bool read_failed_ = false;
};

}  // namespace l1face
