#include "engine/archive/store/decisions.h"

#include "engine/archive/store/drawn_faces.h"
#include "engine/archive/store/index_schema.h"
#include "engine/vision/clarity.h"

namespace l1face {
namespace {

int64_t stored(auto kind) { return static_cast<int64_t>(kind); }

}  // namespace

Decision decision_in(const sqlite::Statement& row, int column) {
  return {static_cast<Decision::Kind>(row.integer(column)),
          row.integer(column + 1),
          {from_millionths(row.integer(column + 2)), from_millionths(row.integer(column + 3))},
          row.integer(column + 4)};
}

bool is_erased_in(const PlacedDecision& place, std::span<const PlacedDecision> all) {
  constexpr double kMost = 0.8;
  return std::ranges::any_of(all, [&](const PlacedDecision& it) {
    return it.kind == Decision::Kind::is_erased && share_on(place.boxes, it.boxes) > kMost;
  });
}

void start_edition(sqlite::Database& index) { index.prepared("UPDATE about SET edition = edition + 1").with().run(); }

int64_t Decisions::new_change() {
  database_.execute("UPDATE about SET changes = changes + 1");
  return database_.integer("SELECT changes FROM about");
}

AppliedEdit Decisions::apply(const IndexEdit& edit, int64_t change) {
  AppliedEdit applied{.last_group = database_.integer("SELECT strangers FROM about"), .regroups = edit.withdrawn != 0};
  start_edition(database_);
  int64_t last_group = applied.last_group;
  const auto number = [&](int64_t& group) {
    if (group < 0) last_group = std::max(last_group, group = applied.last_group - group);
  };
  IndexEdit numbered{.decisions = edit.decisions, .placed = edit.placed, .drawn = edit.drawn};
  const auto prepare = [&](Decision& decision) {
    using enum Decision::Kind;
    if (decision.kind == is_stranger) number(decision.other);
    applied.regroups |= decision.kind == is_stranger || decision.kind == is_no_face || decision.kind == is_erased;
  };
  for (auto& [track, decision] : numbered.decisions) prepare(decision);
  for (auto& [picture, decision] : numbered.placed) prepare(decision);
  if (!edit.decisions.empty() || !edit.placed.empty()) {
    applied.inverse.withdrawn = change != 0 ? change : new_change();
    add_to_tracks(numbered, applied.inverse.withdrawn, applied);
    add_to_places(numbered, applied.inverse.withdrawn, applied);
  }

  for (auto [note, holds] : std::vector<std::pair<GroupNote, bool>>(edit.notes.begin(), edit.notes.end())) {
    number(note.group);
    if (note.kind == GroupNote::Kind::is_not_group || note.kind == GroupNote::Kind::is_part_of) number(note.other);
    database_
        .prepared(holds ? "INSERT OR IGNORE INTO notes VALUES (?, ?, ?)"
                        : "DELETE FROM notes WHERE number = ? AND kind = ? AND other = ?")
        .with(note.group, stored(note.kind), note.other)
        .run();
    if (database_.changes() != 0) applied.inverse.notes[note] = !holds;
  }
  database_.prepared("UPDATE about SET strangers = ?").with(last_group).run();

  if (edit.withdrawn == 0) return applied;
  DrawnFaces(database_).remove(edit.withdrawn);
  const std::vector<int64_t> pictures = database_.prepared("DELETE FROM decisions WHERE change = ? RETURNING picture")
                                            .with(edit.withdrawn)
                                            .collect(sqlite::integer_in);
  for (const int64_t picture : std::set(pictures.begin(), pictures.end())) {
    for (const int64_t scan : outdate_scans_of(picture)) applied.scans.insert(scan);
  }
  return applied;
}

void Decisions::add_to_tracks(const IndexEdit& edit, int64_t change, AppliedEdit& applied) {
  struct Said {
    int64_t track;
    int64_t number;
    Decision decision;
  };
  std::map<std::pair<int64_t, int64_t>, std::vector<Said>> by_picture_and_scan;
  std::set<int64_t> groups;
  for (const auto& entry : edit.decisions) {
    database_
        .prepared(
            "SELECT picture, scan, t.number, iif(leads, g.number, 0) FROM tracks t JOIN scans s ON scan = s.id "
            "LEFT JOIN strangers g ON track = t.id WHERE t.id = ?")
        .with(entry.first)
        .for_each_row([&](const sqlite::Statement& row) {
          by_picture_and_scan[{row.integer(0), row.integer(1)}].push_back({entry.first, row.integer(2), entry.second});
          groups.insert(row.integer(3));
        });
  }
  std::set<int64_t> pictures;
  for (auto& [where, all_said] : by_picture_and_scan) {
    std::set<int64_t> numbers;
    for (const Said& said : all_said) numbers.insert(said.number);
    auto places = places_of(stored_frames(database_, where.second), [&](int64_t it) { return numbers.contains(it); });
    for (Said& said : all_said) {
      said.decision.change = change;
      add(where.first, said.decision, places[said.number], said.track);
    }
    pictures.insert(where.first);
  }
  for (const int64_t picture : pictures) {
    bind(picture, change);
    for (const int64_t scan : outdate_scans_of(picture)) applied.scans.insert(scan);
  }
  keep_exemplars(groups);
}

// A new track is bound to the earlier decisions too, as it would be by a new scan.
void Decisions::add_to_places(IndexEdit& edit, int64_t change, AppliedEdit& applied) {
  std::set<int64_t> pictures;
  for (auto& [picture, decision] : edit.placed) {
    decision.change = change;
    add(picture, decision, decision.boxes);
  }
  for (DrawnFace& face : edit.drawn) {
    face.decision.change = change;
    for (const int64_t scan : outdate_scans_of(face.picture)) {
      DrawnFaces(database_).add(scan, face);
      applied.scans.insert(scan);
    }
    pictures.insert(face.picture);
  }
  for (const int64_t picture : pictures) bind(picture);
}

void Decisions::add(int64_t picture, const Decision& decision, std::string_view boxes, int64_t track) {
  database_.prepared("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)")
      .with(picture, decision.change, stored(decision.kind), decision.other, millionths(decision.span.from),
            millionths(decision.span.to), sqlite::as_blob(boxes))
      .run();
  if (track == 0) return;
  if (decision.kind == Decision::Kind::is_erased) return remove_track(database_, track);
  database_.prepared("INSERT INTO decided VALUES (?, ?)").with(track, database_.last_id()).run();
}

void remove_track(sqlite::Database& index, int64_t track) {
  index.prepared("DELETE FROM tracks WHERE id = ?").with(track).run();
  index.prepared("UPDATE about SET unwiped = unwiped + 1").with().run();
}

void Decisions::bind(int64_t picture, std::optional<int64_t> change) {
  const auto decisions =
      database_.prepared("SELECT id, kind, boxes FROM decisions WHERE picture = ? AND (? OR change + 0 = ?)")
          .with(picture, int64_t{!change}, change.value_or(0))
          .collect([](const sqlite::Statement& row) {
            return std::tuple(row.integer(0), row.integer(1), std::string(row.text(2)));
          });
  if (decisions.empty()) return;
  start_edition(database_);
  for (const int64_t scan : outdate_scans_of(picture)) {
    TrackFinder finder(stored_frames(database_, scan));
    for (const auto& [id, kind, boxes] : decisions) {
      if (Decision{static_cast<Decision::Kind>(kind)}.is_about_masks()) continue;
      for (const int64_t number : finder.at(boxes)) {
        const std::optional<int64_t> track = database_.prepared("SELECT id FROM tracks WHERE scan = ? AND number = ?")
                                                 .with(scan, number)
                                                 .first(sqlite::integer_in);
        if (track && kind == stored(Decision::Kind::is_erased)) {
          remove_track(database_, *track);
        } else if (track) {
          database_.prepared("INSERT OR IGNORE INTO decided VALUES (?, ?)").with(*track, id).run();
        }
      }
    }
  }
}

// Outdated matches stay until they are made again, since they alone tell whom the index has named.
std::vector<int64_t> Decisions::outdate_scans_of(int64_t picture) {
  database_
      .prepared(
          "UPDATE matches SET gallery = NULL WHERE gallery IS NOT NULL "
          "AND scan IN (SELECT id FROM scans WHERE picture = ?)")
      .with(picture)
      .run();
  return database_.prepared("SELECT id FROM scans WHERE picture = ?").with(picture).collect(sqlite::integer_in);
}

std::vector<GroupNote> Decisions::notes() {
  return database_.prepared("SELECT number, kind, other FROM notes").with().collect([](const sqlite::Statement& row) {
    return GroupNote{row.integer(0), static_cast<GroupNote::Kind>(row.integer(1)), row.integer(2)};
  });
}

std::vector<PlacedDecision> Decisions::in(int64_t picture) {
  return database_
      .prepared(
          "SELECT kind, other, start, stop, change, boxes FROM decisions WHERE picture = ? ORDER BY change + 0, id")
      .with(picture)
      .collect(
          [](const sqlite::Statement& row) { return PlacedDecision{decision_in(row, 0), std::string(row.text(5))}; });
}

bool Decisions::has_any(int64_t picture) {
  return database_.prepared("SELECT 1 FROM decisions WHERE picture = ? LIMIT 1")
      .with(picture)
      .first(sqlite::integer_in)
      .has_value();
}

bool Decisions::name(int64_t lasting_id) {
  return database_
      .prepared(
          "SELECT 1 FROM decisions WHERE kind = ?2 AND other = ?1 UNION ALL SELECT 1 FROM notes WHERE kind = ?3 AND "
          "other = ?1 LIMIT 1")
      .with(lasting_id, stored(Decision::Kind::is_person), stored(GroupNote::Kind::is_person))
      .first(sqlite::integer_in)
      .has_value();
}

std::vector<int64_t> Decisions::tracks_with_people() {
  return database_
      .prepared(
          "SELECT DISTINCT track FROM decisions CROSS JOIN decided ON decision = id WHERE kind IN (?, ?) ORDER BY 1")
      .with(stored(Decision::Kind::is_person), stored(Decision::Kind::is_not_person))
      .collect(sqlite::integer_in);
}

std::vector<Cover> Decisions::covers() {
  return database_
      .prepared(
          "SELECT other, scan, track FROM decisions d CROSS JOIN decided ON decision = d.id "
          "CROSS JOIN tracks t ON track = t.id WHERE kind = ? ORDER BY change + 0")
      .with(stored(Decision::Kind::is_cover))
      .collect([](const sqlite::Statement& row) { return Cover{row.integer(0), row.integer(1), row.integer(2)}; });
}

std::map<int64_t, int64_t> Decisions::regrouped_tracks() {
  std::map<int64_t, int64_t> groups;
  database_
      .prepared(
          "SELECT track, other FROM decisions d JOIN decided ON decision = d.id "
          "WHERE kind IN (?, ?) AND stop - start = ? ORDER BY change + 0, d.id")
      .with(stored(Decision::Kind::is_stranger), stored(Decision::Kind::is_no_face), millionths(kWholeFile.to))
      .for_each_row([&](const sqlite::Statement& row) { groups[row.integer(0)] = row.integer(1); });
  return groups;
}

std::set<int64_t> Decisions::groups_with_exemplars_in(int64_t scan) {
  const std::vector<int64_t> groups =
      database_.prepared("SELECT g.number FROM tracks JOIN strangers g ON track = id WHERE scan = ? AND leads")
          .with(scan)
          .collect(sqlite::integer_in);
  return {groups.begin(), groups.end()};
}

void Decisions::keep_exemplars(const std::set<int64_t>& groups) {
  for (const int64_t group : groups) {
    database_
        .prepared(
            "UPDATE strangers SET leads = 1 WHERE track = ("
            "SELECT g.track FROM strangers g LEFT JOIN traits r USING (track) "
            "WHERE number = ? AND ifnull(clarity >= ?, 1) AND NOT EXISTS ("
            "SELECT 1 FROM decided b CROSS JOIN decisions d ON decision = d.id "
            "WHERE b.track = g.track AND kind IN (?, ?)) ORDER BY leads DESC, ifnull(clarity, 1e6) DESC LIMIT 1)")
        .with(group, millionths(kComparableClarity), stored(Decision::Kind::is_stranger),
              stored(Decision::Kind::is_no_face))
        .run();
  }
}

}  // namespace l1face
