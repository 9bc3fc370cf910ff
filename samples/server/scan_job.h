// Adds one folder at a time to the index, in the background: those that it is asked to, and in between whatever is new
// in the followed ones. Any thread may call any member.
#pragma once

#include <l1face/collection.h>

#include <condition_variable>
#include <mutex>
#include <thread>

namespace l1face::server {

class ScanJob {
 public:
  enum class State { running, done, stopped, failed };
  struct Status {
    std::filesystem::path folder;
    bool is_automatic = false;
    State state = State::running;
    double progress = 0;
    size_t files = 0;
    size_t added = 0;
    std::vector<std::string> problems{};
  };
  struct Setup {
    std::filesystem::path index;
    std::vector<std::filesystem::path> roots;  ///< Nothing outside them is followed.
    std::vector<std::string> exclude;
    NamingOptions naming;
    int threads = 0;
    WarningSink warn;
  };

  /// `collection` is of the same index, and must outlive the job.
  ScanJob(Setup setup, Gallery gallery, Collection& collection);

  /// Adds the folder, and follows it from then on. Returns false while another that was asked for is being added.
  bool start(const std::filesystem::path& folder, const ScanSettings& settings);
  /// The folder that is being added is no longer followed, or it would go on at once.
  void stop();
  /// Of the latest folder, if there was one. An automatic scan that ends with nothing new to say does not count.
  std::optional<Status> status() const;

 private:
  void run(const std::stop_token& ending);
  void keep_up(const std::stop_token& stop);
  /// Returns whether it came to an end by itself.
  bool add(const std::stop_token& stop, Status status, AddOptions options);
  void show(const std::optional<Status>& status);

  const Setup setup_;
  const Gallery gallery_;
  Collection& collection_;
  std::string last_warning_;  ///< The thread's own.

  mutable std::mutex mutex_;
  std::condition_variable_any asked_;
  std::optional<FollowedFolder> wanted_;
  std::optional<Status> status_;
  std::stop_source stop_;     ///< Of the present turn.
  bool is_declined_ = false;  ///< Whether it is the user who has stopped that.
  std::jthread thread_;
};

}  // namespace l1face::server
