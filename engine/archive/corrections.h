// What the user says about the tracks of a scan index. `person` is an id of the catalogue's roster.
#pragma once

#include "engine/archive/catalogue.h"

namespace l1face {

/// Records that the person's appearances in `media` are someone else's: all, or the one at `time`. Returns the number
/// of their tracks.
size_t reject_appearances(Catalogue& catalogue, int64_t person, const std::filesystem::path& media,
                          std::optional<double> time);
/// Records that they are right. With a `group`, it takes that stranger's appearances in place of the person's.
size_t confirm_appearances(Catalogue& catalogue, int64_t person, const std::filesystem::path& media,
                           std::optional<double> time, int64_t group);

/// The edit that makes the group `part` a part of `whole`.
IndexEdit merging(ScanIndex& index, int64_t part, int64_t whole);

/// The numbers of tracks, by scan.
using TrackSet = std::map<int64_t, std::set<int64_t>>;

/// The tracks that bear the person's name, and those in the same places in other scans of the same files.
TrackSet tracks_to_forget(Catalogue& catalogue, int64_t person, const ProgressSink& progress);
/// Erases those, keeps their places so that no later scan stores them again, and returns them.
TrackSet forget_person(Catalogue& catalogue, int64_t person, const ProgressSink& progress);
/// The same for any tracks.
TrackSet forget_tracks(ScanIndex& index, const TrackSet& tracks);

}  // namespace l1face
