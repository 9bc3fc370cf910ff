#include "engine/archive/questions/review.h"

#include "engine/archive/questions/browse.h"
#include "engine/archive/questions/suggestions.h"

namespace l1face {
namespace {

/// The odds that a match is right grow e-fold with this much likeness. Measured on family albums.
constexpr float kOddsStep = 0.04F;
/// A name that was given by less than this is asked about. Wider finds more wrong names, among more right ones.
constexpr float kNarrowMargin = 0.05F;
constexpr size_t kFacesShown = 4;
/// What merging two strangers is worth beside naming one, since they still lack a name.
constexpr float kWorthOfMerging = 0.5F;

/// A rough guess, good for putting questions in order.
float chance_of_same(float margin) { return 1 / (1 + std::exp(-(margin + kWorthOffering / 2) / kOddsStep)); }

std::pair<bool, float> sureness(const PlacedFace& face) { return {face->is_confirmed(), face->nearest.score}; }

/// The surest face of each group that has only just got its name.
void add_narrow_names(const Overview& overview, std::vector<OpenQuestion>& questions) {
  const auto margin_of = [&](const PlacedFace& face) {
    const Verdict verdict = overview.names.verdict_on(face->group);
    if (face->person == Index::kNoId) return verdict.margin;
    return verdict.person == face->person ? std::max(face->margin, verdict.margin) : face->margin;
  };
  const auto rank = [&](const PlacedFace& face) { return std::pair(margin_of(face), face->nearest.score); };
  std::map<std::pair<Who, int64_t>, PlacedFace> surest;
  for (size_t place = 0; place < overview.faces.size(); ++place) {
    for (const KeptFace& face : overview.faces[place]->faces) {
      const std::optional<Who> who = overview.who_is(face);
      if (!who || who->is_stranger) continue;
      const PlacedFace placed{place, &face};
      const int64_t group = face.group != 0 ? overview.names.groups.whole(face.group) : -face.id;
      PlacedFace& best = surest.try_emplace({*who, group}, placed).first->second;
      if (rank(placed) > rank(best)) best = placed;
    }
  }
  for (const auto& [key, face] : surest) {
    if (margin_of(face) >= kNarrowMargin) continue;
    questions.push_back({{0, face->id, key.first},
                         overview.files->entries[face.place].scan.id,
                         face->nearest.score,
                         1 - chance_of_same(margin_of(face))});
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
                             : overview.names.groups.rules_out(number, other.id));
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
  for (const auto& [stranger, other, score, margin] : near_misses(overview, catalogue)) {
    const size_t faces = overview.tally({true, stranger}).faces;
    if (other.is_stranger && faces == 1 && overview.tally(other).faces == 1) continue;
    const float gain = static_cast<float>(faces) * (other.is_stranger ? kWorthOfMerging : 1);
    questions.push_back({{stranger, 0, other}, 0, score, gain * chance_of_same(margin)});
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

std::vector<const OpenQuestion*> doubts_among(std::vector<const OpenQuestion*> questions, std::optional<Who> person) {
  std::erase_if(questions, [&](const OpenQuestion* it) {
    return it->id.face != 0 || it->id.other.is_stranger || it->id.other != person.value_or(it->id.other);
  });
  std::unordered_map<int64_t, float> usefulness;
  for (const OpenQuestion* asked : questions) usefulness[asked->id.other.id] += asked->usefulness;
  std::ranges::sort(questions, {},
                    [&](const OpenQuestion* it) { return std::tuple(-usefulness[it->id.other.id], it->id.other, it); });
  return questions;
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
