#include "engine/archive/questions/suggestions.h"

#include <algorithm>

namespace l1face {
namespace {

/// Only so many of the most seen strangers are asked about, since the time goes as the square.
constexpr size_t kMostStrangersAsked = 5000;
constexpr size_t kMergesAStranger = 2;
/// This share of the strangers bring up a question by chance. Higher misses less, and wastes more of the user's time.
constexpr float kIdleQuestionShare = 0.3F;

/// What a group's unnamed faces have shown.
struct Stranger {
  int64_t number = 0;
  Match nearest{Index::kNoId, -1};
  FaceSet faces;
};

/// The most seen first.
std::vector<Stranger> strangers_to_ask_about(const Overview& overview, Catalogue& catalogue) {
  std::vector<Stranger> strangers;
  std::unordered_map<int64_t, size_t> places;
  for (const Who who : overview.shelf(Shelf::strangers)) {
    if (strangers.size() == kMostStrangersAsked) break;
    places[who.id] = strangers.size();
    strangers.push_back({who.id});
  }
  for (size_t place = 0; place < overview.faces.size(); ++place) {
    const FileFaces& file = *overview.faces[place];
    for (const Stay& stay : file.stays) {
      const KeptFace& face = file.faces[stay.face];
      const auto found = places.find(overview.names.groups.whole(face.group));
      if (found == places.end() || !face.is_comparable() || overview.who_is(face) != Who{true, found->first}) continue;
      Stranger& stranger = strangers[found->second];
      stranger.faces.in_view.push_back({static_cast<int64_t>(place), stay});
      if (face.nearest.score > stranger.nearest.score) stranger.nearest = face.nearest;
    }
  }
  catalogue.for_each_exemplar([&](int64_t number, std::span<const float> vector, float clarity) {
    if (const auto found = places.find(number); found != places.end())
      strangers[found->second].faces.add(vector, clarity);
  });
  std::erase_if(strangers, [](const Stranger& stranger) { return stranger.faces.in_view.empty(); });
  return strangers;
}

// Each is compared with those before it, so no pair comes twice.
void add_merges(const Catalogue& catalogue, std::span<const Stranger> strangers, float floor,
                std::vector<NearMiss>& misses) {
  Index seen_more(catalogue.index().embedder().dim);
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
          catalogue.names().groups.are_apart(stranger.number, other.number) ||
          are_seen_together(stranger.faces.in_view, other.faces.in_view))
        continue;
      misses.push_back({stranger.number, {true, other.number}, linkage(stranger.faces, other.faces)});
    }
  }
}

}  // namespace

std::vector<NearMiss> near_misses(const Overview& overview, Catalogue& catalogue) {
  const std::vector<Stranger> strangers = strangers_to_ask_about(overview, catalogue);
  const Thresholds thresholds(catalogue.pack(), catalogue.roster());
  std::vector<NearMiss> misses;
  const float floor = thresholds.for_roster(catalogue.roster(), kIdleQuestionShare);
  for (const auto& [number, nearest, faces] : strangers) {
    if (nearest.id != Index::kNoId && nearest.score >= floor &&
        !catalogue.names().groups.is_not_person(number, nearest.id))
      misses.push_back({number, {false, nearest.id}, nearest.score});
  }
  add_merges(catalogue, strangers, thresholds.for_templates(strangers.size(), kIdleQuestionShare), misses);
  std::ranges::sort(misses, {}, [](const NearMiss& it) { return std::tuple(-it.score, it.stranger, it.other); });
  return misses;
}

}  // namespace l1face
