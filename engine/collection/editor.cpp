#include "engine/collection/editor.h"

#include <fmt/format.h>

#include "engine/archive/corrections.h"
#include "engine/archive/questions.h"
#include "engine/people/enroller.h"

namespace l1face {
namespace {

std::string counted_faces(size_t count) { return count == 1 ? "1 face" : fmt::format("{} faces", count); }

std::shared_ptr<const Overview> fresh_overview(Mirror& mirror) {
  mirror.look();
  if (!mirror.is_shown()) mirror.publish();
  return mirror.overview();
}

}  // namespace

Editor::Editor(const CollectionSetup& setup, Mirror& mirror)
    : setup_(setup), mirror_(mirror), overview_(fresh_overview(mirror)), journal_(setup.gallery, mirror) {}

Change Editor::finish(std::string description) {
  journal_.show(read_first_);
  if (change_.subject && !mirror_.overview()->has(*change_.subject)) change_.subject.reset();
  change_.description = std::move(description);
  return change_;
}

std::vector<PlacedFace> Editor::find(std::span<const int64_t> faces) {
  if (faces.empty()) throw Error(Errc::invalid_argument, "no face is given");
  ScanIndex& index = mirror_.catalogue().index();
  const sqlite::Transaction snapshot = index.snapshot();
  std::vector<PlacedFace> found;
  for (const int64_t id : std::set(faces.begin(), faces.end())) {
    const std::optional<PlacedFace> face = overview_->find_face(index.scan_of(id).value_or(0), id);
    if (!face) throw Error(Errc::not_found, fmt::format("there is no face {}", id));
    found.push_back(*face);
  }
  return found;
}

FaceMoves Editor::moves(std::span<const PlacedFace> faces) {
  mirror_.look();
  return {*overview_, mirror_.catalogue(), faces};
}

void Editor::enroll_best(std::span<const PlacedFace> faces, const std::string& name) {
  Candidate candidate;
  for (const PlacedFace& face : best_of({faces.begin(), faces.end()}, kTracksToOffer))
    add_sample(mirror_.catalogue(), overview_->files->entries[face.place].scan, face->number, candidate);
  if (candidate.samples.empty()) throw Error(Errc::not_found, "those faces are no longer in the index");
  enroll(name, [&](const EnrollOptions& options) {
    Enroller(setup_.stills, setup_.gallery, options).enroll(name, {candidate});
  });
}

void Editor::remove_templates_from(std::span<const PlacedFace> faces, std::optional<Who> but) {
  std::map<Who, std::set<int64_t>> marks;
  for (const PlacedFace& face : faces) {
    const std::optional<Who> who = overview_->who_is(*face.face);
    if (who && !who->is_stranger && who != but)
      marks[*who].insert(Roster::mark_of(mirror_.catalogue().index().vector_of(face->id)));
  }
  for (const auto& entry : marks) {
    const auto is_meant = [&](const Template& face) { return entry.second.contains(Roster::mark_of(face.vector)); };
    if (!journal_.remove_templates(label(entry.first), is_meant))
      change_.warnings.push_back(label(entry.first) + " was enrolled from these faces alone, and is gone with them");
  }
}

std::string Editor::name(Who who, std::string_view name) {
  const std::string stored_name = canonical_name(name);
  if (who.is_stranger) return name_stranger(who, stored_name);
  journal_.rename(label(who), stored_name);
  change_.subject = who;
  return fmt::format("Renamed {} to {}", label(who), stored_name);
}

std::string Editor::name_stranger(Who stranger, const std::string& name) {
  std::vector<PlacedFace> faces = overview_->faces_of(stranger);
  try {
    enroll_best(faces, name);
  } catch (const Error& error) {
    if (error.code() != Errc::no_usable_face) throw;
    if (id_of(name) == Index::kNoId) {
      throw Error(error.code(), fmt::format("every view of {} is too small, blurred, dark or covered to enrol; name a "
                                            "clearer face or add a photo of {} first",
                                            label(stranger), name));
    }
  }
  const int64_t person = id_of(name);
  const size_t count = faces.size();
  // The group's name does not reach the faces that were corrected.
  std::erase_if(faces, [](const PlacedFace& face) { return face->ruling == MatchedTrack::Ruling::none; });
  IndexEdit edit = moves(faces).give_to_person(person);
  edit.groups.clear();
  for (const GroupNote& earlier : mirror_.catalogue().index().annotations().notes()) {
    if (earlier.group == stranger.id && earlier.kind == GroupNote::Kind::is_person) edit.notes[earlier] = false;
  }
  // Where the group has a name already, the stranger is only what was corrected in it.
  if (faces.size() == count && overview_->notes.person_of(stranger.id) != Index::kNoId) {
    edit.notes.clear();
  } else {
    for (const GroupNote& note : notes_on(stranger.id, GroupNote::Kind::is_person, *setup_.gallery.roster(), person))
      edit.notes[note] = true;
  }
  journal_.edit_index(edit);
  change_.subject = {false, person};
  read_first_ = overview_->tally(stranger).places;
  return fmt::format("Named {} {}", counted_faces(count), name);
}

std::string Editor::merge(Who who, Who into) {
  const std::string leaving = label(who);
  const std::string staying = label(into);
  if (who == into) throw Error(Errc::invalid_argument, "merging takes two different subjects");
  if (who.is_stranger != into.is_stranger)
    return who.is_stranger ? name_stranger(who, staying) : name_stranger(into, leaving);
  if (who.is_stranger) {
    journal_.edit_index(merging(mirror_.catalogue().index(), who.id, into.id));
  } else {
    journal_.edit_templates({leaving, staying},
                            [&] { setup_.gallery.edit([&](GalleryDatabase& file) { file.merge(leaving, staying); }); });
  }
  change_.subject = into;
  return fmt::format("Merged {} into {}", leaving, staying);
}

std::string Editor::set_hidden(Who who, bool hidden) {
  const Profile profile = overview_->profile(who);
  if (who.is_stranger) {
    journal_.edit_index({.notes = {{{who.id, GroupNote::Kind::is_hidden}, hidden}}});
  } else if (profile.is_hidden != hidden) {
    journal_.set_hidden(profile.label(), hidden);
  }
  change_.subject = who;
  return hidden ? "Hid " + profile.label() : profile.label() + " is shown again";
}

std::string Editor::reject(std::span<const int64_t> ids) {
  const std::vector<PlacedFace> faces = find(ids);
  const std::optional<Who> from = overview_->who_is(*faces.front().face);
  const bool are_of_one =
      std::ranges::all_of(faces, [&](const PlacedFace& it) { return overview_->who_is(*it.face) == from; });
  remove_templates_from(faces);
  journal_.edit_index(moves(faces).reject());
  change_.subject = from;
  return fmt::format("Took {} from {}", counted_faces(faces.size()),
                     from && are_of_one ? label(*from) : "their people");
}

std::string Editor::dismiss(std::span<const int64_t> ids) {
  const std::vector<PlacedFace> faces = find(ids);
  remove_templates_from(faces);
  journal_.edit_index(moves(faces).dismiss());
  return fmt::format("Marked {} as {}", faces.size(), faces.size() == 1 ? "not a face" : "not faces");
}

std::string Editor::move(std::span<const int64_t> ids, Who to) {
  const std::string receiver = label(to);
  const std::vector<PlacedFace> faces = find(ids);
  if (!to.is_stranger) return give(faces, receiver);
  remove_templates_from(faces);
  journal_.edit_index(moves(faces).give_to_stranger(to.id));
  change_.subject = to;
  return fmt::format("Moved {} to {}", counted_faces(faces.size()), receiver);
}

std::string Editor::move(std::span<const int64_t> ids, std::string_view name) {
  return give(find(ids), canonical_name(name));
}

std::string Editor::give(std::span<const PlacedFace> faces, const std::string& name) {
  const Who known{false, id_of(name)};
  const bool are_theirs =
      std::ranges::all_of(faces, [&](const PlacedFace& it) { return overview_->who_is(*it.face) == known; });
  remove_templates_from(faces, known);
  if (known.id == Index::kNoId) enroll_best(faces, name);
  journal_.edit_index(moves(faces).give_to_person(id_of(name)));
  change_.subject = {false, id_of(name)};
  return fmt::format("{} {} {} {}", are_theirs ? "Confirmed" : "Moved", counted_faces(faces.size()),
                     are_theirs ? "as" : "to", name);
}

std::string Editor::answer(const QuestionId& question, bool same) {
  const auto& [number, face, other] = question;
  const std::string other_label = label(other);
  if (face != 0) {
    if (same) return move({&face, 1}, other);
    if (overview_->who_is(*find({&face, 1}).front().face) != other)
      throw Error(Errc::not_found, "that face is no longer " + other_label);
    return reject({&face, 1});
  }
  const Who stranger{true, number};
  if (same) return merge(stranger, other);
  const std::string description = fmt::format("Noted that {} is not {}", label(stranger), other_label);
  IndexEdit edit;
  if (other.is_stranger) {
    edit.notes[{number, GroupNote::Kind::is_not_group, other.id}] = true;
  } else {
    for (const GroupNote& note : notes_on(number, GroupNote::Kind::is_not_person, *setup_.gallery.roster(), other.id))
      edit.notes[note] = true;
  }
  journal_.edit_index(edit);
  return description;
}

std::string Editor::enroll(std::string_view name, const std::function<void(const EnrollOptions&)>& enroll) {
  const std::string stored_name = canonical_name(name);
  const size_t before = setup_.gallery.roster()->size();
  const auto warn = [&](const std::string& warning) { change_.warnings.push_back(warning); };
  journal_.edit_templates({stored_name}, [&] { enroll({.warn = warn}); });
  change_.subject = {false, id_of(stored_name)};
  const size_t added = setup_.gallery.roster()->size() - before;
  if (added == 0) return stored_name + " has that face already";
  return overview_->has(*change_.subject) ? fmt::format("Added {} to {}", counted_faces(added), stored_name)
                                          : "Enrolled " + stored_name;
}

std::string Editor::remove_template(int64_t id) {
  std::string owner;
  setup_.gallery.read([&](const GalleryDatabase& file) { owner = file.owner_of(id); });
  if (owner.empty()) throw Error(Errc::not_found, fmt::format("there is no template {}", id));
  change_.subject = {false, id_of(owner)};
  const bool stays = journal_.remove_templates(owner, [&](const Template& face) { return face.id == id; });
  return stays ? "Removed a template of " + owner : fmt::format("Removed {} with their last template", owner);
}

std::string Editor::forget(Who who) {
  const std::string name = label(who);
  if (mirror_.has_index()) {
    TrackSet erased;
    if (who.is_stranger) {
      mirror_.catch_up(Mirror::Clock::duration::max());
      mirror_.publish();
      const std::shared_ptr<const Overview> whole = mirror_.overview();
      for (const PlacedFace& face : whole->faces_of(who))
        erased[whole->files->entries[face.place].scan].insert(face->number);
      erased = forget_tracks(mirror_.catalogue().index(), erased);
    } else {
      erased = forget_person(mirror_.catalogue(), who.id, {});
    }
    mirror_.note_edit(true);
    for (const auto& [scan, numbers] : erased) journal_.touch(scan);
  }
  if (!who.is_stranger) setup_.gallery.edit([&](GalleryDatabase& file) { file.forget(name); });
  return "Forgot " + name;
}

}  // namespace l1face
