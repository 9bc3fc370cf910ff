#include "samples/server/scan_job.h"

#include <l1face/archive.h>

#include <algorithm>

#include "samples/server/background.h"

namespace l1face::server {
namespace {

constexpr std::chrono::seconds kKeepUpInterval{1};

}  // namespace

ScanJob::ScanJob(Setup setup, Gallery gallery, Collection& collection)
    : setup_(std::move(setup)), gallery_(std::move(gallery)), collection_(collection) {
  if (!setup_.roots.empty()) thread_ = std::jthread([this](const std::stop_token& ending) { run(ending); });
}

bool ScanJob::start(const std::filesystem::path& folder, const ScanSettings& settings) {
  const std::lock_guard lock(mutex_);
  if (wanted_ || (status_ && status_->state == State::running && !status_->is_automatic)) return false;
  wanted_ = {folder, settings};
  status_ = Status{folder};
  stop_.request_stop();
  asked_.notify_all();
  return true;
}

void ScanJob::stop() {
  const std::lock_guard lock(mutex_);
  if (!status_ || status_->state != State::running) return;
  if (std::exchange(wanted_, std::nullopt)) {
    status_->state = State::stopped;
  } else {
    is_declined_ = true;
    stop_.request_stop();
  }
}

std::optional<ScanJob::Status> ScanJob::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

// A turn that has made way for another has nothing more to say.
void ScanJob::show(const std::optional<Status>& status) {
  const std::lock_guard lock(mutex_);
  if (!stop_.stop_requested() || (is_declined_ && !wanted_)) status_ = status;
}

void ScanJob::run(const std::stop_token& ending) {
  yield_to_the_page();
  for (std::unique_lock lock(mutex_); !ending.stop_requested();) {
    const std::optional<FollowedFolder> wanted = std::exchange(wanted_, std::nullopt);
    std::stop_source stop = stop_ = {};
    is_declined_ = false;
    lock.unlock();
    const std::stop_callback end_turn(ending, [&] { stop.request_stop(); });
    if (wanted) {
      add(stop.get_token(), {wanted->path}, {.settings = wanted->settings, .folders = {setup_.exclude}});
    } else {
      keep_up(stop.get_token());
    }
    lock.lock();
    asked_.wait_for(lock, ending, kKeepUpInterval, [&] { return wanted_.has_value(); });
  }
}

void ScanJob::keep_up(const std::stop_token& stop) try {
  collection_.keep_up(setup_.roots, {setup_.exclude}, [&](const std::filesystem::path& folder, const AddOptions& news) {
    return add(stop, {folder, true}, news);
  });
} catch (const std::exception& error) {
  if (std::exchange(last_warning_, error.what()) != error.what() && setup_.warn) setup_.warn(last_warning_);
}

bool ScanJob::add(const std::stop_token& stop, Status status, AddOptions options) {
  const std::optional<Status> earlier = this->status();
  bool has_read_any = true;
  std::vector<std::string> problems;
  const auto note = [&](const Error& error) { problems.emplace_back(error.what()); };
  options.threads = setup_.threads;
  options.folders.note = [&](const std::string& line) { problems.push_back(line); };
  options.progress = [&](double share) {
    if (stop.stop_requested()) throw Error(Errc::cancelled, "stopped");
    status.progress = share;
    show(status);
  };
  try {
    Archive archive(setup_.index, gallery_, setup_.naming);
    if (!options.files) {
      options.files = archive.files_in({status.folder}, note, options.folders);
      collection_.follow(status.folder, options.settings);  // Now, so that it goes on after a restart.
    }
    status.files = options.files->size();
    options.progress(0);
    const AddResult result = archive.add({status.folder}, options);
    has_read_any = !result.files.empty();
    std::ranges::for_each(result.away, note);
    std::ranges::for_each(result.failures, note);
    std::ranges::for_each(result.damaged, note);
    status = {status.folder, status.is_automatic, State::done, 1, status.files, result.decoded};
  } catch (const std::exception& error) {
    status.state = stop.stop_requested() ? State::stopped : State::failed;
    if (status.state == State::failed) problems.insert(problems.begin(), error.what());
  }
  if (status.state == State::stopped) {
    // Any other stop only puts the rest off, and waiting would group the first part by itself.
    if (const std::lock_guard lock(mutex_); !is_declined_) return false;
    try {
      collection_.unfollow(status.folder);
    } catch (const Error& error) {
      note(error);
    }
  }
  shorten(problems);
  status.problems = std::move(problems);
  collection_.wait(stop);  // So that whoever hears that it is done finds the faces.
  const auto is_known = [&](const std::string& line) {
    return earlier && std::ranges::count(earlier->problems, line) > 0;
  };
  const bool is_news = !status.is_automatic || has_read_any || !std::ranges::all_of(status.problems, is_known);
  show(is_news ? status : earlier);
  return status.state != State::stopped;
}

}  // namespace l1face::server
