// A collection's contents, kept in step with its two files. The editor and the follower take turns with it, and each
// turn may publish a new Overview. A file whose faces may have changed is stale, and keeps the old ones until it is
// read.
#pragma once

#include "engine/archive/changes/editor.h"
#include "engine/archive/memory/sharing.h"
#include "engine/archive/questions/overview.h"
#include "engine/archive/store/index_link.h"

namespace l1face {

class Mirror {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Mirror(const ArchiveSetup& setup);

  /// Any thread may call this. All else needs the turn.
  std::shared_ptr<const Overview> overview() const { return overview_.get(); }
  [[nodiscard]] std::unique_lock<FairMutex> turn() { return std::unique_lock(turn_); }

  /// Takes in the gallery as it is now, and an index that has come or gone.
  void look();
  bool has_index() const { return catalogue_.has_value(); }
  /// Throws Errc::not_found without an index.
  Catalogue& catalogue();
  /// Whether anyone else has written to the index since this was last asked.
  bool take_news_of_index();
  /// Whether the groups' names are from before a change. Until adopt() gets new ones, they keep those.
  bool awaits_judgement() { return catalogue_ && !catalogue_->is_judged(); }
  /// `took` is how long making it did.
  void adopt(Catalogue::Judgement judgement, Clock::duration took);
  /// Goes up when the tracks that stand for groups may have changed.
  int64_t grouping() const { return grouping_; }

  /// With `is_news`, every file becomes stale. Otherwise, the list differs only in its days.
  void set_files(std::shared_ptr<const FileList> files, bool is_news);
  /// The catalogue as the files are now, for a change. Null without an index.
  Catalogue* fresh_catalogue();
  /// Reads again what a change has touched, and publishes it. Other files follow, the subject's first, while the change
  /// that began at `start` has time left.
  void show(const Deed& deed, Clock::time_point start, std::optional<Who> subject = {});
  /// Reads stale files, those of `first` before the others, until they or the time run out. It always reads some.
  void catch_up(Clock::time_point until, std::span<const size_t> first = {});
  bool is_stale() const { return stale_count_ > 0; }
  /// Does nothing if nothing has changed.
  void publish();

 private:
  void make_stale();
  void judge_if_quick();
  void read(std::span<const size_t> places);

  const ArchiveSetup& setup_;
  FairMutex turn_;
  Latest<Overview> overview_;

  IndexLink link_;
  std::shared_ptr<ScanIndex> index_;
  std::optional<Catalogue> catalogue_;
  std::optional<int64_t> gallery_serial_;
  uint64_t gallery_digest_ = 0;
  std::optional<int64_t> index_revision_;
  int64_t grouping_ = 0;
  bool is_quick_to_judge_ = false;

  OverviewParts contents_;
  bool has_changed_ = true;
  bool has_files_ = false;
  std::vector<bool> stale_;
  size_t stale_count_ = 0;
  size_t next_ = 0;  ///< Where catching up goes on, so that no file is always the last.
};

}  // namespace l1face
