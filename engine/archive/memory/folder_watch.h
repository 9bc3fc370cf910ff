// The folders that an index follows, and what is new in them. Collection describes it. Any thread may call any member.
#pragma once

#include <l1face/browsing.h>

#include <mutex>

#include "engine/archive/changes/setup.h"
#include "engine/archive/memory/folder_poll.h"
#include "engine/archive/store/index_link.h"

namespace l1face {

class FolderWatch {
 public:
  explicit FolderWatch(const ArchiveSetup& setup) : setup_(setup), link_(setup.index), polling_link_(setup.index) {}

  /// Without settings, the folder is not followed.
  void say(const std::filesystem::path& folder, const std::optional<ScanSettings>& settings);
  std::vector<FollowedFolder> followed();
  void keep_up(std::span<const std::filesystem::path> roots, const FolderOptions& options, const FolderNewsSink& sink);

 private:
  const ArchiveSetup& setup_;
  std::mutex mutex_;
  IndexLink link_;

  std::mutex polling_;  ///< For the rest. It is held for as long as a scan takes.
  IndexLink polling_link_;
  std::weak_ptr<ScanIndex> polled_;
  std::map<std::filesystem::path, FolderPoll> polls_;
};

}  // namespace l1face
