#include "engine/archive/changes/pruning.h"

namespace l1face {
namespace {

/// Strangers' numbers become decisions, of a change before all others. Returns the number of tracks.
size_t keep_numbers(ScanIndex& index, const StoredScan& scan) {
  const std::vector<TrackRecord> tracks = index.tracks(scan.id);
  auto places = places_of(index.frames(scan.id), [](int64_t /*any*/) { return true; });
  for (const TrackRecord& track : tracks) {
    if (track.group != 0)
      index.decisions().add(scan.picture, {Decision::Kind::is_stranger, track.group}, places[track.number]);
  }
  return tracks.size();
}

/// Writes down the names that groups had `before`, and would now lose.
void keep_names(Catalogue& catalogue, const Names& before) {
  catalogue.name_groups();
  IndexEdit edit;
  for (const auto& [group, verdict] : *before.verdicts) {
    const int64_t person = verdict.sure();
    if (person == Index::kNoId || catalogue.names().verdict_on(group).sure() == person ||
        catalogue.index().scans_with(before.groups.parts(group), 1).empty())
      continue;
    edit.notes[{group, GroupNote::Kind::keeps_name, catalogue.roster().lasting_id(person)}] = true;
  }
  if (!edit.empty()) catalogue.index().decisions().apply(edit);
}

}  // namespace

size_t prune(const ArchiveSetup& setup, const std::shared_ptr<ScanIndex>& opened, std::chrono::seconds gone_for) {
  ScanIndex& index = *opened;
  if (index.pictures().gone_for(gone_for).empty()) return 0;
  Catalogue catalogue(opened, setup.stills.models().pack(), setup.attend(opened), {});
  catalogue.name_groups();
  const Names before = catalogue.names();
  size_t tracks = 0;
  index.write([&] {
    std::set<int64_t> groups;
    for (const int64_t picture : index.pictures().gone_for(gone_for)) {
      for (const StoredScan& scan : index.scans_of(picture)) {
        tracks += keep_numbers(index, scan);
        groups.merge(index.decisions().groups_with_exemplars_in(scan.id));
        index.remove_scan(scan.id);
      }
      index.checkpoints().drop_stretches_of(picture);
      if (!index.decisions().has_any(picture)) index.pictures().remove(picture);
    }
    index.decisions().keep_exemplars(groups);
    keep_names(catalogue, before);
  });
  index.wipe();
  return tracks;
}

}  // namespace l1face
