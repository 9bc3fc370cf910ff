// Whom a question is about, and the time that they share.
#pragma once

#include <set>

#include "engine/archive/matched_tracks.h"
#include "engine/media/video/video_reader.h"

namespace l1face {

/// Without anyone, it selects everyone.
struct Selection {
  std::set<int64_t> people{};     ///< Ids of a roster.
  std::set<int64_t> strangers{};  ///< Their numbers.
  bool together = false;          ///< Only the time in which all are on screen counts.

  size_t size() const { return people.size() + strangers.size(); }
  bool needs_groups() const { return people.empty() || !strangers.empty(); }
  bool has(const MatchedTrack& track) const {
    return size() == 0 || (track.named() ? people.contains(track.person) : strangers.contains(track.group));
  }
};

/// The parts of `rows`, which have a `from` and a `to`, that lie within `spans`. Those are in order and apart. A
/// photo's row, which has no length, lies within a photo's span.
template <class Row>
std::vector<Row> cut_to(const std::vector<Row>& rows, const std::vector<Span>& spans) {
  std::vector<Row> parts;
  for (const Row& row : rows) {
    for (auto span = std::ranges::lower_bound(spans, row.from, {}, &Span::to);
         span != spans.end() && span->from <= row.to; ++span) {
      Row part = row;
      part.from = std::max(row.from, span->from);
      part.to = std::min(row.to, span->to);
      if (part.to - part.from > kRoundingSeconds || row.to == 0) parts.push_back(part);
    }
  }
  return parts;
}

/// The time that every subject's spans have in common.
inline std::vector<Span> shared_time(const std::vector<std::vector<Span>>& subjects) {
  std::vector<Span> shared{kWholeFile};
  for (const std::vector<Span>& spans : subjects) shared = cut_to(spans, shared);
  return shared;
}

}  // namespace l1face
