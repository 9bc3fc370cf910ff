// Scans one file at a time for the preview of its blurred copy, in the background. Any thread may call any member.
#pragma once

#include <l1face/collection.h>

#include <mutex>
#include <thread>

namespace l1face::server {

class HidingJob {
 public:
  struct Status {
    int64_t file = 0;
    bool is_running = false;
    double progress = 0;
    std::string problem{};
  };

  /// `collection` must outlive the job.
  explicit HidingJob(Collection& collection) : collection_(collection) {}

  /// Gives up the scan of any other file.
  void start(int64_t file);
  Status status() const;

 private:
  void show(Status status);

  Collection& collection_;
  std::mutex starting_;
  mutable std::mutex mutex_;
  Status status_;
  std::jthread thread_;
};

}  // namespace l1face::server
