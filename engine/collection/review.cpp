#include "engine/collection/review.h"

#include "engine/archive/suggestions.h"
#include "engine/collection/browse.h"

namespace l1face {
namespace {

/// In shares of the way from the threshold to 1: how far a score has to move for its odds to grow e-fold.
constexpr float kOddsStep = 0.05F;
/// A name that was given by less than this is asked about. Wider finds more wrong names, among more right ones.
constexpr float kNarrowMargin = 0.1F;
constexpr size_t kFacesShown = 4;

float margin_of(float score, float threshold) { return (score - threshold) / std::max(1 - threshold, 1e-6F); }
/// A rough guess, good for putting questions in order.
float chance_of_same(float score, float threshold) {
  return 1 / (1 + std::exp(-margin_of(score, threshold) / kOddsStep));
}

std::pair<bool, float> sureness(const PlacedFace& face) { return {face->is_confirmed(), face->nearest.score}; }

std::vector<Stranger> strangers_to_ask_about(const Overview& overview) {
  std::vector<Stranger> strangers;
  std::unordered_map<int64_t, size_t> places;
  for (const Who who : overview.shelf(Shelf::strangers)) {
    if (strangers.size() == kMostStrangersAsked) break;
    places[who.id] = strangers.size();
    strangers.push_back({who.id});
  }
  for (size_t place = 0; place < overview.faces.size(); ++place) {
    for (const KeptFace& face : overview.faces[place]->faces) {
      const auto found = places.find(face.group);
      if (found == places.end() || !face.is_comparable() || overview.who_is(face) != Who{true, face.group}) continue;
      Stranger& stranger = strangers[found->second];
      for (const Span& span : overview.spans_of({place, &face}))
        stranger.faces.in_view.push_back({static_cast<int64_t>(place), span});
      if (face.nearest.score > stranger.nearest.score) stranger.nearest = face.nearest;
    }
  }
  return strangers;
}

/// One face for each group that bears a name, though none of its faces is surely that person.
void add_narrow_names(const Overview& overview, std::vector<Doubt>& doubts) {
  std::map<std::pair<int64_t, int64_t>, PlacedFace> surest;
  for (size_t place = 0; place < overview.faces.size(); ++place) {
    for (const KeptFace& face : overview.faces[place]->faces) {
      if (face.person == Index::kNoId || face.person != face.nearest.id) continue;
      const PlacedFace placed{place, &face};
      PlacedFace& best =
          surest.try_emplace({face.person, face.group != 0 ? face.group : -face.id}, placed).first->second;
      if (sureness(placed) > sureness(best)) best = placed;
    }
  }
  for (const auto& [key, face] : surest) {
    const float score = face->nearest.score;
    if (face->is_confirmed() || margin_of(score, overview.threshold) >= kNarrowMargin ||
        overview.notes.person_of(face->group) == face->person)
      continue;
    doubts.push_back({{0, face->id, {false, face->person}},
                      overview.files->entries[face.place].scan,
                      score,
                      1 - chance_of_same(score, overview.threshold)});
  }
}

bool is_open(const Doubt& doubt, const Overview& overview) {
  const auto& [number, face, other] = doubt.id;
  if (!overview.has(other) || overview.is_hidden(other)) return false;
  if (face != 0) {
    const std::optional<PlacedFace> found = overview.find_face(doubt.file, face);
    return found && overview.who_is(*found->face) == other && !found->face->is_confirmed();
  }
  return overview.has({true, number}) && !overview.is_hidden({true, number}) &&
         !(other.is_stranger ? overview.notes.are_apart(number, other.id)
                             : overview.notes.is_not_person(number, other.id));
}

/// A person is not shown by a face that may be a lookalike's.
std::vector<PlacedFace> typical_faces(const Overview& overview, Who who) {
  std::vector<PlacedFace> faces = overview.faces_of(who);
  if (who.is_stranger) return faces;
  const auto surer_half = faces.begin() + (std::ssize(faces) + 1) / 2;
  std::ranges::nth_element(faces, surer_half, std::greater(), sureness);
  faces.erase(surer_half, faces.end());
  return faces;
}

void add_best_faces(const Overview& overview, std::span<Doubt> doubts) {
  std::map<Who, std::vector<FaceKey>> known;
  const auto best_faces = [&](Who who) {
    const auto [entry, is_new] = known.try_emplace(who);
    if (!is_new || !overview.has(who)) return entry->second;
    for (const PlacedFace& face : best_of(typical_faces(overview, who), kFacesShown + 1))  // One may be in question.
      entry->second.push_back({overview.files->entries[face.place].scan, face->id});
    return entry->second;
  };
  for (Doubt& doubt : doubts) {
    if (doubt.id.stranger != 0) doubt.stranger_faces = best_faces({true, doubt.id.stranger});
    doubt.other_faces = best_faces(doubt.id.other);
  }
}

/// Those that are still theirs.
std::vector<SeenFace> faces_to_show(const Overview& overview, std::span<const FaceKey> best, Who who, int64_t but) {
  std::vector<SeenFace> shown;
  for (const auto& [file, id] : best) {
    const std::optional<PlacedFace> face = overview.find_face(file, id);
    if (face && id != but && shown.size() < kFacesShown && overview.who_is(*face->face) == who)
      shown.push_back(seen_face(overview, *face));
  }
  return shown;
}

}  // namespace

std::vector<Doubt> doubts_in(const Overview& overview, Catalogue& catalogue) {
  std::vector<Doubt> doubts;
  std::unordered_map<std::string_view, int64_t> ids;
  for (const PersonCard& card : overview.people->cards) ids[card.name] = card.id;
  for (const Suggestion& suggestion : suggestions_among(catalogue, strangers_to_ask_about(overview))) {
    if (suggestion.name && !ids.contains(*suggestion.name)) continue;  // The gallery has changed since.
    const Who other = suggestion.name ? Who{false, ids.at(*suggestion.name)} : Who{true, suggestion.other_unknown};
    // The tenth face of a stranger adds less than the second.
    const float gain = std::log2(1 + static_cast<float>(overview.tally({true, suggestion.unknown}).faces));
    doubts.push_back({{suggestion.unknown, 0, other},
                      0,
                      suggestion.score,
                      gain * chance_of_same(suggestion.score, overview.threshold)});
  }
  add_narrow_names(overview, doubts);
  add_best_faces(overview, doubts);
  std::ranges::sort(
      doubts, {}, [](const Doubt& it) { return std::tuple(-it.usefulness, it.id.stranger, it.id.face, it.id.other); });
  return doubts;
}

std::vector<const Doubt*> still_open(std::span<const Doubt> doubts, const Overview& overview) {
  std::vector<const Doubt*> open;
  for (const Doubt& doubt : doubts) {
    if (is_open(doubt, overview)) open.push_back(&doubt);
  }
  return open;
}

Question question_for(const Doubt& doubt, const Overview& overview) {
  const auto& [number, face, other] = doubt.id;
  Question question{.id = doubt.id,
                    .other = overview.profile(other),
                    .other_faces = faces_to_show(overview, doubt.other_faces, other, face),
                    .score = doubt.score};
  if (const std::optional<PlacedFace> found = overview.find_face(doubt.file, face)) {
    question.faces = {seen_face(overview, *found)};
  } else {
    question.stranger = overview.profile({true, number});
    question.faces = faces_to_show(overview, doubt.stranger_faces, {true, number}, 0);
  }
  return question;
}

}  // namespace l1face
