#include "engine/archive/questions/suggestions.h"

#include <algorithm>

#include "engine/core/vectors.h"

namespace l1face {
namespace {

/// Only so many of the most seen strangers are held against each other, since the time goes as the square.
constexpr size_t kMostStrangersAsked = 5000;
constexpr size_t kMergesAStranger = 2;
/// This share of the strangers bring up a merge by chance. Higher misses less, and wastes more of the user's time.
constexpr float kIdleQuestionShare = 0.3F;

/// What a group's unnamed faces have shown.
struct Stranger {
  int64_t number = 0;
  float score = -1;  ///< The best cosine to anyone enrolled.
  std::vector<InView> in_view;
  FaceSet faces;
  std::vector<float> sum;  ///< Of the same faces, as the embedder gave them.
};

/// The most seen first.
std::vector<Stranger> strangers_to_ask_about(const Overview& overview, Catalogue& catalogue) {
  std::vector<Stranger> strangers;
  std::unordered_map<int64_t, size_t> places;
  for (const Who who : overview.shelf(Shelf::strangers)) {
    if (strangers.size() >= kMostStrangersAsked && overview.names.maybe(who) == Index::kNoId) continue;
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
      stranger.in_view.push_back({static_cast<int64_t>(place), stay});
      stranger.score = std::max(stranger.score, face.nearest.score);
    }
  }
  catalogue.groups().for_each_exemplar([&](int64_t number, const Exemplar& exemplar) {
    const auto found = places.find(number);
    if (found == places.end()) return;
    Stranger& stranger = strangers[found->second];
    stranger.faces.add(exemplar.face(catalogue.likeness()));
    stranger.sum.resize(exemplar.vector.size());
    std::ranges::transform(stranger.sum, exemplar.vector, stranger.sum.begin(), std::plus());
  });
  std::erase_if(strangers, [](const Stranger& stranger) { return stranger.in_view.empty() || stranger.faces.empty(); });
  return strangers;
}

// Each is compared with those before it, so no pair comes twice.
void add_merges(const Catalogue& catalogue, std::span<Stranger> strangers, std::vector<NearMiss>& misses) {
  const Likeness& likeness = catalogue.likeness();
  const Cohort cohort(likeness, strangers.size(), [&](size_t i) -> const FaceSet& { return strangers[i].faces; });
  const float bar = likeness.group_bar(),
              floor = std::max(bar - kWorthOffering, likeness.by_chance(strangers.size(), kIdleQuestionShare));
  Index seen_more(catalogue.index().embedder().dim);
  for (int64_t place = 0; place < std::ssize(strangers); ++place) {
    Stranger& stranger = strangers[place];
    cohort.apply(stranger.faces);
    std::array<float, kMergesAStranger> scores{};
    std::array<int64_t, kMergesAStranger> places{};
    seen_more.search(stranger.faces.sum, scores, places, {.min_score = likeness.least_cosine_of_sums(floor)});
    seen_more.add({&place, 1}, stranger.faces.sum);
    for (const int64_t found : places) {
      if (found == Index::kNoId) continue;
      const Stranger& other = strangers[found];
      const float alike = likeness(stranger.faces, other.faces);
      if (alike < floor || catalogue.names().groups.are_apart(stranger.number, other.number) ||
          are_seen_together(stranger.in_view, other.in_view))
        continue;
      const float cosine = dot(stranger.sum, other.sum) / (stranger.faces.count * other.faces.count);
      misses.push_back({stranger.number, {true, other.number}, cosine, alike - bar});
    }
  }
}

}  // namespace

std::vector<NearMiss> near_misses(const Overview& overview, Catalogue& catalogue) {
  std::vector<Stranger> strangers = strangers_to_ask_about(overview, catalogue);
  std::vector<NearMiss> misses;
  for (const Stranger& stranger : strangers) {
    if (const Verdict verdict = overview.names.verdict_on(stranger.number); verdict.maybe() != Index::kNoId)
      misses.push_back({stranger.number, {false, verdict.person}, stranger.score, verdict.margin});
  }
  add_merges(catalogue, std::span(strangers).first(std::min(strangers.size(), kMostStrangersAsked)), misses);
  std::ranges::sort(misses, {}, [](const NearMiss& it) { return std::tuple(-it.margin, it.stranger, it.other); });
  return misses;
}

}  // namespace l1face
