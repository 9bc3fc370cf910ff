// A scan index as seen with one gallery: its faces, and who they are. It decodes nothing.
//
// It reads a few thousand tracks at a time, and holds no lock in between. What it has had to work out, it keeps in the
// index if that is free to be written, and it answers all the same if not.
#pragma once

#include <unordered_set>

#include "engine/archive/questions/group_verdicts.h"

namespace l1face {

class Catalogue {
 public:
  /// Gets a scan's place in the list, and its faces. Returns whether to go on.
  using Visitor = std::function<bool(size_t, FileFaces)>;
  /// The groups' verdicts by the default options, which the index keeps, and by the catalogue's own.
  struct Judgement {
    KeptVerdicts usual;
    std::vector<GroupVerdict> own;
    bool is_kept = false;
  };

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
  const Likeness& likeness() const { return namer_.enrolled().likeness(); }
  /// For a roster that is no gallery's.
  void keep_no_matches() { may_keep_ = is_of_gallery_ = false; }

  /// Faces are sure to have their groups only after group().
  void for_each_scan(std::span<const int64_t> scans, const ProgressSink& progress, const Visitor& visit);
  FileFaces faces(int64_t scan);

  /// All in which `person` appears or, with `maybe`, may appear, and some more.
  std::unordered_set<int64_t> pictures_with(int64_t person, bool maybe);
  Groups groups() const { return {*index_, names_.groups, unkept_}; }

  /// Groups the tracks that have no group yet, starting with those of `first`, in that order. With `must_keep`, it
  /// waits for its turn to write.
  void group(std::span<const int64_t> first, bool must_keep, const ProgressSink& progress);

  /// Groups have their names only after this.
  void name_groups(const ProgressSink& progress = {}) { adopt(judge(progress)); }
  /// Its two steps. Another catalogue with the same options may take the second, also after the files have changed.
  Judgement judge(const ProgressSink& progress);
  void adopt(Judgement judgement);
  const Judgement& judgement() const { return judgement_; }
  /// Whether that is of the files as they are now.
  bool is_judged() { return judgement_.usual.key == verdicts_key(); }

 private:
  using TrackVisitor = std::function<bool(size_t, std::span<const MatchedTrack>)>;

  /// Without `with_groups`, each is named by its own evidence.
  void for_each_scans_tracks(std::span<const int64_t> scans, bool with_groups, const ProgressSink& progress,
                             const TrackVisitor& visit);
  std::string usual_names(std::vector<MatchedTrack> tracks);
  void add_groups(std::vector<MatchedTrack>& tracks);
  int64_t verdicts_key();

  std::shared_ptr<ScanIndex> index_;
  const Pack& pack_;
  Names names_;
  NamingOptions naming_;
  Namer namer_;
  std::optional<Namer> usual_namer_;
  TrackMatcher matcher_;
  int64_t key_;
  Judgement judgement_;
  bool may_keep_ = true;  ///< Until that has failed once.
  bool is_of_gallery_ = true;
  std::vector<GroupedTrack> unkept_;  ///< By track.
};

}  // namespace l1face
