// Finds out how one folder differs from the index. It asks the file system rather than waits for its notices, which
// neither a network share nor a disk that is plugged in again would give. One thread at a time uses a FolderPoll.
#pragma once

#include <l1face/archive_options.h>

#include <ctime>
#include <map>

#include "engine/archive/reading/folder_rules.h"
#include "engine/core/system.h"

namespace l1face {

class FolderPoll {
 public:
  using Paths = std::vector<std::filesystem::path>;

  explicit FolderPoll(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// The media files that are new or changed, and have been the same for two looks. None, if files have only gone, and
  /// nothing if there is no such news or it is too soon to look. The folders `apart` are left to others.
  std::optional<Paths> look(ScanIndex& index, std::span<const std::string> exclude, const Paths& apart);
  /// Says that the last news has been dealt with. A file that the index still lacks is then passed over until it
  /// changes.
  void settle() { settled_.merge(std::exchange(offered_, {})); }

 private:
  using Clock = std::chrono::steady_clock;
  /// By path. Empty for what is not there.
  using Statuses = std::map<std::string, std::optional<FileStatus>>;

  bool is_due();
  std::optional<Paths> walk(ScanIndex& index, std::span<const std::string> exclude, const Paths& apart);
  void watch_folders(const std::set<std::filesystem::path>& holders, const Statuses& before, std::time_t start);

  std::filesystem::path folder_;
  Statuses folders_;   ///< As they were before the last walk. They tell of every change but an edit in place.
  Statuses restless_;  ///< Files that differ from the index: since the last walk,
  Statuses offered_;   ///< for longer,
  Statuses settled_;   ///< and for good.
  Clock::time_point glances_at_{};
  Clock::time_point walks_at_{};
  Clock::time_point rests_until_{};
  Clock::time_point holds_back_until_{};
};

}  // namespace l1face
