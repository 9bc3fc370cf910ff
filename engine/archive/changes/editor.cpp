#include "engine/archive/changes/editor.h"

#include <fmt/format.h>

#include "engine/enrolment/enroller.h"

namespace l1face {
namespace {

std::string counted_faces(size_t count) { return count == 1 ? "1 face" : fmt::format("{} faces", count); }

size_t tracks_in(const PickedFaces& faces) {
  std::set<int64_t> ids;
  for (const PickedFace& face : faces) ids.insert(face->id);
  return ids.size();
}

PickedFaces those_of(PickedFaces faces, const std::function<bool(const PickedFace&)>& is_wanted) {
  std::erase_if(faces, std::not_fn(is_wanted));
  return faces;
}

void require_strangers(const std::set<Who>& subjects) {
  if (subjects.empty() || !std::ranges::all_of(subjects, &Who::is_stranger))
    throw Error(Errc::invalid_argument, "that takes one stranger or more, and nobody who is enrolled");
}

/// Only the templates that a change has removed need their faces.
void drop_kept_faces(Deed& deed) {
  for (auto& [person, later] : deed.after) {
    for (auto& [id, face] : later.templates) {
      face = {};
      for (auto& [owner, earlier] : deed.before) {
        if (earlier.templates.contains(id)) earlier.templates[id] = {};
      }
    }
  }
}

}  // namespace

Editor::Editor(const ArchiveSetup& setup, Catalogue* catalogue) : setup_(setup), catalogue_(catalogue) {
  if (catalogue == nullptr) return;
  faces_.emplace(*catalogue);
  deed_.last_erasure = catalogue->index().last_erasure();
}

FaceEdits& Editor::faces() {
  if (!faces_) throw Error(Errc::not_found, "there is no index");
  return *faces_;
}

std::string Editor::label(Who who) const {
  if (who.is_stranger) return label_of({}, who.id);
  std::string name(setup_.gallery.roster()->name(who.id));
  if (name.empty()) throw no_such_subject(who);
  return name;
}

std::string Editor::label(const std::set<Who>& subjects) const {
  if (subjects.empty()) throw Error(Errc::invalid_argument, "nobody is given");
  if (subjects.size() == 1) return label(*subjects.begin());
  return fmt::format("{} {}", subjects.size(),
                     std::ranges::all_of(subjects, &Who::is_stranger) ? "strangers" : "people");
}

Dossiers Editor::dossiers(const GalleryDatabase& file) {
  if (const std::optional<Person> named = subject_name_.empty() ? std::nullopt : file.find(subject_name_)) {
    people_.insert(named->id);
    deed_.change.subject = {false, named->id};
  }
  for (const std::string& name : new_names_) {
    if (const std::optional<Person> added = file.find(name)) people_.insert(added->id);
  }
  return file.dossiers(people_);
}

bool Editor::write_gallery(const std::filesystem::path& file, const StoreStep& edit) {
  if (steps_.empty()) return false;
  setup_.gallery.create();
  setup_.gallery.edit([&](GalleryDatabase& gallery) {
    const auto change = [&] {
      deed_.before = dossiers(gallery);
      for (const GalleryStep& step : steps_) step(gallery);
      deed_.after = dossiers(gallery);
      if (!file.empty()) edit(gallery.database());
    };
    gallery.write(change, file);
  });
  return !file.empty();
}

// Whatever the index is asked, it is asked before this: no other connection may read it within the transaction.
void Editor::write_with_index() {
  const auto edit = [&](sqlite::Database& database) {
    Decisions decisions(database);
    deed_.applied = decisions.apply(faces_->edit);
    if (check_) check_(decisions);
  };
  ScanIndex& index = catalogue_->index();
  index.database().require_writable();
  if (!write_gallery(index.is_temporary() ? "" : setup_.index, edit)) index.write([&] { edit(index.database()); });
}

void Editor::write_with_visits(VisitLog& log) {
  const auto edit = [&](sqlite::Database& database) {
    change_rulings(database, deed_.visits.before, deed_.visits.after);
  };
  log.amend([&](HistoryFile& history) {
    history.database().require_writable();
    if (!write_gallery(log.file(), edit)) history.write([&] { edit(history.database()); });
  });
}

Deed Editor::commit(std::string description) {
  if (const std::shared_ptr<VisitLog> log = deed_.visits.log.lock()) {
    write_with_visits(*log);
  } else if (faces_ && !faces_->edit.empty()) {
    write_with_index();
  } else {
    write_gallery("", {});
  }
  if (std::optional<Who>& subject = deed_.change.subject; subject && subject->id < 0)
    subject->id = deed_.applied.last_group - subject->id;
  deed_.change.description = std::move(description);
  drop_kept_faces(deed_);
  return std::move(deed_);
}

int64_t Editor::meet(const std::string& name) {
  subject_name_ = name;
  if (const std::optional<Person> known = setup_.gallery.find(name)) {
    setup_.gallery.refresh();
    deed_.change.subject = {false, known->id};
    subject_name_ = known->name;
    people_.insert(known->id);
    return setup_.gallery.roster()->lasting_id(known->id);
  }
  const int64_t lasting_id = new_lasting_id();
  deed_.change.subject.reset();
  new_names_.insert(name);
  steps_.emplace_back([name, lasting_id](GalleryDatabase& file) { file.add_person(name, lasting_id); });
  return lasting_id;
}

std::vector<Template> Editor::admit(Candidate candidate, const std::string& name, EnrollOptions options,
                                    bool must_enroll) {
  if (!options.warn) options.warn = [&](const std::string& warning) { deed_.change.warnings.push_back(warning); };
  try {
    deed_.enrolment = {name};
    return Enroller(setup_.stills, setup_.gallery, options).admit(std::move(candidate), corrected_, deed_.enrolment);
  } catch (const Error& error) {
    if (error.code() != Errc::no_usable_face || must_enroll) throw;
    if (setup_.gallery.find(name).value_or(Person{}).templates == 0) {
      options.warn(
          fmt::format("these faces are too small, blurred, dark or covered to recognise {} by; name a clearer "
                      "one, or add a photo",
                      name));
    }
    return {};
  }
}

void Editor::enroll_best(const PickedFaces& picked, const std::string& name, EnrollOptions options, bool must_enroll,
                         std::span<const DrawnFace> drawn) {
  Candidate candidate = faces().candidate_of(picked, setup_.stills.models());
  for (const DrawnFace& face : drawn) candidate.samples.push_back(face.sample);
  if (candidate.samples.empty()) throw Error(Errc::not_found, "those faces are no longer in the index");
  std::vector<Template> templates = admit(std::move(candidate), name, std::move(options), must_enroll);
  faces().note_enrolled(picked, templates);
  add_templates(name, std::move(templates));
}

void Editor::add_templates(const std::string& name, std::vector<Template> templates) {
  if (templates.empty()) return;
  steps_.emplace_back(
      [this, name, templates = std::move(templates), admitted = deed_.enrolment](GalleryDatabase& file) {
        deed_.enrolment = with_additions(admitted, file.add_all(GalleryDatabase::feed_of(name, templates)));
      });
}

void Editor::remove_templates_from(const PickedFaces& picked, std::optional<Who> but) {
  std::map<Who, std::set<int64_t>> sources;
  for (const PickedFace& face : picked) {
    const std::optional<Who> who = faces().who_is(face);
    if (who && !who->is_stranger && who != but && face.spans.front().to == kWholeFile.to)
      sources[*who].merge(faces().templates_from(face));
  }
  for (const auto& entry : sources)
    remove_templates_of(entry.first.id,
                        [&](const Template& it) { return entry.second.contains(source_number(it.source)); });
}

void Editor::remove_templates_of(int64_t person, const std::function<bool(const Template&)>& is_wrong) {
  const std::string name = label({false, person});
  std::vector<Template> templates;
  setup_.gallery.read([&](const GalleryDatabase& file) { templates = file.templates(name); });
  std::vector<int64_t> ids;
  for (const Template& face : templates) {
    if (is_wrong(face)) ids.push_back(face.id);
  }
  if (ids.empty()) return;
  people_.insert(person);
  corrected_.insert(person);
  if (ids.size() == templates.size())
    deed_.change.warnings.push_back(name + " was enrolled from these faces alone, and now has no template");
  steps_.emplace_back([ids](GalleryDatabase& file) { file.remove_templates(ids); });
}

Deed Editor::rename(int64_t person, std::string_view name) {
  const std::string from = label({false, person}), to = canonical_name(name);
  people_.insert(person);
  steps_.emplace_back([&](GalleryDatabase& file) { file.rename(from, to); });
  deed_.change.subject = {false, person};
  return commit(fmt::format("Renamed {} to {}", from, to));
}

size_t Editor::give_name(const std::set<Who>& strangers, std::string_view name, const EnrollOptions& options,
                         bool must_enroll) {
  require_strangers(strangers);
  const int64_t lasting_id = meet(canonical_name(name));
  IndexEdit& edit = faces().edit;
  const GroupNotes& groups = catalogue_->names().groups;
  std::set<int64_t> named_groups;
  PickedFaces all, all_unnamed;
  for (const Who who : strangers) {
    const PickedFaces members = faces().pick_group(who.id);
    if (members.empty()) throw no_such_subject(who);
    const PickedFaces unnamed =
        those_of(members, [&](const PickedFace& it) { return faces().who_is(it).value().is_stranger; });
    if (unnamed.empty() || groups.person_of(who.id) == Index::kNoId) named_groups.insert(groups.whole(who.id));
    all.insert(all.end(), members.begin(), members.end());
    all_unnamed.insert(all_unnamed.end(), unnamed.begin(), unnamed.end());
  }
  enroll_best(all_unnamed.empty() ? all : all_unnamed, subject_name_, options, must_enroll);

  // A group's name does not reach the faces of which something else has been said.
  for (const PickedFace& face : all_unnamed) {
    if (face->ruling != MatchedTrack::Ruling::none) faces().say(face, Decision::Kind::is_person, lasting_id);
  }
  for (const GroupNote& earlier : catalogue_->index().decisions().notes()) {
    if (named_groups.contains(earlier.group) && earlier.kind == GroupNote::Kind::is_person) edit.notes[earlier] = false;
  }
  for (const int64_t group : named_groups) edit.notes[{group, GroupNote::Kind::is_person, lasting_id}] = true;
  return tracks_in(all_unnamed);
}

Deed Editor::name_stranger(int64_t number, std::string_view name, const EnrollOptions& options, bool must_enroll) {
  const size_t named = give_name({Who{true, number}}, name, options, must_enroll);
  if (must_enroll && !catalogue_->index().is_writable()) faces().edit = {};  // The templates will do.
  return commit(fmt::format("Named {} {}", counted_faces(named), subject_name_));
}

Deed Editor::name_strangers(const std::set<Who>& strangers, std::string_view name) {
  const size_t named = give_name(strangers, name);
  return commit(fmt::format("Named {} {}", counted_faces(named), subject_name_));
}

int64_t Editor::number_for(int64_t group, const std::function<bool(Who)>& is_meant) {
  const PickedFaces members = faces().pick_group(group);
  const PickedFaces meant =
      those_of(members, [&](const PickedFace& it) { return is_meant(faces().who_is(it).value()); });
  return meant.empty() || meant.size() == members.size() ? catalogue_->names().groups.whole(group)
                                                         : faces().set_apart(meant);
}

int64_t Editor::number_to_merge(int64_t number) {
  faces();  // Throws if there is no index.
  const GroupNotes& groups = catalogue_->names().groups;
  if (catalogue_->index().scans_with(groups.parts(number), 1).empty()) throw no_such_subject({true, number});
  if (catalogue_->names().verdict_on(number).sure() == Index::kNoId) return groups.whole(number);
  return number_for(number, [](Who who) { return who.is_stranger; });
}

Deed Editor::merge(Who who, Who into) {
  const std::string leaving = label(who), staying = label(into);
  if (who == into) throw Error(Errc::invalid_argument, "merging takes two different subjects");
  if (who.is_stranger) return merge_strangers({who}, into);
  if (into.is_stranger) return name_stranger(into.id, leaving);
  deed_.change.subject = into;
  people_ = {who.id, into.id};
  steps_.emplace_back([&](GalleryDatabase& file) { file.merge(leaving, staying); });
  return commit(fmt::format("Merged {} into {}", leaving, staying));
}

Deed Editor::merge_strangers(std::set<Who> strangers, Who into) {
  strangers.erase(into);
  require_strangers(strangers);
  if (!into.is_stranger) return name_strangers(strangers, label(into));
  const int64_t whole = number_to_merge(into.id);
  for (const Who who : strangers) {
    if (const int64_t part = number_to_merge(who.id); part != whole)
      faces().edit.notes[{part, GroupNote::Kind::is_part_of, whole}] = true;
  }
  deed_.change.subject = {true, whole};
  return commit(fmt::format("Merged {} into {}", label(strangers), label(into)));
}

Deed Editor::set_hidden(const std::set<Who>& subjects, bool hidden) {
  const std::string whom = label(subjects);
  for (const Who who : subjects) {
    if (who.is_stranger) {
      faces().edit.notes[{who.id, GroupNote::Kind::is_hidden}] = hidden;
    } else {
      people_.insert(who.id);
      steps_.emplace_back([hidden, name = label(who)](GalleryDatabase& file) { file.set_hidden(name, hidden); });
    }
  }
  if (subjects.size() == 1) deed_.change.subject = *subjects.begin();
  return commit(hidden ? "Hid " + whom : fmt::format("{} {} shown again", whom, subjects.size() == 1 ? "is" : "are"));
}

// It is confirmed too, or the choice would last only as long as the match.
Deed Editor::set_cover(const PickedFaces& picked) {
  const PickedFace& face = picked.front();
  const std::optional<Who> who = deed_.change.subject = faces().who_is(face);
  if (!who || who->is_stranger) throw Error(Errc::invalid_argument, "only a face with a name can be a cover");
  const int64_t lasting_id = catalogue_->roster().lasting_id(who->id);
  faces().say(face, Decision::Kind::is_person, lasting_id);
  faces().say(face, Decision::Kind::is_cover, lasting_id);
  return commit("Chose the cover of " + label(*who));
}

// A face whose group is someone else's goes back to it.
Deed Editor::reject(const PickedFaces& picked) {
  const std::optional<Who> from = deed_.change.subject = faces().who_is(picked.front());
  const bool are_of_one = std::ranges::all_of(picked, [&](const PickedFace& it) { return faces().who_is(it) == from; });
  remove_templates_from(picked);
  faces().take_names(picked);
  faces().regroup(those_of(picked, [&](const PickedFace& it) { return faces().has_to_leave(it); }), true);
  return commit(fmt::format("Took {} from {}", counted_faces(tracks_in(picked)),
                            from && are_of_one ? label(*from) : "their people"));
}

Deed Editor::dismiss(const PickedFaces& picked) {
  remove_templates_from(picked);
  for (const PickedFace& face : picked) faces().say(face, Decision::Kind::is_no_face);
  const size_t count = tracks_in(picked);
  return commit(fmt::format("Marked {} as {}", count, count == 1 ? "not a face" : "not faces"));
}

Deed Editor::move(const PickedFaces& picked, Who to) {
  const std::string receiver = label(to);
  if (!to.is_stranger) return move(picked, receiver);
  const int64_t number = number_to_merge(to.id);
  remove_templates_from(picked);
  faces().take_names(picked);
  for (const PickedFace& face : picked) faces().say(face, Decision::Kind::is_stranger, number);
  deed_.change.subject = {true, number};
  return commit(fmt::format("Moved {} to {}", counted_faces(tracks_in(picked)), receiver));
}

// A face that is given away must not draw later ones of its kind into its old group, nor take the rest with it.
bool Editor::give(const PickedFaces& picked, std::span<const DrawnFace> drawn, std::string_view name,
                  bool are_singled_out) {
  const int64_t lasting_id = meet(canonical_name(name));
  const std::optional<Who> known = deed_.change.subject;
  const PickedFaces given =
      those_of(picked, [&](const PickedFace& it) { return !known || faces().who_is(it) != known; });
  remove_templates_from(picked, known);
  if (!known) enroll_best(picked, subject_name_, {}, false, drawn);
  for (const DrawnFace& face : drawn) faces().add(face, lasting_id);
  for (const PickedFace& face : picked) faces().say(face, Decision::Kind::is_person, lasting_id);
  const PickedFaces leaving = those_of(given, [&](const PickedFace& it) {
    return (are_singled_out || !faces().who_is(it).value_or(Who{true}).is_stranger) && faces().has_to_leave(it);
  });
  faces().regroup(leaving, false);
  for (const PickedFace& face : leaving) {
    if (!known || catalogue_->names().verdict_on(face->group).sure() != known->id)
      faces().edit.notes[{face->group, GroupNote::Kind::gave_faces_to, lasting_id}] = true;
  }
  return !given.empty();
}

Deed Editor::move(const PickedFaces& picked, std::string_view name) {
  const bool moves = give(picked, {}, name, true);
  return commit(fmt::format("{} {} {} {}", moves ? "Moved" : "Confirmed", counted_faces(tracks_in(picked)),
                            moves ? "to" : "as", subject_name_));
}

// The question did not show those of the group that bear the name by themselves, and they keep it.
void Editor::rule_out(int64_t number, Who person) {
  const int64_t group = number_for(number, [&](Who who) { return who != person; });
  faces().edit.notes[{group, GroupNote::Kind::is_not_person, setup_.gallery.roster()->lasting_id(person.id)}] = true;
}

Deed Editor::answer(const QuestionId& question, bool same) {
  const auto& [number, face, other] = question;
  const std::string other_label = label(other);
  if (face != 0) {
    const PickedFaces picked = faces().pick({&face, 1});
    if (same) return move(picked, other);
    if (faces().who_is(picked.front()) != other) throw Error(Errc::not_found, "that face is no longer " + other_label);
    return reject(picked);
  }
  if (same) return merge({true, number}, other);
  if (other.is_stranger) {
    faces().edit.notes[{number, GroupNote::Kind::is_not_group, other.id}] = true;
  } else {
    rule_out(number, other);
  }
  return commit(fmt::format("Noted that {} is not {}", label({true, number}), other_label));
}

Deed Editor::settle(std::span<const QuestionId> yes, std::span<const QuestionId> no) {
  std::set<int64_t> answered;
  std::set<Who> people;
  for (const auto& questions : {yes, no}) {
    for (const auto& [number, face, other] : questions) {
      if (face != 0 || other.is_stranger || !answered.insert(number).second)
        throw Error(Errc::invalid_argument, "each answer must say whether one more stranger is someone enrolled");
      people.insert(other);
    }
  }
  const std::string whom = label(people);
  std::map<Who, std::set<Who>> confirmed;
  for (const QuestionId& question : yes) confirmed[question.other].insert({true, question.stranger});
  size_t named = 0;
  for (const auto& [person, strangers] : confirmed) named += give_name(strangers, label(person));
  for (const QuestionId& question : no) rule_out(question.stranger, question.other);
  subject_name_.clear();
  deed_.change.subject = people.size() == 1 ? std::optional(*people.begin()) : std::nullopt;
  const std::string declined = fmt::format("{} {}", no.size(), no.size() == 1 ? "stranger" : "strangers");
  if (yes.empty()) return commit(fmt::format("Declined {} for {}", declined, whom));
  return commit(
      fmt::format("Confirmed {}{} for {}", counted_faces(named), no.empty() ? "" : " and declined " + declined, whom));
}

Deed Editor::enroll(std::string_view name, const std::function<void(const EnrollOptions&)>& enroll) {
  subject_name_ = canonical_name(name);
  setup_.gallery.read([&](const GalleryDatabase& file) { deed_.before = dossiers(file); });
  enroll({.warn = [&](const std::string& warning) { deed_.change.warnings.push_back(warning); }});
  setup_.gallery.read([&](const GalleryDatabase& file) { deed_.after = dossiers(file); });
  const auto templates = [](const Dossiers& people) {
    return people.empty() ? 0 : people.begin()->second.templates.size();
  };
  const size_t added = templates(deed_.after) - templates(deed_.before);
  const std::string spelling = deed_.after.empty() ? subject_name_ : deed_.after.begin()->second.name;
  if (deed_.before.empty()) return commit("Enrolled " + spelling);
  if (added > 0) return commit(fmt::format("Added {} to {}", counted_faces(added), spelling));
  deed_.before = deed_.after = {};
  return commit(spelling + " has that face already");
}

Deed Editor::remove_template(int64_t id) {
  setup_.gallery.read([&](const GalleryDatabase& file) { subject_name_ = file.owner_of(id); });
  if (subject_name_.empty()) throw Error(Errc::not_found, fmt::format("there is no template {}", id));
  steps_.emplace_back([&](GalleryDatabase& file) { file.remove_templates({&id, 1}); });
  return commit("Removed a template of " + subject_name_);
}

Deed Editor::undo(const Deed& done) {
  if (catalogue_ != nullptr && done.last_erasure != deed_.last_erasure)  // It may hold their faces.
    throw Error(Errc::invalid_argument, "that cannot be undone, since someone has been forgotten");
  if (!done.applied.inverse.empty()) faces().edit = done.applied.inverse;
  deed_.visits = {done.visits.log, done.visits.after, done.visits.before};
  for (const Dossiers* people : {&done.before, &done.after}) {
    for (const auto& [person, dossier] : *people) people_.insert(person);
  }
  if (!people_.empty()) steps_.emplace_back([&](GalleryDatabase& file) { file.restore(done.before, done.after); });
  check_ = [&](Decisions& decisions) {
    for (const auto& [person, dossier] : done.after) {
      for (const auto& [id, is_own] :
           done.before.contains(person) ? decltype(dossier.lasting_ids)() : dossier.lasting_ids) {
        if (decisions.name(id))
          throw Error(Errc::invalid_argument,
                      "that cannot be undone, since " + dossier.name + " has been given more faces");
      }
    }
  };
  if (faces_ && faces_->edit.empty()) {
    Decisions decisions = catalogue_->index().decisions();
    check_(decisions);
  }
  return commit("Undone: " + done.change.description);
}

}  // namespace l1face
