// Where tracks were, without their faces. That tells which tracks of two scans of one picture are the same.
#pragma once

#include <map>

#include "engine/archive/store/scan_record.h"
#include "engine/storage/sqlite.h"

namespace l1face {

/// Hands a scan's frames to its argument, in order.
using FrameSource = std::function<void(const FrameSink&)>;

/// Those of a scan in an index. It holds no lock while the sink works.
FrameSource stored_frames(sqlite::Database& index, int64_t scan);

std::vector<StoredFrame> frames_from(const FrameSource& frames);
std::vector<StoredFrame> frames_in(std::string_view places);
/// Null if none is within about a tenth of a second.
const StoredFrame* nearest_frame(std::span<const StoredFrame> frames, double time);

/// The boxes of each track that `is_wanted`, as a run of packed frames, by its number.
std::map<int64_t, std::string> places_of(const FrameSource& frames, const std::function<bool(int64_t)>& is_wanted);

/// Where trimming, cropping and resizing a picture has taken its places.
struct Shift {
  double seconds = 0;
  float scale = 1;
  Point offset;  ///< After scaling.
};

std::string shifted(std::string_view places, const Shift& shift);

/// The box that lies on `box` in the nearest of these frames, unless it is only a guess. Null if there is none.
const StoredBox* box_on(std::span<const StoredFrame> frames, double time, const Box& box);
/// Of the boxes in `places`, the share that lies on those in `others`.
double share_on(std::string_view places, std::string_view others);

/// Finds a scan's tracks by their places. It reads the frames when it first needs them.
class TrackFinder {
 public:
  /// Allows for another detector's boxes and for some motion, but not for a neighbour's face.
  static constexpr float kSamePlaceOverlap = 0.35F;

  explicit TrackFinder(FrameSource frames) : source_(std::move(frames)) {}

  /// The numbers of those that agree with a track of `places` for most of the shorter one's time, the longest first.
  /// `places` may be of other frames.
  std::vector<int64_t> at(std::string_view places, float least_overlap = kSamePlaceOverlap);

 private:
  FrameSource source_;  ///< Empty once it is read.
  std::vector<StoredFrame> frames_;
  std::map<int64_t, int> lengths_;  ///< In frames, by track.
};

}  // namespace l1face
