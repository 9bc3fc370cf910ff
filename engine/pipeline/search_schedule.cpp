#include "engine/pipeline/search_schedule.h"

#include <cmath>
#include <utility>

#include "engine/vision/regions.h"
#include "engine/vision/roll.h"

namespace l1face {
namespace {

/// Everything is searched this often, for what came too slowly or too faintly to count as a change.
constexpr double kWholeSearchInterval = 8;
constexpr double kSidewaysSearchInterval = 1;
/// So that rounding does not decide whether a frame is on time.
constexpr double kTimeSlack = 0.002;
/// A search of up to this share of the picture is not put off, so that even a brief face in a calm one is found.
constexpr float kSmallSearchShare = 0.1F;

// In the detector's own pixels.
/// Around a change. Less cuts off faces that have only partly changed.
constexpr float kChangeMargin = 14;
/// Regions start on the grid of its finest cells, so it sees the same as in the whole picture.
constexpr float kRegionGrid = 8;

}  // namespace

std::vector<Box> SearchSchedule::changes(const CurrentFrame& frame, float scale, std::span<const Box> known) {
  map_.update(*frame.grey);
  std::vector<Box> regions = map_.changed_regions(kChangeMargin / scale, known);
  for (Box& region : regions) region = fitted(region, frame.whole(), scale, kRegionGrid);
  return area_of(regions) < frame.whole().area() ? regions : std::vector{frame.whole()};
}

std::vector<Box> SearchSchedule::take(const CurrentFrame& frame, std::vector<Box> regions) {
  for (const Box& region : regions) {
    map_.settle(region);
    for (Box& unturned : unturned_) unturned = enclosing(unturned, region);
    if (region.area() >= frame.whole().area()) searched_all_at_ = frame.time;
  }
  searched_at_ = frame.time;
  is_waiting_ = false;
  return regions;
}

Box SearchSchedule::everything(const CurrentFrame& frame) {
  map_.update(*frame.grey);
  unturned_ = {};  // It may have had another size.
  return take(frame, {frame.whole()}).front();
}

std::vector<Box> SearchSchedule::now(const CurrentFrame& frame, float scale) {
  return take(frame, changes(frame, scale, {}));
}

std::vector<Box> SearchSchedule::due(const CurrentFrame& frame, float scale, std::span<const Box> known) {
  const auto would_pass = [&](double seconds) {
    return frame.is_last || frame.time + frame.interval > searched_at_ + seconds + kTimeSlack;
  };
  if (!would_pass(is_waiting_ ? patience_ : kSearchInterval)) return {};
  std::vector<Box> regions = changes(frame, scale, known);
  is_waiting_ = !would_pass(patience_) && area_of(regions) > kSmallSearchShare * frame.whole().area();
  if (is_waiting_) return {};
  regions = take(frame, std::move(regions));
  if (frame.time < searched_all_at_ + kWholeSearchInterval) return regions;
  searched_all_at_ = frame.time;
  return {frame.whole()};
}

std::optional<SearchSchedule::Sideways> SearchSchedule::sideways(const CurrentFrame& frame, bool at_once) {
  const bool is_due =
      searched_at_ == frame.time && frame.time + frame.interval > searched_sideways_at_ + kSidewaysSearchInterval;
  if (!at_once && !is_due) return std::nullopt;
  searched_sideways_at_ = frame.time;
  const Sideways next{std::exchange(unturned_.at(turn_), {}), degrees(turn_ == 0 ? 90 : -90)};
  turn_ = 1 - turn_;
  return next.region.area() > 0 ? std::optional(next) : std::nullopt;
}

}  // namespace l1face
