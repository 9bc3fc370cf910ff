#include "engine/collection/journal.h"

namespace l1face {
namespace {

/// For how long a change waits for the other files. That is enough for all of some 50,000 faces.
constexpr std::chrono::milliseconds kPatience{300};

template <class Map>
Map without(Map all, const Map& others) {
  std::erase_if(all, [&](const auto& entry) { return others.contains(entry.first); });
  return all;
}

}  // namespace

void Journal::edit_index(const IndexEdit& edit) {
  ScanIndex& index = mirror_.catalogue().index();
  IndexEdit inverse;
  index.write([&] {
    inverse = index.annotations().apply(edit);
    scans_.merge(index.annotations().scans_of(edit));
  });
  inverses_.emplace_back([inverse = std::move(inverse)](Journal& journal) { journal.edit_index(inverse); });
  mirror_.note_edit(!edit.groups.empty());
}

Journal::Templates Journal::templates_of(const std::vector<std::string>& names) const {
  Templates all;
  gallery_.read([&](const GalleryDatabase& file) {
    for (const std::string& name : names) {
      for (const Template& face : file.templates(name)) all[{name, face.source}] = face;
    }
  });
  return all;
}

void Journal::edit_templates(const std::vector<std::string>& names, const std::function<void()>& change) {
  const std::shared_ptr<const Roster> roster = gallery_.roster();
  const Templates before = templates_of(names);
  change();
  const Templates after = templates_of(names);
  const Templates gone = without(before, after);
  const Templates come = without(after, before);
  std::set<std::string> remaining;
  for (const auto& [key, face] : after) remaining.insert(key.first);
  for (const std::string& name : names) {
    if (std::ranges::any_of(gone, [&](const auto& entry) { return entry.first.first == name; }))
      losers_.insert(roster->id_of(name));
  }
  if (gone.empty() && come.empty()) return;
  inverses_.emplace_back([names, gone, come, remaining](Journal& journal) {
    // Whom another program has forgotten since must not come back.
    for (const std::string& name : remaining) {
      if (journal.templates_of({name}).empty()) throw unknown_person(journal.gallery_.path(), name);
    }
    journal.restore(names, gone, come);
  });
}

void Journal::restore(const std::vector<std::string>& names, const Templates& gone, const Templates& come) {
  std::vector<const Templates::value_type*> oldest_first;
  for (const auto& entry : gone) oldest_first.push_back(&entry);
  std::ranges::sort(oldest_first, {}, [](const auto* entry) { return entry->second.id; });
  const auto feed = [&](const GalleryDatabase::Visitor& add) {
    for (const auto* entry : oldest_first) add(entry->first.first, entry->second);
  };
  std::vector<int64_t> removed;
  for (const auto& [key, face] : templates_of(names)) {
    if (come.contains(key)) removed.push_back(face.id);
  }
  edit_templates(names,
                 [&] { edit_person(names.front(), [&](GalleryDatabase& file) { file.exchange(feed, removed); }); });
}

bool Journal::remove_templates(const std::string& name, const std::function<bool(const Template&)>& is_meant) {
  Templates meant = templates_of({name});
  std::erase_if(meant, [&](const auto& entry) { return !is_meant(entry.second); });
  if (meant.empty()) return true;
  const int64_t person = gallery_.roster()->id_of(name);
  const std::vector<int64_t> groups =
      mirror_.has_index() ? mirror_.catalogue().notes().groups_of(person) : std::vector<int64_t>();
  restore({name}, {}, meant);

  IndexEdit edit;
  for (const int64_t group : groups) {
    for (const auto& [key, face] : meant)
      edit.notes[{group, GroupNote::Kind::is_person, Roster::mark_of(face.vector)}] = false;
    for (const GroupNote& note : notes_on(group, GroupNote::Kind::is_person, *gallery_.roster(), person))
      edit.notes[note] = true;
  }
  if (!groups.empty() && mirror_.catalogue().index().is_writable()) edit_index(edit);
  return !gallery_.roster()->name(person).empty();
}

void Journal::edit_person(const std::string& name, const std::function<void(GalleryDatabase&)>& change) {
  if (!gallery_.edit(change)) throw unknown_person(gallery_.path(), name);
}

void Journal::rename(const std::string& name, const std::string& new_name) {
  edit_person(name, [&](GalleryDatabase& file) { file.rename(name, new_name); });
  inverses_.emplace_back([from = new_name, to = name](Journal& journal) { journal.rename(from, to); });
}

void Journal::set_hidden(const std::string& name, bool hidden) {
  edit_person(name, [&](GalleryDatabase& file) { file.set_hidden(name, hidden); });
  inverses_.emplace_back([name, hidden](Journal& journal) { journal.set_hidden(name, !hidden); });
}

void Journal::show(std::span<const uint32_t> first) {
  const std::shared_ptr<const Overview> before = mirror_.overview();
  mirror_.look();
  std::set<size_t> places;
  for (const int64_t scan : scans_) {
    if (const std::optional<size_t> place = before->files->place_of(scan)) places.insert(*place);
  }
  for (const int64_t person : losers_) {
    if (before->has({false, person}))
      std::ranges::copy(before->tally({false, person}).places, std::inserter(places, places.end()));
  }
  if (mirror_.holds(*before->files)) {
    mirror_.read(std::vector(places.begin(), places.end()));
    mirror_.catch_up(kPatience, first);
  }
  mirror_.publish();
}

}  // namespace l1face
