#include "engine/collection/face_moves.h"

namespace l1face {

void FaceMoves::say(const PlacedFace& face, int64_t person, bool confirms, IndexEdit& edit) const {
  const std::vector<int64_t> marks = catalogue_.roster().marks_of(person);
  std::vector<Correction>& said = edit.corrections[face->id] = catalogue_.index().annotations().corrections(face->id);
  std::erase_if(said, [&](const Correction& it) {
    return it.confirms || catalogue_.roster().owners_of({&it.mark, 1}).contains(person);
  });
  for (const int64_t mark : marks) said.push_back({mark, confirms});
}

void FaceMoves::take_names(IndexEdit& edit) const {
  for (const PlacedFace& face : faces_) {
    if (const auto who = overview_.who_is(*face.face); who && !who->is_stranger) say(face, who->id, false, edit);
  }
}

bool FaceMoves::has_to_leave(const PlacedFace& face, std::map<std::pair<int64_t, Who>, bool>& known) const {
  const std::optional<Who> who = overview_.who_is(*face.face);
  if (!who || face->group == 0) return false;
  if (who->is_stranger || overview_.notes.person_of(face->group) == who->id) return true;
  const auto [entry, is_new] = known.try_emplace({face->group, *who});
  if (is_new) {
    const auto is_member = [&](const PlacedFace& other) { return other->group == face->group; };
    const auto staying =
        std::ranges::count_if(overview_.faces_of(*who), is_member) - std::ranges::count_if(faces_, is_member);
    const Who stranger{true, face->group};
    entry->second = std::cmp_greater(staying, overview_.has(stranger) ? overview_.tally(stranger).faces : 0);
  }
  return entry->second;
}

void FaceMoves::hand_over(std::span<const PlacedFace> leaving, IndexEdit& edit) const {
  std::set<int64_t> ids;
  std::map<int64_t, const KeptFace*> heirs;
  for (const PlacedFace& face : leaving) {
    ids.insert(face->id);
    if (face->group != 0) heirs[face->group] = nullptr;
  }
  for (size_t place = 0; place < overview_.faces.size() && !heirs.empty(); ++place) {
    for (const KeptFace& face : overview_.faces[place]->faces) {
      const auto heir = heirs.find(face.group);
      if (heir == heirs.end() || !face.is_comparable() || ids.contains(face.id)) continue;
      const auto fitness = [](const KeptFace& it) {
        return std::pair(it.ruling == MatchedTrack::Ruling::none, it.worth);
      };
      if (heir->second == nullptr || fitness(face) > fitness(*heir->second)) heir->second = &face;
    }
  }
  for (const auto& [group, heir] : heirs) {
    if (heir != nullptr) edit.groups.push_back({heir->id, group, true});
  }
}

IndexEdit FaceMoves::reject() const {
  IndexEdit edit;
  take_names(edit);
  std::vector<PlacedFace> leaving;
  std::map<std::pair<int64_t, Who>, bool> known;
  std::ranges::copy_if(faces_, std::back_inserter(leaving),
                       [&](const PlacedFace& face) { return has_to_leave(face, known); });
  hand_over(leaving, edit);

  ScanIndex& index = catalogue_.index();
  Grouping grouping(catalogue_.models().pack(), catalogue_.models().dim(), index.last_group());
  std::map<int64_t, int64_t> former_group;
  for (const PlacedFace& face : leaving) {
    const std::span<const Span> spans = overview_.spans_of(face);
    grouping.add({.file = static_cast<int64_t>(face.place),
                  .spans = {spans.begin(), spans.end()},
                  .tracks = {face->id},
                  .vector = face->is_comparable() ? index.vector_of(face->id) : std::vector<float>(),
                  .clarity = face->clarity});
    former_group[face->id] = face->group;
  }
  for (const GroupedTrack& track : grouping.finish()) {
    edit.groups.push_back(track);
    edit.notes[{track.group, GroupNote::Kind::is_not_group, former_group.at(track.track)}] = true;
  }
  return edit;
}

IndexEdit FaceMoves::dismiss() const {
  IndexEdit edit;
  hand_over(faces_, edit);
  for (const PlacedFace& face : faces_) {
    edit.corrections[face->id] = {{kNoFaceMark, true}};
    edit.groups.push_back({face->id, face->group, false});
  }
  return edit;
}

// A face that is given away must not draw later ones of its kind into its old group.
IndexEdit FaceMoves::give_to_person(int64_t person) const {
  IndexEdit edit;
  std::vector<PlacedFace> leaving;
  for (const PlacedFace& face : faces_) {
    say(face, person, true, edit);
    if (overview_.who_is(*face.face) == Who{false, person}) continue;
    leaving.push_back(face);
    edit.groups.push_back({face->id, face->group, false});
  }
  hand_over(leaving, edit);
  return edit;
}

IndexEdit FaceMoves::give_to_stranger(int64_t group) const {
  IndexEdit edit;
  take_names(edit);
  std::vector<PlacedFace> leaving;
  std::ranges::copy_if(faces_, std::back_inserter(leaving),
                       [&](const PlacedFace& face) { return face->group != group; });
  hand_over(leaving, edit);
  for (const PlacedFace& face : leaving) edit.groups.push_back({face->id, group, false});
  return edit;
}

}  // namespace l1face
