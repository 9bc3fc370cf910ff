// A scan index as seen with one gallery: its faces, and who they are. It decodes nothing.
//
// It reads a few thousand tracks at a time, and holds no lock in between. What it has had to work out, it keeps in the
// index if that is free to be written, and it answers all the same if not.
#pragma once

#include <unordered_set>

#include "engine/archive/questions/names.h"
#include "engine/archive/store/scan_index.h"

namespace l1face {

class Catalogue {
 public:
  /// Gets a scan's place in the list, and its faces. Returns whether to go on.
  using Visitor = std::function<bool(size_t, FileFaces)>;
  enum class Groups { left_out, included };

  /// `pack` must outlive the catalogue. Any face gets a name from the cosine `at_most` on.
  Catalogue(std::shared_ptr<ScanIndex> index, const Pack& pack, std::shared_ptr<const Roster> roster,
            const NamingOptions& naming, float at_most = 1);

  ScanIndex& index() const { return *index_; }
  const std::shared_ptr<ScanIndex>& shared_index() const { return index_; }
  const Pack& pack() const { return pack_; }
  const Roster& roster() const { return *names_.roster; }
  const Names& names() const { return names_; }
  /// Reads the notes on groups again, after an edit.
  void update_names();
  float threshold() const { return threshold_.usual(); }
  /// For a roster that is no gallery's.
  void keep_no_matches() { may_keep_ = false; }

  /// Faces are sure to have their groups only with Groups::included, and after group().
  void for_each_scan(std::span<const int64_t> scans, Groups groups, const ProgressSink& progress, const Visitor& visit);
  FileFaces faces(int64_t scan, Groups groups = Groups::included);

  /// All in which `person` may appear.
  std::unordered_set<int64_t> pictures_with(int64_t person);
  /// As in ScanIndex, under the numbers that groups are shown with.
  void for_each_exemplar(const ScanIndex::ExemplarVisitor& visit);

  /// Groups the tracks that have no group yet, starting with those of `first`, in that order. With `must_keep`, it
  /// waits for its turn to write.
  void group(std::span<const int64_t> first, bool must_keep, const ProgressSink& progress);

 private:
  using TrackVisitor = std::function<bool(size_t, std::span<const MatchedTrack>)>;

  void for_each_scans_tracks(std::span<const int64_t> scans, Groups groups, const ProgressSink& progress,
                             const TrackVisitor& visit);
  std::string usual_names(std::vector<MatchedTrack> tracks);
  void add_groups(std::vector<MatchedTrack>& tracks);

  std::shared_ptr<ScanIndex> index_;
  const Pack& pack_;
  Names names_;
  NameThreshold threshold_;
  bool is_usual_;  ///< Whether that is the default threshold.
  std::optional<NameThreshold> usual_threshold_;
  TrackMatcher matcher_;
  int64_t key_;
  bool may_keep_ = true;                                ///< Until that has failed once.
  std::unordered_map<int64_t, int64_t> unkept_groups_;  ///< By track.
};

}  // namespace l1face
