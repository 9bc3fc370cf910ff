// What the footage says of a face that is turned, dark or hidden: whose place it has taken, in whose hair and clothes.
#pragma once

#include <map>

#include "engine/pipeline/face_finder.h"
#include "engine/pipeline/place.h"

namespace l1face {

class Surroundings {
 public:
  /// More tracks reach further back through an interview's cutaways, and take some tens of kilobytes each.
  static constexpr size_t kRemembered = 64;

  explicit Surroundings(float pair_threshold) : pair_threshold_(pair_threshold) {}

  /// Notes where a track is in this frame.
  void observe(const std::shared_ptr<TrackState>& track, const Face& face, const CurrentFrame& frame,
               const Backdrop& backdrop);
  /// In place of that, for a track that another stream has followed.
  void remember(const std::shared_ptr<TrackState>& track, const TrackEnds& ends);
  /// Empty if the track has been pushed out by others.
  std::optional<TrackEnds> ends_of(int64_t track) const;
  /// Says that what was observed of a track from `time` on was someone else.
  void disown(int64_t track, double time);
  /// For TrackState::forerunner, of a track that has been observed.
  int64_t forerunner_of(const TrackState& track) const;
  /// Whether the picture around `face` is as it was around the track some seconds ago. In a dissolve, it is not.
  bool is_unchanged(int64_t track, const Face& face, const CurrentFrame& frame, const Backdrop& backdrop) const;
  /// Call it for every frame that differs from the last, after observe().
  std::vector<int64_t> find_turned_away(const CurrentFrame& frame);
  void clear() { tracks_.clear(); }

 private:
  struct Remembered {
    std::shared_ptr<const TrackState> track;
    Place first;
    Place last;
    std::array<Place, 2> earlier;  ///< Some seconds apart, the older first.
    bool may_be_there = true;
  };
  /// How well an earlier track fits.
  struct Fit {
    const TrackState* track;
    float outfit_difference;
  };

  Remembered& entry_for(const std::shared_ptr<TrackState>& track, const Place& first);
  std::optional<Fit> fit(const Remembered& earlier, const Remembered& later) const;
  /// In shares of the way from the pair threshold to 1.
  float similarity(const TrackState& a, const TrackState& b) const;

  float pair_threshold_;
  std::map<int64_t, Remembered> tracks_;
};

}  // namespace l1face
