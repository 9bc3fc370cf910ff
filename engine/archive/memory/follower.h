// The thread that keeps a collection up to date: it reads what has changed in small turns, so that the user's changes
// get in between, and does the long work on a connection of its own. Any thread may call any member.
#pragma once

#include <thread>

#include "engine/archive/memory/mirror.h"
#include "engine/archive/memory/tag_reader.h"
#include "engine/archive/questions/review.h"

namespace l1face {

class Follower {
 public:
  /// What it has worked out from an overview, or why it could not.
  struct Results {
    int64_t serial = 0;
    int64_t revision = 0;  ///< The overview's.
    std::vector<OpenQuestion> questions{};
    std::string problem{};
  };

  Follower(const ArchiveSetup& setup, Mirror& mirror, TagReader& tags);
  ~Follower();

  std::shared_ptr<const Results> results() const { return results_.get(); }
  std::shared_ptr<const Index> exemplars() const { return exemplars_.get(); }
  /// Has it look now, rather than in a moment.
  void wake();
  /// The same, and returns when it has nothing left to do but to read tags.
  void wait(const std::stop_token& stop);

 private:
  using Clock = Mirror::Clock;

  void run();
  /// Returns whether there is more to do.
  bool round(bool is_awaited);
  void prune_if_due(const std::shared_ptr<ScanIndex>& index);
  void group_if_due(const std::shared_ptr<ScanIndex>& index, bool is_awaited);
  void list_files(ScanIndex& index);
  void judge_groups(const std::shared_ptr<ScanIndex>& index);
  void read_stale_files();
  void work_out_results(const std::shared_ptr<ScanIndex>& index);
  bool read_days();
  void stop_if_asked() const;

  const ArchiveSetup& setup_;
  Mirror& mirror_;
  TagReader& tags_;
  Latest<Results> results_;
  Latest<Index> exemplars_;

  // The thread's own.
  IndexLink link_;
  bool has_news_ = false;          ///< Of the index, that have not been followed yet.
  Clock::time_point last_news_{};  ///< The epoch before the first round.
  Clock::time_point rests_until_{};
  int64_t grouping_ = 0;  ///< That the exemplars are of.
  Clock::time_point prunes_at_{};
  FileDays days_;
  FileDays unkept_days_;       ///< Those that the index could not take.
  std::set<int64_t> undated_;  ///< Scans.

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::atomic<bool> is_stopping_ = false;
  bool is_woken_ = false;
  uint64_t waits_ = 0;
  uint64_t waits_served_ = 0;
  std::jthread thread_;
};

}  // namespace l1face
