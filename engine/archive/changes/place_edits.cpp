// An Editor's changes that start from a place in a picture, and not from a face that is shown.
#include <fmt/format.h>

#include "engine/archive/changes/editor.h"

namespace l1face {

Deed Editor::add_face(int64_t file, DrawnFace face, std::optional<std::string_view> name) {
  const FileFaces& shown = faces().faces_in(file);
  ScanIndex& index = catalogue_->index();
  if (is_erased_in(face.decision, index.decisions().in(face.picture)))
    throw Error(Errc::invalid_argument, "that face has been erased, and stays so until that erasure is lifted");
  const std::vector<StoredFrame> frames = frames_from(index.frames(file));
  const auto is_shown = [&](double time, const Box& box) {
    const StoredBox* there = box_on(frames, time, box);
    const KeptFace* found = there != nullptr ? shown.at(there->track, time) : nullptr;
    return found != nullptr && faces().who_is({0, found});
  };
  if (is_shown(face.sample.time, face.sample.box)) throw Error(Errc::invalid_argument, "there is a face there already");
  // It may have been followed onto a track, of which nothing is being said.
  for (StoredFrame& place : frames_in(std::exchange(face.decision.boxes, {}))) {
    std::erase_if(place.boxes, [&](const StoredBox& it) { return is_shown(place.time, it.box); });
    pack_frame(place, face.decision.boxes);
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
