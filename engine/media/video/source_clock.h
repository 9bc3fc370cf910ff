// How an editing program counts a video's frames.
#pragma once

#include <filesystem>
#include <string>

namespace l1face {

struct SourceClock {
  int frames = 25;  ///< In so many seconds.
  int seconds = 1;
  bool drops_frames = false;  ///< Whether its timecode leaves out numbers to keep up with the wall clock.
  int64_t first_frame = 0;    ///< The count that its timecode starts from.
  double first_time = 0;      ///< When that frame shows, which is later than 0 if the sound starts first.
  bool has_sound = false;

  double rate() const { return static_cast<double>(frames) / seconds; }
  /// The count of the frame that comes on at `time`.
  int64_t frame_at(double time) const;
  /// As "01:00:00:00", or "01:00:00;00" if it drops frames. It counts on past midnight, so that an event ends after it
  /// starts.
  std::string timecode(int64_t frame) const;
};

/// The rate is the standard one that suits the video best: its own, a multiple as 30 is of 15, or a part as 50 is of
/// 100. A file without a timecode starts at 0.
SourceClock source_clock(const std::filesystem::path& file);

}  // namespace l1face
