#include "engine/archive/questions/review.h"

#include "engine/archive/questions/browse.h"
#include "engine/archive/questions/suggestions.h"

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

/// One face for each group that bears a name, though none of its faces is surely that person.
void add_narrow_names(const Overview& overview, std::vector<OpenQuestion>& questions) {
  std::map<std::pair<int64_t, int64_t>, PlacedFace> surest;
  for (size_t place = 0; place < overview.faces.size(); ++place) {
    for (const KeptFace& face : overview.faces[place]->faces) {
      if (face.person == Index::kNoId || face.person != face.nearest.id) continue;
      const PlacedFace placed{place, &face};
      PlacedFace& best =
          surest
              .try_emplace({face.person, face.group != 0 ? overview.names.groups.whole(face.group) : -face.id}, placed)
              .first->second;
      if (sureness(placed) > sureness(best)) best = placed;
    }
  }
  for (const auto& [key, face] : surest) {
    const float score = face->nearest.score;
    if (face->is_confirmed() || margin_of(score, overview.threshold) >= kNarrowMargin ||
        overview.names.groups.person_of(face->group) == face->person)
      continue;
    questions.push_back({{0, face->id, {false, face->person}},
                         overview.files->entries[face.place].scan.id,
                         score,
                         1 - chance_of_same(score, overview.threshold)});
  }
}

bool is_open(const OpenQuestion& asked, const Overview& overview) {
  const auto& [number, face, other] = asked.id;
  if (!overview.has(other) || overview.is_hidden(other)) return false;
  if (face != 0) {
    const std::optional<PlacedFace> found = overview.find_face(asked.file, face);
    return found && overview.who_is(*found->face) == other && !found->face->is_confirmed();
  }
  return overview.has({true, number}) && !overview.is_hidden({true, number}) &&
         !(other.is_stranger ? overview.names.groups.are_apart(number, other.id)
                             : overview.names.groups.is_not_person(number, other.id));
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

void add_best_faces(const Overview& overview, std::span<OpenQuestion> questions) {
  std::map<Who, std::vector<FaceKey>> known;
  const auto best_faces = [&](Who who) {
    const auto [entry, is_new] = known.try_emplace(who);
    if (!is_new || !overview.has(who)) return entry->second;
    for (const PlacedFace& face : best_of(typical_faces(overview, who), kFacesShown + 1))  // One may be in question.
      entry->second.push_back({overview.files->entries[face.place].scan.id, face->id});
    return entry->second;
  };
  for (OpenQuestion& asked : questions) {
    if (asked.id.stranger != 0) asked.stranger_faces = best_faces({true, asked.id.stranger});
    asked.other_faces = best_faces(asked.id.other);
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

std::vector<OpenQuestion> open_questions(const Overview& overview, Catalogue& catalogue) {
  std::vector<OpenQuestion> questions;
  for (const auto& [stranger, other, score] : near_misses(overview, catalogue)) {
    // The tenth face of a stranger adds less than the second.
    const float gain = std::log2(1 + static_cast<float>(overview.tally({true, stranger}).faces));
    questions.push_back({{stranger, 0, other}, 0, score, gain * chance_of_same(score, overview.threshold)});
  }
  add_narrow_names(overview, questions);
  add_best_faces(overview, questions);
  std::ranges::sort(questions, {}, [](const OpenQuestion& it) {
    return std::tuple(-it.usefulness, it.id.stranger, it.id.face, it.id.other);
  });
  return questions;
}

std::vector<const OpenQuestion*> still_open(std::span<const OpenQuestion> questions, const Overview& overview) {
  std::vector<const OpenQuestion*> open;
  for (const OpenQuestion& asked : questions) {
    if (is_open(asked, overview)) open.push_back(&asked);
  }
  return open;
}

Question question_for(const OpenQuestion& asked, const Overview& overview) {
  const auto& [number, face, other] = asked.id;
  Question question{.id = asked.id,
                    .other = overview.profile(other),
                    .other_faces = faces_to_show(overview, asked.other_faces, other, face),
                    .score = asked.score};
  if (const std::optional<PlacedFace> found = overview.find_face(asked.file, face)) {
    question.faces = {seen_face(overview, *found)};
  } else {
    question.stranger = overview.profile({true, number});
    question.faces = faces_to_show(overview, asked.stranger_faces, {true, number}, 0);
  }
  return question;
}

}  // namespace l1face
