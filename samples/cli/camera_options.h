// The options that say what cameras are called and ignore, and where their visits go, for `live` and `serve`.
#pragma once

#include <l1face/watch.h>

#include <set>

#include "samples/cli/command.h"

namespace l1face::cli {

class CameraFlags {
 public:
  /// Gives `verb` its options, which parse into this object.
  void add_to(Command& verb);
  /// For WatchOptions::cameras. Throws a UsageError if the options make no sense for so many sources.
  std::vector<CameraOptions> cameras(size_t sources) const;
  /// Empty without --history.
  const std::filesystem::path& history_file() const { return history_; }
  /// Opens that file, unless it is one of `others`, and says for how long it keeps visits. Without a file, the history
  /// is in memory. If it `has_links`, which outlast the run, its ids are then not those of an earlier run.
  History history(const Gallery& gallery, const NamingOptions& naming, std::span<const std::filesystem::path> others,
                  bool has_links = false) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::string> zones_;
  std::vector<std::string> leave_times_;
  std::vector<std::string> trusted_;
  std::filesystem::path history_;
  int days_ = 0;
  bool trusts_any_certificate_ = false;
};

/// For WatchOptions::on_status: gives a line to each change in a source's trouble.
class SourceReporter {
 public:
  void report(const std::string& title, const SourceStatus& status);
  /// Whether a file has ended early.
  bool saw_damage() const { return saw_damage_; }

 private:
  std::set<std::string> troubled_;
  bool saw_damage_ = false;
};

}  // namespace l1face::cli
