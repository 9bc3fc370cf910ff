// All the masks of one file, with those that the user has added, and without those that they have removed.
#pragma once

#include <l1face/browsing.h>

#include "engine/archive/store/decisions.h"
#include "engine/pipeline/mask_paths.h"

namespace l1face {

class MaskPlan {
 public:
  MaskPlan() = default;
  /// `decisions` are the picture's, in order.
  MaskPlan(std::vector<HeadFrame> frames, std::span<const PlacedDecision> decisions);

  /// Those from `from` on and before `to`.
  std::vector<MaskedFrame> frames_between(double from, double to) const;
  /// Of each mask that lies on this point at that time, from where it comes to where it goes.
  std::vector<std::string> places_at(Point point, double time) const;

 private:
  /// The place of the frame that shows at `time`.
  size_t frame_at(double time) const;
  void add_area(const Box& area, const Span& span);
  void remove(const StoredFrame& place);
  void hide_again(std::span<const StoredFrame> places);

  std::vector<HeadFrame> frames_;
  std::vector<MaskPath> paths_;                           ///< A box without an area has been removed.
  std::vector<std::tuple<size_t, size_t, Box>> removed_;  ///< Each with its frame and its path.
};

}  // namespace l1face
