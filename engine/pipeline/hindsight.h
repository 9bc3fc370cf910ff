// Holds frames back for a while, so that they show what was learnt about their faces afterwards.
#pragma once

#include <deque>

#include "engine/pipeline/identity.h"
#include "engine/pipeline/pipeline.h"

namespace l1face {

class Hindsight {
 public:
  using Shared = std::shared_ptr<Identity>;

  /// With a delay of 0, each frame goes out as soon as it is closed.
  Hindsight(const PipelineOptions& options, Pipeline::Sink sink)
      : delay_(options.hindsight), keep_glimpses_(options.find_glimpses), sink_(std::move(sink)) {}

  void open_frame(double time);
  /// Puts a face in the open frame, and in those since it was last seen if the gap is short.
  void add(const Shared& identity, const Box& box);
  void add_glimpse(const Box& box) { frames_.back().glimpses.push_back(box); }
  /// Hands a track's faces from `time` on to the one that turns out to have been there.
  void hand_over(const Shared& from, const Shared& to, double time);
  void close_frame();
  void flush();

 private:
  struct Entry {
    Shared identity;
    Box box;
  };

  struct Frame {
    int64_t number;
    double time;
    std::vector<Entry> entries;
    std::vector<Box> glimpses;
  };

  void fill_gap(const Shared& identity, const Box& box);
  bool is_shown(const Identity& identity) const;
  void release_oldest();

  double delay_;
  bool keep_glimpses_;
  Pipeline::Sink sink_;
  std::deque<Frame> frames_;
  int64_t frame_count_ = 0;
  int64_t stranger_count_ = 0;
  double interval_ = 0;  ///< Between the last two frames.
  bool ended_ = false;
};

}  // namespace l1face
