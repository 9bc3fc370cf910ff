#include "engine/archive/questions/faces.h"

#include <algorithm>

namespace l1face {

FileFaces::FileFaces(std::span<const MatchedTrack> tracks) {
  faces.reserve(tracks.size());
  stays.reserve(tracks.size());
  for (const MatchedTrack& track : tracks) {
    for (const Span& span : track.spans)
      stays.push_back({span, static_cast<uint32_t>(faces.size()), &span == track.spans.data()});
    faces.push_back({track.id,
                     track.person,
                     track.group,
                     {track.nearest.id, track.nearest.score},
                     track.margin,
                     track.quality * (kComparableClarity + track.traits.clarity),
                     track.traits.clarity,
                     static_cast<uint32_t>(track.number),
                     track.ruling,
                     track.is_part,
                     track.is_doubtful});
  }
  const auto start = [](const Stay& stay) { return std::pair(stay.from, stay.face); };
  if (!std::ranges::is_sorted(stays, {}, start)) std::ranges::sort(stays, {}, start);
}

const KeptFace* FileFaces::at(int64_t number, double time) const {
  const auto parts = std::ranges::equal_range(faces, number, {}, &KeptFace::number);
  if (parts.empty() || !parts.front().is_part) return parts.empty() ? nullptr : &parts.front();
  const auto has_moment = [&](const Stay& stay) {
    return faces[stay.face].number == number && overlap(stay, {time, time});
  };
  const auto stay = std::ranges::find_if(stays, has_moment);
  return stay != stays.end() ? &faces[stay->face] : nullptr;
}

std::vector<Span> FileFaces::spans_of(const KeptFace& face) const {
  std::vector<Span> spans;
  std::ranges::copy_if(stays, std::back_inserter(spans), [&](const Stay& stay) { return &faces[stay.face] == &face; });
  return spans;
}

std::vector<PlacedFace> best_of(std::vector<PlacedFace> faces, size_t count) {
  std::ranges::sort(faces, {}, [](const PlacedFace& it) { return std::tuple(it.place, -it->worth, it->id); });
  std::vector<std::tuple<bool, size_t, float, size_t>> order;
  for (size_t i = 0, rank = 0; i < faces.size(); ++i) {
    rank = i > 0 && faces[i].place == faces[i - 1].place ? rank + 1 : 0;
    order.emplace_back(!faces[i]->is_comparable(), rank, -faces[i]->worth, i);
  }
  count = std::min(count, order.size());
  std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(count));
  std::vector<PlacedFace> best;
  for (const auto& rank : std::span(order).first(count)) best.push_back(faces[std::get<3>(rank)]);
  return best;
}

}  // namespace l1face
