// Adds one folder at a time to the index, in the background. Any thread may call any member.
#pragma once

#include <l1face/collection.h>

#include <mutex>
#include <thread>

namespace l1face::server {

class ScanJob {
 public:
  enum class State { running, done, stopped, failed };
  struct Status {
    std::filesystem::path folder;
    State state = State::running;
    double progress = 0;
    size_t files = 0;
    size_t added = 0;
    std::vector<std::string> problems{};
  };

  /// `collection` is of the same index, and must outlive the job.
  ScanJob(std::filesystem::path index, Gallery gallery, const NamingOptions& naming, int threads,
          const Collection& collection);

  /// Returns false while another folder is being added.
  bool start(const std::filesystem::path& folder, const ScanSettings& settings);
  void stop();
  /// Of the latest folder, if there was one.
  std::optional<Status> status() const;

 private:
  void run(const std::stop_token& stop, Status status, const ScanSettings& settings);
  void show(const Status& status);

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
