#include "samples/server/scan_job.h"

#include <l1face/archive.h>

#include <algorithm>

#include "samples/server/background.h"

namespace l1face::server {

ScanJob::ScanJob(std::filesystem::path index, Gallery gallery, const NamingOptions& naming, int threads,
                 const Collection& collection)
    : index_(std::move(index)),
      gallery_(std::move(gallery)),
      naming_(naming),
      threads_(threads),
      collection_(collection) {}

bool ScanJob::start(const std::filesystem::path& folder, const ScanSettings& settings) {
  const std::lock_guard lock(mutex_);
  if (status_ && status_->state == State::running) return false;
  thread_ = std::jthread([this, folder, settings](const std::stop_token& stop) { run(stop, {folder}, settings); });
  status_ = Status{folder};
  return true;
}

void ScanJob::stop() {
  const std::lock_guard lock(mutex_);
  thread_.request_stop();
}

std::optional<ScanJob::Status> ScanJob::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void ScanJob::show(const Status& status) {
  const std::lock_guard lock(mutex_);
  status_ = status;
}

void ScanJob::run(const std::stop_token& stop, Status status, const ScanSettings& settings) {
  yield_to_the_page();
  std::vector<std::string> problems;
  const auto note = [&](const Error& error) { problems.emplace_back(error.what()); };
  const auto progress = [&](double share) {
    if (stop.stop_requested()) throw Error(Errc::cancelled, "stopped");
    status.progress = share;
    show(status);
  };
  try {
    Archive archive(index_, gallery_, naming_);
    const std::vector<std::filesystem::path> files =
        archive.files_in({status.folder}, note, {.note = [&](const std::string& line) { problems.push_back(line); }});
    status.files = files.size();
    progress(0);
    const AddResult result =
        archive.add({status.folder}, {.settings = settings, .threads = threads_, .progress = progress, .files = files});
    std::ranges::for_each(result.away, note);
    std::ranges::for_each(result.failures, note);
    std::ranges::for_each(result.damaged, note);
    status = {status.folder, State::done, 1, status.files, result.decoded};
  } catch (const std::exception& error) {
    status.state = stop.stop_requested() ? State::stopped : State::failed;
    if (status.state == State::failed) problems.insert(problems.begin(), error.what());
  }
  shorten(problems);
  status.problems = std::move(problems);
  collection_.wait(stop);  // So that whoever hears that it is done finds the faces.
  show(status);
}

}  // namespace l1face::server
