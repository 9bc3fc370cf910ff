#include "engine/archive/suggestions.h"

#include <algorithm>

namespace l1face {
namespace {

constexpr size_t kMergesAStranger = 2;
/// This share of the strangers bring up a question by chance. Higher misses less, and wastes more of the user's time.
constexpr float kIdleQuestionShare = 0.3F;

/// Those who can be compared, the most seen first.
std::vector<Stranger> strangers_in(Catalogue& catalogue, std::span<const int64_t> scans, const ProgressSink& progress) {
  std::unordered_map<int64_t, Stranger> by_number;
  catalogue.for_each_scan(
      scans, Catalogue::Groups::included, progress, [&](size_t file, std::vector<MatchedTrack>& tracks) {
        for (const MatchedTrack& track : tracks) {
          if (track.named() || !track.is_comparable() || catalogue.notes().is_hidden(track.group)) continue;
          Stranger& stranger = by_number.try_emplace(track.group, Stranger{track.group}).first->second;
          for (const Span& span : track.spans) {
            stranger.seconds += seconds_in(span);
            stranger.faces.in_view.push_back({static_cast<int64_t>(file), span});
          }
          if (track.worth() > stranger.best_worth)
            std::tie(stranger.best_track, stranger.best_worth) = std::pair(track.id, track.worth());
          if (track.nearest.score > stranger.nearest.score) stranger.nearest = {track.nearest.id, track.nearest.score};
        }
        return true;
      });
  std::vector<Stranger> strangers;
  strangers.reserve(by_number.size());
  for (auto& [number, stranger] : by_number) strangers.push_back(std::move(stranger));
  std::ranges::sort(strangers, {}, [](const Stranger& it) { return std::pair(-it.seconds, it.number); });
  strangers.resize(std::min(strangers.size(), kMostStrangersAsked));
  return strangers;
}

void add_exemplars(ScanIndex& index, std::span<Stranger> strangers) {
  std::unordered_map<int64_t, FaceSet*> faces_of;
  for (Stranger& stranger : strangers) faces_of[stranger.number] = &stranger.faces;
  index.for_each_exemplar([&](int64_t number, std::span<const float> vector, float clarity) {
    if (const auto found = faces_of.find(number); found != faces_of.end()) found->second->add(vector, clarity);
  });
}

// Each is compared with those before it, so no pair comes twice.
void add_merges(const Catalogue& catalogue, std::span<const Stranger> strangers, float floor,
                std::vector<Suggestion>& suggestions) {
  Index seen_more(catalogue.models().dim());
  for (int64_t place = 0; place < std::ssize(strangers); ++place) {
    const Stranger& stranger = strangers[place];
    if (stranger.faces.count == 0) continue;
    std::array<float, kMergesAStranger> scores{};
    std::array<int64_t, kMergesAStranger> places{};
    seen_more.search(stranger.faces.sum, scores, places, {.min_score = floor});
    seen_more.add({&place, 1}, stranger.faces.sum);
    for (const int64_t found : places) {
      if (found == Index::kNoId) continue;
      const Stranger& other = strangers[found];
      if (LinkageBar{floor, floor}.excess(stranger.faces, other.faces) < 0 ||
          catalogue.notes().are_apart(stranger.number, other.number) ||
          are_seen_together(stranger.faces.in_view, other.faces.in_view))
        continue;
      suggestions.push_back({stranger.number, stranger.best_track, std::nullopt, other.number, other.best_track,
                             linkage(stranger.faces, other.faces)});
    }
  }
}

}  // namespace

std::vector<Suggestion> suggestions_in(Catalogue& catalogue, std::span<const int64_t> scans,
                                       const ProgressSink& progress) {
  return suggestions_among(catalogue, strangers_in(catalogue, scans, progress));
}

std::vector<Suggestion> suggestions_among(Catalogue& catalogue, std::vector<Stranger> strangers) {
  add_exemplars(catalogue.index(), strangers);
  const Roster& roster = catalogue.roster();
  const Thresholds thresholds(catalogue.models().pack(), roster);
  std::vector<Suggestion> suggestions;
  const float floor = thresholds.for_roster(roster, kIdleQuestionShare);
  for (const Stranger& stranger : strangers) {
    if (stranger.nearest.id == Index::kNoId || stranger.nearest.score < floor ||
        catalogue.notes().is_not_person(stranger.number, stranger.nearest.id))
      continue;
    suggestions.push_back({.unknown = stranger.number,
                           .track = stranger.best_track,
                           .name = std::string(roster.name(stranger.nearest.id)),
                           .score = stranger.nearest.score});
  }
  add_merges(catalogue, strangers, thresholds.for_templates(strangers.size(), kIdleQuestionShare), suggestions);
  std::ranges::sort(suggestions, {},
                    [](const Suggestion& it) { return std::tuple(-it.score, it.unknown, it.other_unknown); });
  return suggestions;
}

}  // namespace l1face
