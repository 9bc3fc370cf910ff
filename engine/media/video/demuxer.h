// The packets of one media file. Whatever the file refers to, no other file or address is opened.
#pragma once

#include <filesystem>
#include <optional>

#include "engine/media/ffmpeg.h"
#include "engine/media/video/key_frame.h"

namespace l1face {

class Demuxer {
 public:
  /// Whether the start of `file` looks like a container of video or sound.
  static bool recognises(const std::filesystem::path& file);

  enum class Content { video, sound, unknown };
  /// What `file` holds, from as little of it as will tell. A file that is unreadable or damaged is unknown.
  static Content content_of(const std::filesystem::path& file);

  static bool has_second_frame(const std::filesystem::path& file);
  /// Whether its header says that it is whole, and shorter than `seconds`.
  static bool is_finished_within(const std::filesystem::path& file, double seconds);

  /// Only its format() may be used, which lacks whatever the header does not say.
  static Demuxer header_of(const std::filesystem::path& file);

  /// MPEG streams have no index and may restart their clock, so a Demuxer reads them from the start. This searches one
  /// for a key frame shortly before `time`. It gives nothing for other formats, or if it finds that the clock restarts.
  static std::optional<KeyFrame> key_before(const std::filesystem::path& file, double time);

  /// If `from` is above 0 and the file allows, reading starts at a key frame of the video at or before that time.
  explicit Demuxer(const std::filesystem::path& file, double from = 0);
  /// Starts at a key frame of the video, from place_of().
  Demuxer(const std::filesystem::path& file, const KeyFrame& key);

  /// Whether the start of the file was passed over.
  bool skipped_start() const { return skipped_start_; }
  AVFormatContext& format() const { return *format_; }
  /// The main stream of this type, or null. Cover art is no video.
  AVStream* main_stream(AVMediaType type) const;
  size_t video_stream_count() const;
  /// As it may in MPEG streams, whose recordings can simply be joined.
  bool clock_may_restart() const { return (format_->iformat->flags & AVFMT_TS_DISCONT) != 0; }
  /// The length in seconds that the file claims, or 0.
  double duration() const;
  /// A recording that is still being written does not.
  bool states_length() const;
  /// The time in seconds at which a player shows this timestamp of `stream`.
  double seconds(const AVStream& stream, int64_t timestamp) const;

  /// Replaces `packet` with the next one of `stream`, or returns false at the end.
  bool read(const AVStream& stream, AVPacket& packet);
  /// For a key frame that read() has just given.
  KeyFrame place_of(AVStream& stream, const AVPacket& packet) const;
  /// Once read() has returned false: whether that came before the end that the file promised.
  bool ended_early() const;

 private:
  Demuxer() = default;
  /// Reads the header, having looked for the format in at most `probe_bytes`.
  void open(const std::filesystem::path& file, unsigned probe_bytes);
  void find_streams(const std::filesystem::path& file);
  /// Returns false, with the position unknown, if it cannot reach a key frame at or before `time`.
  bool seek(const AVStream& stream, double time);
  void jump_to(AVStream& stream, const KeyFrame& key);
  /// The first that follows a place in an MPEG stream.
  std::optional<KeyFrame> key_after(AVStream& stream, int64_t position);
  /// Returns false if `key` does not come.
  bool skip_to(const AVStream& stream, const KeyFrame& key);

  std::shared_ptr<AVIOContext> file_;
  av::Owned<AVFormatContext> format_;
  av::Owned<AVPacket> held_;  ///< What read() gives next, if anything.
  double reached_ = 0;        ///< The latest end of any packet, in seconds of the file's own clock.
  double longest_step_ = 0;   ///< The most that one packet has added to that.
  bool read_failed_ = false;
  bool skipped_start_ = false;
};

}  // namespace l1face
