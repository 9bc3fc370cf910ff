#include "engine/archive/changes/index_store.h"

#include <algorithm>

#include "engine/enrolment/stored_faces.h"
#include "engine/people/migrate.h"

namespace l1face {
namespace {

/// Their vectors are stored together. More flush the disk less often, and lose more to a kill.
constexpr int64_t kCropsAStep = 256;

}  // namespace

IndexStore::TrackSet IndexStore::tracks_of(Catalogue& catalogue, Who who, std::span<const int64_t> scans,
                                           const ProgressSink& progress) {
  TrackSet tracks;
  catalogue.for_each_scan(scans, progress, [&](size_t i, const FileFaces& file) {
    for (const KeptFace& face : file.faces) {
      if (catalogue.names().who_is(face) == who) tracks[scans[i]][face.number] = face.id;
    }
    return true;
  });
  return tracks;
}

// A track that was too poor for a name in one scan may have got it in another.
StoreReport IndexStore::erase(const TrackSet& tracks, int64_t change) {
  std::set<std::pair<int64_t, int64_t>> counted;
  std::set<std::filesystem::path> files;
  IndexEdit edit;
  for (const auto& entry : tracks) {
    const int64_t picture = index_->scan(entry.first).value_or(StoredScan{}).picture;
    for (const auto& [number, id] : entry.second) {
      edit.decisions.emplace_back(id, Decision{Decision::Kind::is_erased});
      counted.emplace(entry.first, number);
    }
    for (KnownFile& file : index_->pictures().files_of(picture)) files.insert(std::move(file.path));
    for (const StoredScan& other : index_->scans_of(picture)) {
      if (other.id == entry.first) continue;
      const std::vector<TrackRecord> kept = index_->ungrouped_tracks(other.id);
      TrackFinder finder(index_->frames(other.id));
      for (const auto& [own, boxes] :
           places_of(index_->frames(entry.first), [&](int64_t it) { return entry.second.contains(it); })) {
        for (const int64_t number : finder.at(boxes)) {
          if (std::ranges::binary_search(kept, number, {}, &TrackRecord::number)) counted.emplace(other.id, number);
        }
      }
    }
  }
  if (change != 0) {
    index_->write([&] {
      index_->decisions().apply(edit, change);
      index_->checkpoints().drop_all_stretches();
    });
    index_->wipe();
  }
  return {.faces = counted.size(), .pictures = {files.begin(), files.end()}};
}

StoreReport IndexStore::erase(const Sought& sought, Erasing erasing, const ProgressSink& progress) {
  const int64_t lasting_id = sought.roster->lasting_id(sought.person);
  Catalogue catalogue(index_, sought.pack, sought.roster, sought.naming);
  if (lasting_id == 0) catalogue.keep_no_matches();
  // First, so that a scan which is running has either stored a file by the time of the search, or hears of this.
  int64_t change = 0;
  if (erasing == Erasing::for_good)
    index_->write([&] { change = index_->add_erasure(lasting_id, sought.naming.threshold); });
  catalogue.group({}, false, {});
  catalogue.name_groups();
  const Who person{false, sought.person};
  size_t doubtful = 0;
  for (const auto& [group, verdict] : *catalogue.names().verdicts) doubtful += verdict.maybe() == sought.person ? 1 : 0;
  StoreReport report = erase(tracks_of(catalogue, person, index_->all_scans(), progress), change);
  report.maybe = doubtful;
  return report;
}

StoreReport IndexStore::erase_stranger(Catalogue& catalogue, int64_t number, Erasing erasing) {
  catalogue.group({}, erasing == Erasing::for_good, {});
  catalogue.name_groups();
  const std::set<int64_t> scans = index_->scans_with(catalogue.names().groups.parts(number));
  const TrackSet tracks = tracks_of(catalogue, {true, number}, std::vector(scans.begin(), scans.end()), {});
  int64_t change = 0;
  if (erasing == Erasing::for_good) index_->write([&] { change = index_->add_erasure(); });
  return erase(tracks, change);
}

void IndexStore::erase_known_as(const std::set<int64_t>& ids) {
  const int64_t person = *ids.begin();
  const auto owner_of = [&](int64_t id) { return ids.contains(id) ? person : id; };
  std::vector<GroupNote> notes;
  for (const auto& [group, lasting_id, margin] : index_->verdicts().groups) {
    if (margin >= 0) notes.push_back({group, GroupNote::Kind::is_person, lasting_id});
  }
  std::ranges::copy(index_->decisions().notes(), std::back_inserter(notes));  // The later of two holds.
  const GroupNotes groups(notes, owner_of);
  const std::set<int64_t> with_group = index_->scans_with(groups.groups_of(person));

  std::map<int64_t, std::map<int64_t, int64_t>> named;  // By scan and track.
  index_->for_each_scans_names([&](int64_t scan, std::string_view bytes) {
    const auto names = unpack_names(bytes);
    const bool may_show_them = with_group.contains(scan) ||
                               std::ranges::any_of(names, [&](const auto& it) { return ids.contains(it.second); });
    for (const auto& [track, id] : may_show_them ? names : decltype(names)()) {
      if (int64_t& known = named[scan][track]; known != person) known = owner_of(id);
    }
    if (may_show_them) named[scan];
  });
  for (const int64_t id : ids) {
    database()
        .prepared("SELECT s.id FROM decisions d JOIN scans s USING (picture) WHERE kind = ? AND other = ?")
        .with(static_cast<int64_t>(Decision::Kind::is_person), id)
        .for_each_row([&](const sqlite::Statement& row) { named[row.integer(0)]; });
  }

  TrackSet tracks;
  for (const auto& entry : named) {
    for (const TrackRecord& track : index_->tracks(entry.first)) {
      const auto is_theirs = [&](const Span& span) {
        const Rulings said = rulings_on(span, track.decisions, owner_of);
        if (said.confirmed != Index::kNoId || said.rejected.contains(person)) return said.confirmed == person;
        if (entry.second.contains(track.id)) return entry.second.at(track.id) == person;
        return said.rejected.empty() && groups.person_of(said.group != 0 ? said.group : track.group) == person;
      };
      if (std::ranges::any_of(track.spans, is_theirs)) tracks[entry.first][track.number] = track.id;
    }
  }
  int64_t change = 0;
  index_->write([&] { change = index_->add_erasure(person); });
  erase(tracks, change);
}

size_t IndexStore::embed_next_crops(Stills& stills, int threads, int64_t& last_track) {
  const EmbedderId embedder = embedder_of(stills.models());
  const std::vector<int64_t> tracks = database()
                                          .prepared(
                                              "SELECT id FROM tracks LEFT JOIN migrating ON track = id AND embedder = "
                                              "? WHERE id > ? AND track IS NULL LIMIT ?")
                                          .with(embedder.sha256, last_track, kCropsAStep)
                                          .collect(sqlite::integer_in);
  std::vector<StoredCrop> crops;
  crops.reserve(tracks.size());
  for (const int64_t track : tracks) crops.push_back(index_->crop(last_track = track).value_or(StoredCrop{}));
  const std::vector<Embedding> vectors = embed_crops(stills, crops, threads);
  index_->write([&] {
    for (size_t i = 0; i < tracks.size(); ++i) {
      database()
          .prepared("INSERT OR REPLACE INTO migrating SELECT id, ?, ?, ? FROM tracks WHERE id = ?")
          .with(embedder.sha256, int64_t{!vectors[i].empty()},
                sqlite::as_blob(vectors[i].empty() ? matchless_vector(embedder.dim, tracks[i]) : vectors[i]), tracks[i])
          .run();
    }
  });
  return tracks.size();
}

size_t IndexStore::migrate(Stills& stills, int threads, const ProgressSink& progress) {
  database().require_writable();
  const auto total = static_cast<double>(std::max<int64_t>(index_->last_track(), 1));
  int64_t last_track = 0;
  while (embed_next_crops(stills, threads, last_track) > 0) {
    if (progress) progress(std::min(static_cast<double>(last_track) / total, 1.0));
  }
  index_->write([&] {
    // A scan may have added some meanwhile. A track without a crop keeps its decisions, and can no longer be compared.
    for (last_track = 0; embed_next_crops(stills, threads, last_track) > 0;) {
    }
    database().execute(
        "UPDATE tracks SET vector = (SELECT vector FROM migrating WHERE track = id);"
        "INSERT INTO traits SELECT track, 0, 0, 1, 0 FROM migrating WHERE NOT has_crop ON CONFLICT DO UPDATE SET "
        "clarity = 0;"
        "DELETE FROM migrating; DELETE FROM stretches; UPDATE matches SET gallery = NULL;"
        "UPDATE about SET threshold = NULL, edition = edition + 1, unwiped = unwiped + 1");
    database().prepared("UPDATE scans SET scanner = '' WHERE scanner <> ?").with(kLiftedScanner).run();
    index_->set_embedder(embedder_of(stills.models()));
  });
  return index_->track_count();
}

std::vector<Erasure> IndexStore::erasures() {
  std::vector<Erasure> found;
  database()
      .prepared(
          "SELECT DISTINCT change, time, path FROM erasures JOIN decisions USING (change) LEFT JOIN paths p ON "
          "p.picture = decisions.picture AND there ORDER BY change DESC, path")
      .with()
      .for_each_row([&](const sqlite::Statement& row) {
        if (found.empty() || found.back().id != row.integer(0))
          found.push_back({row.integer(0), std::chrono::sys_seconds(std::chrono::seconds(row.integer(1)))});
        if (!row.is_null(2)) found.back().files.emplace_back(row.text(2));
      });
  return found;
}

size_t IndexStore::lift(int64_t erasure, std::span<const int64_t> pictures) {
  std::set<int64_t> lifted;
  index_->write([&] {
    for (const int64_t picture :
         pictures.empty() ? std::vector<int64_t>{0} : std::vector(pictures.begin(), pictures.end())) {
      database()
          .prepared("DELETE FROM decisions WHERE change = ? AND kind = ? AND ?3 IN (0, picture) RETURNING picture")
          .with(erasure, static_cast<int64_t>(Decision::Kind::is_erased), picture)
          .for_each_row([&](const sqlite::Statement& row) { lifted.insert(row.integer(0)); });
    }
    for (const int64_t picture : lifted)
      database().prepared("UPDATE scans SET scanner = ? WHERE picture = ?").with(kLiftedScanner, picture).run();
  });
  return lifted.size();
}

}  // namespace l1face
