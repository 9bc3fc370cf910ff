// What a Watch is told, and what it sees.
//
//   if (event.kind == l1face::Event::Kind::arrive) greet(event.name.value_or("stranger"));
//
// Threads: these are plain values.
#pragma once

#include <l1face/error.h>
#include <l1face/frame_result.h>
#include <l1face/image.h>
#include <l1face/naming.h>
#include <l1face/source_status.h>

#include <chrono>
#include <map>
#include <memory>
#include <utility>

namespace l1face {

/// Someone has come into a source's view, or has gone from it. They have a `name`, or a `maybe`, or are unclear, or
/// else are a stranger: a clear face that matches nobody.
struct Event {
  enum class Kind { arrive, leave };

  Kind kind = Kind::arrive;
  std::string source;                             ///< Its name, or else its title, which holds no password.
  std::optional<std::string> name;                ///< Empty unless it is sure.
  int64_t unknown = 0;                            ///< Without a name: their number, as in Visit.
  float score = 0;                                ///< The best cosine so far.
  double time = 0;                                ///< As in LiveFrame: when first seen, or else last seen.
  double stay = 0;                                ///< For a leave: seconds from first seen to last seen.
  std::chrono::system_clock::time_point clock{};  ///< `time`, by the wall clock.
  int64_t visit = 0;  ///< Visit::id. The same for an arrival, its leave and its corrections.
  Box box{};          ///< Where their face was seen last.
  /// For an arrival that corrects another: that one's name or "unknown 3", and its visit, whose leave came just before.
  std::optional<std::string> replaces{};
  int64_t replaced_visit = 0;
  std::optional<std::string> maybe{};  ///< Without a name: whom they may be.
  bool is_unclear = false;             ///< With neither: their face was too small, dark, turned or covered to tell.

  bool is_stranger() const { return !name && !maybe && !is_unclear; }
  /// For an event that has waited: takes out names that are gone meanwhile, without making a stranger of anyone.
  void keep_names(const std::function<bool(const std::string&)>& is_enrolled) {
    for (std::optional<std::string>* whom : {&name, &maybe}) {
      if (*whom && !is_enrolled(**whom)) std::tie(*whom, is_unclear) = std::pair(std::nullopt, true);
    }
    if (replaces && stranger_in(*replaces) == 0 && !is_enrolled(*replaces)) replaces = "unknown";
  }
};

/// A frame together with its own result. It never changes once it is shared.
struct LiveFrame {
  Image image;  ///< Upright I420 or NV12. Every frame of a source has the first one's size.
  /// `frame` counts the frames that were recognised, and `time` is seconds since the watch began, or a file's own time.
  FrameResult result;
  double delay = 0;                     ///< Seconds from the frame's arrival, still undecoded, to this result.
  double took = 0;                      ///< The part of that which came after decoding.
  std::map<int64_t, int64_t> visits{};  ///< By track, the id of the visit that a face is on, once it has one.
};

/// Rates and means are of the last second or so.
struct SourceStats {
  double frames_per_second = 0;  ///< Recognised ones.
  /// Each stage's name and its seconds for one frame, from decoding on.
  std::vector<std::pair<std::string, double>> stages;
  double compares_per_second = 0;  ///< The matcher's speed while it ran, the last time it did.
  double delay = 0;                ///< The mean of LiveFrame::delay.
  int64_t dropped_frames = 0;      ///< Since the start. A pause drops none.
};

struct SourceSnapshot {
  std::string title;                       ///< As Event::source.
  std::shared_ptr<const LiveFrame> frame;  ///< The newest. Null before the first; it stays while the source is away.
  int64_t serial = 0;                      ///< Goes up with each new `frame`.
  SourceStatus status;
  SourceStats stats;
};

inline constexpr double kDefaultLeaveAfter = 2;

/// What holds for one source alone.
struct CameraOptions {
  std::string name{};  ///< In place of its title.
  /// In shares of the picture. A face whose centre is in one is not named, and gives no box, event or visit. With
  /// WatchOptions::for_hiding, it is hidden.
  std::vector<Box> zones{};
  /// Seconds out of view before someone has left. Longer joins more comings and goings, and tells of a leave later.
  double leave_after = kDefaultLeaveAfter;
  /// For https:// and rtsps://, where newer versions of FFmpeg refuse a certificate that the camera signed itself.
  bool trusts_any_certificate = false;

  /// Throws if one is out of range.
  void check() const;
};

/// Callbacks may be empty. They run on the watch's threads, one call at a time, and must not call the watch. One that
/// throws ends it, and stop() throws that again.
struct WatchOptions {
  NamingOptions naming{};
  std::optional<float> min_face{};  ///< The smallest face to look for, in pixels. Empty: 40, or less in a small frame.
  bool for_hiding = false;          ///< Search all of every frame, and fill in FrameResult::masks.
  int64_t max_frames = 0;           ///< Each source stops after so many recognised frames. 0: no limit.
  std::function<void(const std::string& source, const LiveFrame&)> on_frame{};
  std::function<void(const Event&)> on_event{};  ///< If there is one, next() gives nothing.
  std::function<void(const std::string& source, const SourceStatus&)> on_status{};
  WarningSink warn{};                    ///< Hears of the gallery's trouble and, without `on_status`, of the sources'.
  std::vector<CameraOptions> cameras{};  ///< One for each source, in their order, or none.
  bool needs_open_source = true;  ///< If not, the watch starts even when no source can be opened, and tries them again.
};

}  // namespace l1face
