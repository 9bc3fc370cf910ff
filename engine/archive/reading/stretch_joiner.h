// Makes one record of a video's stretches. A track that crosses a seam is one again, with the best looks of both sides,
// and a turned face finds its forerunner in any earlier stretch.
#pragma once

#include <map>

#include "engine/archive/reading/stretch_record.h"
#include "engine/pipeline/surroundings.h"

namespace l1face {

/// Whether `later` starts with the very frame that `earlier` ends with.
bool meet(const StretchRecord& earlier, const StretchRecord& later);

class StretchJoiner {
 public:
  explicit StretchJoiner(const Pack& pack);

  /// Takes them in order. Each must meet() the one before.
  void add(const StretchRecord& stretch);
  ScanRecord finish() { return std::move(whole_); }

 private:
  /// A track of the last stretch.
  struct Open {
    std::shared_ptr<TrackState> state;  ///< Its id is its number in the whole.
    std::optional<TrackEnds> ends;
    std::optional<Box> at_seam;
  };

  bool is_another(const TrackState& earlier, const tracking::Evidence& later) const;
  float gain_of_joining(const Open& earlier, const TrackHistory& later, const std::optional<Box>& at_seam) const;
  /// For each of the stretch's tracks, the place in `open_` of the one that it continues, or kUnassigned.
  std::vector<int> pair_up(const StretchRecord& stretch) const;
  Open start(const TrackRecord& part, const TrackHistory& history);
  Open extend(Open open, const TrackRecord& part, const TrackHistory& history);
  void add_frames(const StretchRecord& stretch, const std::map<int64_t, int64_t>& numbers);

  float pair_threshold_;
  float same_face_;
  ScanRecord whole_;
  Surroundings surroundings_;
  std::vector<Open> open_;
  int64_t next_frame_ = 0;  ///< The number in the whole of the next stretch's first frame.
};

}  // namespace l1face
