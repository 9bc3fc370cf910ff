#include "samples/server/hiding_job.h"

#include "samples/server/background.h"

namespace l1face::server {

void HidingJob::start(int64_t file) {
  const std::lock_guard turn(starting_);
  if (const Status now = status(); now.is_running && now.file == file) return;
  thread_ = {};
  show({file, true});
  thread_ = std::jthread([this, file](const std::stop_token& stop) {
    yield_to_the_page();
    try {
      collection_.scan_for_hiding(file, [&](double share) {
        if (stop.stop_requested()) throw Error(Errc::cancelled, "stopped");
        show({file, true, share});
      });
      show({file, false, 1});
    } catch (const std::exception& error) {
      show({file, false, 0, error.what()});
    }
  });
}

HidingJob::Status HidingJob::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void HidingJob::show(Status status) {
  const std::lock_guard lock(mutex_);
  status_ = std::move(status);
}

}  // namespace l1face::server
