#include "engine/enrolment/find_doubts.h"

#include <algorithm>
#include <map>

#include "engine/core/progress.h"
#include "engine/core/vectors.h"
#include "engine/identity/namer.h"

namespace l1face {
namespace {

constexpr size_t kMaxExactTemplates = 50'000;  // Every template is a query, so the cost grows as the square.

/// Templates that are searched for at once, so that they share each reading of the gallery.
constexpr size_t kBatch = 1024;

/// A person's faces are compared with at most so many of their others.
constexpr size_t kMostCompared = 200;

// Two wrong photos of one stranger match each other, so a face is held against the middle one of all its cosines.
// They drag that down for the right photos too, which get a second chance against the typical faces alone.
void add_strays(const std::string& name, std::span<const Template> faces, float threshold, std::vector<Stray>& strays) {
  if (faces.size() < 2) return;
  std::vector<std::vector<float>> units(faces.size());
  std::ranges::transform(faces, units.begin(), [](const Template& face) { return unit_vector(face.vector); });
  std::vector<size_t> all, typical;
  for (size_t i = 0; i < faces.size(); i += 1 + faces.size() / kMostCompared) all.push_back(i);
  const auto cosines_of = [&](size_t face, std::span<const size_t> others) {
    std::vector<float> cosines;
    for (const size_t other : others) {
      if (other != face) cosines.push_back(dot(units[face], units[other]));
    }
    std::ranges::sort(cosines);
    return cosines;
  };
  const auto middle_of = [](const std::vector<float>& sorted) { return sorted[sorted.size() / 2]; };
  std::ranges::copy_if(all, std::back_inserter(typical),
                       [&](size_t i) { return middle_of(cosines_of(i, all)) >= threshold; });
  const size_t first = strays.size();
  for (size_t i = 0; i < faces.size(); ++i) {
    const std::vector<float> cosines = cosines_of(i, all);
    if (middle_of(cosines) >= threshold || (!typical.empty() && middle_of(cosines_of(i, typical)) >= threshold))
      continue;
    strays.push_back({name, faces[i].id, faces[i].source, middle_of(cosines), cosines.back() >= threshold});
  }
  std::ranges::sort(std::span(strays).subspan(first), {}, &Stray::cosine);
}

}  // namespace

Doubts find_doubts(const GalleryDatabase& gallery, const Pack& pack, const ProgressSink& progress) {
  const Roster roster = gallery.roster();
  const size_t templates = roster.size();
  const SearchOptions search{.mode = templates <= kMaxExactTemplates ? SearchMode::exact : SearchMode::fast,
                             .min_score = naming_threshold(Likeness(pack, roster), roster)};

  Steps step(progress, templates);
  Doubts doubts;
  std::map<std::pair<std::string, std::string>, float> pairs;
  std::vector<float> vectors;
  std::vector<int64_t> owners;
  const auto search_waiting = [&] {
    constexpr size_t kPlaces = 2;  // One of the two is the person's own.
    std::vector<float> scores(kPlaces * owners.size());
    std::vector<int64_t> ids(scores.size());
    roster.index().search(vectors, scores, ids, search);
    for (size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] == Index::kNoId || ids[i] == owners[i / kPlaces]) continue;
      float& best =
          pairs[std::minmax({std::string(roster.name(owners[i / kPlaces])), std::string(roster.name(ids[i]))})];
      best = std::max(best, scores[i]);
    }
    vectors.clear();
    owners.clear();
  };
  for (const Person& person : gallery.people()) {
    const std::vector<Template> faces = gallery.templates(person.name);
    add_strays(person.name, faces, pack.pair_threshold, doubts.strays);
    for (const Template& face : faces) {
      step();
      vectors.insert(vectors.end(), face.vector.begin(), face.vector.end());
      owners.push_back(person.id);
    }
    if (owners.size() >= kBatch) search_waiting();
  }
  search_waiting();
  for (const auto& [names, score] : pairs) doubts.lookalikes.push_back({names.first, names.second, score});
  std::ranges::sort(doubts.lookalikes, std::greater(), &Lookalikes::cosine);
  return doubts;
}

}  // namespace l1face
