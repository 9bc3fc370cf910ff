// Writes what a search has found as a file for another program, in the background and one at a time. Any thread may
// call any member.
#pragma once

#include <l1face/archive.h>
#include <l1face/collection.h>

#include <mutex>
#include <thread>

#include "samples/server/socket.h"

namespace l1face::server {

enum class ExportKind { csv, edl, reel, xmp, blurred, originals };
inline constexpr std::array kExportKindNames{"csv", "edl", "reel", "xmp", "blurred", "originals"};

class ExportJob {
 public:
  enum class State { running, done, stopped, failed };

  struct Status {
    ExportKind kind = ExportKind::csv;
    State state = State::running;
    double progress = 0;
    std::vector<std::string> problems{};
    std::string file_name{};  ///< Of the result, if there is one to download.
    /// The result, which has no name on the disk, and so cannot outlast the server.
    std::shared_ptr<const Descriptor> file{};
  };

  /// `collection` must outlive the job.
  ExportJob(std::filesystem::path index, Gallery gallery, const NamingOptions& naming, int threads,
            const Collection& collection);

  /// Drops the last result. Returns false if one is still being made.
  bool start(ExportKind kind, const Search& search);
  /// Drops the result too.
  void stop();
  std::optional<Status> status() const;

 private:
  void run(const std::stop_token& stop, ExportKind kind, const Search& search);
  Query query_for(Search search, Status& status) const;

  const std::filesystem::path index_;
  const Gallery gallery_;
  const NamingOptions naming_;
  const int threads_;
  const Collection& collection_;

  mutable std::mutex mutex_;
  std::optional<Status> status_;
  std::jthread thread_;
};

}  // namespace l1face::server
