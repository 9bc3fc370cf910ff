#include "engine/archive/reading/stretch_runner.h"

#include <atomic>
#include <thread>

#include "engine/archive/reading/stretch_joiner.h"

namespace l1face {
namespace {

/// Bounds the memory and the open files while one stretch is slow, and also the cores that one video can use.
constexpr size_t kMostAhead = 128;
constexpr std::chrono::milliseconds kAheadPause{20};

/// Joins stretches as they come, in any order, and holds only those that wait for an earlier one.
class JoiningQueue {
 public:
  explicit JoiningQueue(const Pack& pack) : joiner_(pack) {}

  /// A stretch that could not be read is an empty record, which meets nothing.
  void add(size_t number, StretchRecord stretch) {
    const std::lock_guard lock(mutex_);
    waiting_.emplace(number, std::move(stretch));
    while (!is_broken_ && waiting_.contains(joined_) && waiting_.contains(joined_ + 1)) {
      is_broken_ = !meet(waiting_.at(joined_), waiting_.at(joined_ + 1));
      if (!is_broken_) joiner_.add(waiting_.extract(joined_++).mapped());
    }
  }

  bool is_broken() const { return is_broken_; }
  size_t joined() const { return joined_; }
  // These are for when all have been added.
  StretchRecord take_last() { return std::move(waiting_.at(joined_)); }
  ScanRecord finish(StretchRecord last) {
    if (joined_ == 0) return std::move(last.record);
    joiner_.add(last);
    return joiner_.finish();
  }

 private:
  std::mutex mutex_;
  StretchJoiner joiner_;
  std::map<size_t, StretchRecord> waiting_;
  std::atomic<size_t> joined_ = 0;
  std::atomic<bool> is_broken_ = false;
};

}  // namespace

ScanRecord record_stretches(const std::filesystem::path& file, std::span<const Stretch> stretches,
                            const StretchRecorder& record, const Pack& pack, SharedParts& cores,
                            const ProgressSink& progress) {
  if (stretches.size() == 1) return record(stretches.front(), progress).record;
  JoiningQueue queue(pack);
  std::vector<double> weights(stretches.size());
  std::ranges::transform(stretches, weights.begin(), &Stretch::bytes);
  const auto work = [&](size_t number, const ProgressSink& part_progress) {
    while (!queue.is_broken() && number > queue.joined() + kMostAhead) {
      part_progress(0);
      std::this_thread::sleep_for(kAheadPause);
    }
    if (queue.is_broken()) return;
    StretchRecord stretch;
    try {
      stretch = record(stretches[number], part_progress);
    } catch (const Error& error) {
      if (error.code() != Errc::bad_format || error.file() != file) throw;
    }
    queue.add(number, std::move(stretch));
  };
  cores.run(weights, work, progress);
  if (!queue.is_broken()) return queue.finish(queue.take_last());

  Stretch rest = stretches[queue.joined()];
  rest.read.to = stretches.back().read.to;
  rest.read.overlaps = false;
  return queue.finish(record(rest, progress));
}

}  // namespace l1face
