// An Editor's changes that start from a place in a picture, and not from a face that is shown.
#include <fmt/format.h>

#include "engine/archive/changes/editor.h"

namespace l1face {

Deed Editor::add_face(int64_t file, const DrawnFace& face, std::optional<std::string_view> name) {
  const FileFaces& shown = faces().faces_in(file);
  ScanIndex& index = catalogue_->index();
  for (const int64_t number : TrackFinder(index.frames(file)).at(face.decision.boxes)) {
    const auto there = std::ranges::find(shown.faces, number, &KeptFace::number);
    if (there != shown.faces.end() && faces().who_is({0, &*there}))
      throw Error(Errc::invalid_argument, "there is a face there already");
  }
  TrackFinder drawn([&](const FrameSink& sink) { unpack_frames(face.decision.boxes, sink); });
  for (const PlacedDecision& decision : index.decisions().in(face.picture)) {
    if (decision.kind == Decision::Kind::is_erased && !drawn.at(decision.boxes).empty())
      throw Error(Errc::invalid_argument, "that face has been erased; `l1face index lift` brings it back");
  }
  if (!name) {
    deed_.change.subject = {true, faces().add(face)};
    return commit("Added a face");
  }
  give({}, {&face, 1}, *name, false);
  return commit("Added a face of " + subject_name_);
}

Deed Editor::split(int64_t face, const DrawnFace& part) {
  const std::optional<Who> who = faces().who_is(faces().pick({&face, 1}).front());
  faces().add(part);
  return commit(fmt::format("Split {}'s track in two", label(who.value())));
}

// Tags seldom cover all of someone's faces, so the rest of a stranger's group may follow them.
Deed Editor::accept_tags(const std::map<std::string, AcceptedTags>& by_name) {
  size_t count = 0;
  for (const auto& [name, tags] : by_name) {
    give(tags.faces.empty() ? PickedFaces() : faces().pick(tags.faces), tags.missed, name, false);
    count += tags.faces.size() + tags.missed.size();
  }
  const std::string whom = by_name.size() == 1 ? subject_name_ : fmt::format("{} people", by_name.size());
  if (by_name.size() > 1) {
    subject_name_.clear();
    deed_.change.subject.reset();
  }
  return commit(fmt::format("Accepted {} {} of {}", count, count == 1 ? "tag" : "tags", whom));
}

Deed Editor::say_of_places(int64_t picture, const std::vector<PlacedDecision>& decisions, std::string description) {
  for (const PlacedDecision& decision : decisions) faces().edit.placed.emplace_back(picture, decision);
  return commit(std::move(description));
}

}  // namespace l1face
