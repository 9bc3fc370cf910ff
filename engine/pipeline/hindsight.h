// Holds frames back for a while, so that they show what was learnt about their faces afterwards.
#pragma once

#include <deque>

#include "engine/pipeline/pipeline.h"

namespace l1face {

class Hindsight {
 public:
  using SharedTrack = std::shared_ptr<const TrackState>;

  /// With a delay of 0, each frame goes out as soon as it is closed.
  Hindsight(double delay, Pipeline::Sink sink) : delay_(delay), sink_(std::move(sink)) {}

  void open_frame(double time, std::optional<int64_t> number, bool is_photo = false);
  /// Puts a face in the frame that is `age` before the open one, and in those since it was last seen if the gap is
  /// short. Returns that frame's time.
  double add(const FaceOnTrack& face, size_t age = 0);
  /// Whether that frame is still held, and shows neither `track` nor another face in `box`.
  bool is_free(size_t age, const SharedTrack& track, const Box& box) const;
  void add(const PossibleFace& face) { frames_.back().possible_faces.push_back(face); }
  void set_cut(bool is_cut) { frames_.back().is_cut = is_cut; }
  void set_turned_away(const std::vector<int64_t>& tracks) { frames_.back().turned_away = tracks; }
  /// Hands a track's faces from `time` on to the one that turns out to have been there.
  void hand_over(const SharedTrack& from, const SharedTrack& to, double time);
  void close_frame();
  /// Adds a frame that was not looked at, after the one that was closed. Ages do not count such frames.
  void add_implied_frame(double time) { implied_.push_back(time); }
  /// Ends the stream.
  void flush();

 private:
  void fill_gap(const FaceOnTrack& face, const std::deque<TrackedFrame>::reverse_iterator& found);
  bool is_brief(const TrackState& track) const;
  void release_oldest();
  void release_implied_after(const TrackedFrame& before);

  double delay_;
  Pipeline::Sink sink_;
  std::deque<TrackedFrame> frames_;
  std::deque<double> implied_;  ///< Their times.
  int64_t frame_count_ = 0;
  double interval_ = 0;  ///< Between the last two frames.
  bool ended_ = false;
};

}  // namespace l1face
