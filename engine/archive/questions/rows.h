// How the stays of one file's faces become appearances: for tables, timelines and totals alike.
#pragma once

#include <algorithm>

#include "engine/archive/questions/names.h"
#include "engine/media/video/video_reader.h"

namespace l1face {

/// A stretch of time in which one subject is never out of sight for long.
struct Row : Span {
  Who who;
  const KeptFace* surest = nullptr;  ///< The face with the highest score,
  const KeptFace* best = nullptr;    ///< and the one that makes the best picture.
  uint32_t faces = 0;                ///< How many are first seen in it.
  bool is_comparable = false;

  Segment segment(size_t subject) const { return {subject, from, to, surest->nearest.score, surest->id}; }
};

/// In the order of their starts. `who_is` gives nothing for a face that does not count.
template <class WhoIs>
std::vector<Row> rows_in(const FileFaces& file, WhoIs who_is, double longest_gap = kMaxGapSeconds) {
  std::vector<Row> rows;
  std::vector<size_t> open;
  rows.reserve(file.stays.size());
  for (const Stay& stay : file.stays) {
    const KeptFace& face = file.faces[stay.face];
    const std::optional<Who> who = who_is(face);
    if (!who) continue;
    std::erase_if(open, [&](size_t i) { return stay.from - rows[i].to > longest_gap; });
    auto own = std::ranges::find(open, *who, [&](size_t i) { return rows[i].who; });
    if (own == open.end()) {
      own = open.insert(own, rows.size());
      rows.push_back({stay, *who, &face, &face});
    }
    Row& row = rows[*own];
    row.to = std::max(row.to, stay.to);
    if (face.nearest.score > row.surest->nearest.score) row.surest = &face;
    if (face.worth > row.best->worth) row.best = &face;
    row.faces += stay.is_first ? 1 : 0;
    row.is_comparable = row.is_comparable || face.is_comparable();
  }
  return rows;
}

/// The parts of `rows` that lie within `spans`, which are in order and apart. A photo's row, which has no length, lies
/// within a photo's span.
template <class Rows>
Rows cut_to(const Rows& rows, const std::vector<Span>& spans) {
  Rows parts;
  for (const auto& row : rows) {
    for (auto span = std::ranges::lower_bound(spans, row.from, {}, &Span::to);
         span != spans.end() && span->from <= row.to; ++span) {
      auto part = row;
      part.from = std::max(row.from, span->from);
      part.to = std::min(row.to, span->to);
      if (part.to - part.from > kRoundingSeconds || row.to == 0) parts.push_back(part);
    }
  }
  return parts;
}

/// Whom a question is about. Without anyone, it is everyone.
struct Selection {
  std::set<Who> subjects{};
  bool together = false;  ///< Only the time in which all are on screen counts.
  bool maybe = false;     ///< A stranger who may be one of them counts too.

  /// Which of the subjects that is, if any.
  std::optional<Who> subject_for(std::optional<Who> who, const Names& names) const {
    if (!who || subjects.contains(*who)) return who;
    const Who person{false, maybe ? names.maybe(*who) : Index::kNoId};
    return subjects.contains(person) ? std::optional(person) : std::nullopt;
  }

  std::optional<Who> who_is(const KeptFace& face, const Names& names) const {
    const std::optional<Who> who = names.who_is(face);
    return subjects.empty() || subject_for(who, names) ? who : std::nullopt;
  }

  std::vector<Span> shared_time(const FileFaces& file, const Names& names) const {
    std::map<Who, std::vector<Span>> spans;
    for (const Row& row : rows_in(file, [&](const KeptFace& face) { return subject_for(names.who_is(face), names); }))
      spans[row.who].push_back(row);
    std::vector<Span> shared{kWholeFile};
    for (const Who who : subjects) shared = cut_to(spans[who], shared);
    return shared;
  }

  /// Of those that start together, names come first.
  std::vector<Row> rows(const FileFaces& file, const Names& names) const {
    std::vector<Row> found = rows_in(file, [&](const KeptFace& face) { return who_is(face, names); });
    if (together) found = cut_to(found, shared_time(file, names));
    const auto is_before = [&](const Row& a, const Row& b) {
      if (a.from != b.from) return a.from < b.from;
      return a.who.is_stranger || b.who.is_stranger ? a.who < b.who
                                                    : names.roster->name(a.who.id) < names.roster->name(b.who.id);
    };
    if (!std::ranges::is_sorted(found, is_before)) std::ranges::sort(found, is_before);
    return found;
  }
};

}  // namespace l1face
