#include "engine/archive/questions/census.h"

namespace l1face {
namespace {

/// A person is best shown by a face that is like their templates too, since a sharp one may be a lookalike's.
float worth_as_cover(const KeptFace& face, Who who) {
  constexpr float kLeastLikeness = 0.1F;
  if (who.is_stranger) return face.worth;
  return face.worth * std::max(face.nearest.id == who.id ? face.nearest.score : 0, kLeastLikeness);
}

}  // namespace

Profile Census::Tally::profile(const Names& names) const {
  return {.who = who,
          .name = names.name_of(who),
          .unknown = who.is_stranger ? who.id : 0,
          .faces = faces,
          .files = places.size(),
          .photos = photos,
          .seconds = seconds,
          .is_recognisable = is_comparable || !who.is_stranger,
          .best_track = best_track,
          .is_hidden = who.is_stranger && names.groups.is_hidden(who.id),
          .maybe = names.maybe_name_of(who)};
}

size_t Census::meet(Who who) {
  const auto [entry, is_new] = places_.try_emplace(key_of(who), tallies_.size());
  if (is_new) tallies_.push_back({who});
  return entry->second;
}

size_t Census::count(const Row& row, size_t place) {
  const size_t met = meet(row.who);
  Tally& tally = tallies_[met];
  tally.faces += row.faces;
  tally.seconds += row.to - row.from;
  tally.is_comparable = tally.is_comparable || row.is_comparable;
  if (const float worth = worth_as_cover(*row.best, row.who); worth > tally.best_worth)
    std::tie(tally.best_track, tally.best_worth) = std::tie(row.best->id, worth);
  if (tally.places.empty() || tally.places.back() != place) {
    tally.places.push_back(place);
    tally.photos += row.to == 0 ? 1 : 0;
  }
  return met;
}

const Census::Tally* Census::find(Who who) const {
  const auto found = places_.find(key_of(who));
  return found != places_.end() && who.id > 0 ? &tallies_[found->second] : nullptr;
}

std::vector<size_t> Census::ranking() const {
  std::vector<std::tuple<int, double, int64_t, size_t>> order;
  order.reserve(tallies_.size());
  for (const Tally& tally : tallies_) {
    const auto [is_stranger, id] = tally.who;
    const double weight = tally.seconds + static_cast<double>(tally.photos);  // A photo weighs as much as a second.
    order.emplace_back(!is_stranger ? 0 : tally.is_comparable ? 1 : 2, -weight, is_stranger ? id : 0, order.size());
  }
  std::ranges::sort(order);
  std::vector<size_t> places(order.size());
  std::ranges::transform(order, places.begin(), [](const auto& rank) { return std::get<size_t>(rank); });
  return places;
}

}  // namespace l1face
