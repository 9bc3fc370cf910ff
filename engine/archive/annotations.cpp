#include "engine/archive/annotations.h"

#include "engine/archive/index_schema.h"

namespace l1face {
using sqlite::Statement;

std::vector<GroupNote> Annotations::notes() {
  std::vector<GroupNote> notes;
  if (!database_.has_table("notes")) return notes;
  Statement(database_, "SELECT number, kind, other FROM notes").for_each_row([&](const Statement& row) {
    notes.push_back({row.integer(0), static_cast<GroupNote::Kind>(row.integer(1)), row.integer(2)});
  });
  return notes;
}

std::map<int64_t, int64_t> Annotations::wholes() {
  std::map<int64_t, int64_t> wholes;
  Statement(database_, "SELECT number, whole FROM merged").for_each_row([&](const Statement& row) {
    wholes[row.integer(0)] = row.integer(1);
  });
  return wholes;
}

std::vector<Correction> Annotations::corrections(int64_t track) {
  std::vector<Correction> corrections;
  Statement(database_, "SELECT mark, confirms, start, stop FROM corrections WHERE track = ?")
      .with(track)
      .for_each_row([&](const Statement& row) {
        corrections.push_back(
            {row.integer(0), row.integer(1) != 0, {from_millionths(row.integer(2)), from_millionths(row.integer(3))}});
      });
  return corrections;
}

std::vector<GroupedTrack> Annotations::members(int64_t group) {
  std::vector<GroupedTrack> members;
  Statement(database_, "SELECT track, leads FROM strangers WHERE number = ?")
      .with(group)
      .for_each_row([&](const Statement& row) { members.push_back({row.integer(0), group, row.integer(1) != 0}); });
  return members;
}

std::vector<std::string> Annotations::fingerprints_with(int64_t group) {
  std::vector<std::string> fingerprints;
  Statement(database_,
            "SELECT fingerprint FROM scans WHERE id IN "
            "(SELECT scan FROM strangers s CROSS JOIN tracks ON track = id WHERE s.number = ?)")
      .with(group)
      .for_each_row([&](const Statement& row) { fingerprints.emplace_back(row.text(0)); });
  return fingerprints;
}

std::set<int64_t> Annotations::scans_of(const IndexEdit& edit) {
  std::set<int64_t> scans;
  Statement find(database_, "SELECT scan FROM tracks WHERE id = ?");
  const auto add = [&](int64_t track) {
    find.with(track).for_each_row([&](const Statement& row) { scans.insert(row.integer(0)); });
  };
  for (const auto& [track, corrections] : edit.corrections) add(track);
  for (const GroupedTrack& member : edit.groups) add(member.track);
  return scans;
}

void Annotations::set_corrections(const IndexEdit& edit, IndexEdit& inverse) {
  Statement clear(database_, "DELETE FROM corrections WHERE track = ?");
  Statement add(database_, "INSERT OR REPLACE INTO corrections SELECT id, ?, ?, ?, ? FROM tracks WHERE id = ?");
  Statement drop_matches(database_, "DELETE FROM matches WHERE scan = (SELECT scan FROM tracks WHERE id = ?)");
  for (const auto& [track, wanted] : edit.corrections) {
    inverse.corrections[track] = corrections(track);
    clear.with(track).run();
    for (const auto& [mark, confirms, span] : wanted)
      add.with(mark, millionths(span.from), millionths(span.to), int64_t{confirms}, track).run();
    drop_matches.with(track).run();
  }
}

void Annotations::set_groups(const IndexEdit& edit, IndexEdit& inverse) {
  Statement take(database_, "DELETE FROM strangers WHERE track = ? RETURNING number, leads");
  Statement add(database_, "INSERT INTO strangers SELECT id, ?, ? FROM tracks WHERE id = ?");
  int64_t last = 0;
  for (const auto& [track, group, is_exemplar] : edit.groups) {
    GroupedTrack& before = inverse.groups.emplace_back(GroupedTrack{track});
    take.with(track).for_each_row(
        [&](const Statement& row) { before = {before.track, row.integer(0), row.integer(1) != 0}; });
    if (group != 0) add.with(group, int64_t{is_exemplar}, track).run();
    last = std::max(last, group);
  }
  std::ranges::reverse(inverse.groups);  // A track may be there twice.
  Statement(database_, "UPDATE about SET strangers = ?1 WHERE strangers < ?1").with(last).run();

  const std::map<int64_t, int64_t> merged = wholes();
  for (const auto& [group, whole] : edit.wholes) {
    inverse.wholes[group] = merged.contains(group) ? merged.at(group) : 0;
    Statement(database_, "DELETE FROM merged WHERE number = ?").with(group).run();
    if (whole != 0) Statement(database_, "INSERT INTO merged VALUES (?, ?)").with(group, whole).run();
  }
}

void Annotations::set_notes(const IndexEdit& edit, IndexEdit& inverse) {
  if (edit.notes.empty()) return;
  database_.execute(
      "CREATE TABLE IF NOT EXISTS notes "
      "(number INTEGER, kind INTEGER, other INTEGER, PRIMARY KEY (number, kind, other)) WITHOUT ROWID");
  Statement add(database_, "INSERT OR IGNORE INTO notes VALUES (?, ?, ?)");
  Statement remove(database_, "DELETE FROM notes WHERE number = ? AND kind = ? AND other = ?");
  for (const auto& [note, holds] : edit.notes) {
    (holds ? add : remove).with(note.group, static_cast<int64_t>(note.kind), note.other).run();
    if (database_.changes() != 0) inverse.notes[note] = !holds;
  }
}

IndexEdit Annotations::apply(const IndexEdit& edit) {
  IndexEdit inverse;
  set_corrections(edit, inverse);
  set_groups(edit, inverse);
  set_notes(edit, inverse);
  return inverse;
}

FileDays Annotations::days() {
  FileDays days;
  if (!database_.has_table("days")) return days;
  Statement(database_, "SELECT fingerprint, day FROM days").for_each_row([&](const Statement& row) {
    auto& day = days[std::string(row.text(0))];
    if (!row.is_null(1)) day.emplace(std::chrono::days(row.integer(1)));
  });
  return days;
}

void Annotations::add_days(const FileDays& days) {
  database_.execute("CREATE TABLE IF NOT EXISTS days (fingerprint TEXT PRIMARY KEY, day INTEGER) WITHOUT ROWID");
  Statement add(database_, "INSERT OR REPLACE INTO days VALUES (?, CASE WHEN ? THEN ? END)");
  for (const auto& [fingerprint, day] : days)
    add.with(fingerprint, int64_t{day.has_value()}, int64_t{day ? day->time_since_epoch().count() : 0}).run();
}

}  // namespace l1face
