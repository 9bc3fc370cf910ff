// A scan index as seen with one gallery: its tracks with their names and groups. It decodes nothing.
//
// It reads a few thousand tracks at a time, and holds no lock in between. What it has had to work out, it keeps in the
// index if that is free to be written, and it answers all the same if not.
#pragma once

#include <unordered_set>

#include "engine/archive/matched_tracks.h"
#include "engine/archive/scan_index.h"
#include "engine/vision/face_models.h"

namespace l1face {

class Catalogue {
 public:
  /// Gets a scan's place in the list, and its tracks that are shown. Returns whether to go on.
  using Visitor = std::function<bool(size_t, std::vector<MatchedTrack>&)>;
  enum class Groups { left_out, included };

  /// `index` and `models` must outlive the catalogue.
  Catalogue(ScanIndex& index, const FaceModels& models, std::shared_ptr<const Roster> roster,
            const NameThreshold& threshold, SearchMode mode);

  ScanIndex& index() const { return index_; }
  const FaceModels& models() const { return models_; }
  const Roster& roster() const { return *roster_; }
  const GroupNotes& notes() const { return notes_; }
  /// Reads them again, after an edit.
  void update_notes();
  float threshold() const { return threshold_; }

  /// Tracks are sure to have their groups only with Groups::included, and after group().
  void for_each_scan(std::span<const int64_t> scans, Groups groups, const ProgressSink& progress, const Visitor& visit);
  std::vector<MatchedTrack> tracks(int64_t scan, Groups groups);
  /// The fingerprints of all scans in which `person` may appear.
  std::unordered_set<std::string> fingerprints_with(int64_t person);

  /// Groups the tracks that have no group yet, starting with those of `first`, in that order. With `must_keep`, it
  /// waits for its turn to write.
  void group(std::span<const int64_t> first, bool must_keep, const ProgressSink& progress);

 private:
  std::vector<MatchedTrack> matches_of(int64_t scan, std::vector<std::pair<int64_t, std::string>>& fresh);
  void name(std::vector<MatchedTrack>& tracks) const;
  void add_groups(std::vector<MatchedTrack>& tracks);
  std::vector<GroupedTrack> find_groups(std::span<const int64_t> scans, Grouping& grouping,
                                        const ProgressSink& progress);

  ScanIndex& index_;
  const FaceModels& models_;
  std::shared_ptr<const Roster> roster_;
  float threshold_;
  Namer namer_;
  TrackMatcher matcher_;
  int64_t key_;
  GroupNotes notes_;
  bool may_keep_ = true;                                ///< Until that has failed once.
  std::unordered_map<int64_t, int64_t> unkept_groups_;  ///< By track.
};

}  // namespace l1face
