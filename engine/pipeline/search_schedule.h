// When a stream searches for new faces, and where.
#pragma once

#include <optional>

#include "engine/pipeline/change_map.h"
#include "engine/pipeline/current_frame.h"

namespace l1face {

/// A new face is found within this many seconds, at once or in hindsight.
inline constexpr double kSearchInterval = 0.25;

class SearchSchedule {
 public:
  /// While much of the picture changes, searches may be `patience` seconds apart.
  explicit SearchSchedule(double patience) : patience_(patience) {}

  // These return what to search in this frame, and take it as searched. `scale` is from its pixels to the detector's.
  Box everything(const CurrentFrame& frame);
  /// Whatever has changed.
  std::vector<Box> now(const CurrentFrame& frame, float scale);
  /// Whatever has changed outside of `known`, if the time has come.
  std::vector<Box> due(const CurrentFrame& frame, float scale, std::span<const Box> known);

  struct Sideways {
    Box region;
    float roll = 0;
  };
  /// What to search for faces that lie on their side, if the time has come. The two quarter turns take turns.
  std::optional<Sideways> sideways(const CurrentFrame& frame, bool at_once);

 private:
  std::vector<Box> changes(const CurrentFrame& frame, float scale, std::span<const Box> known);
  std::vector<Box> take(const CurrentFrame& frame, std::vector<Box> regions);

  double patience_;
  ChangeMap map_;
  double searched_at_ = 0;
  double searched_all_at_ = 0;
  double searched_sideways_at_ = 0;
  bool is_waiting_ = false;      ///< Whether a search was due, and was put off as too large.
  std::array<Box, 2> unturned_;  ///< For each quarter turn, what has changed since it was tried.
  size_t turn_ = 0;
};

}  // namespace l1face
