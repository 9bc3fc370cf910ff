#include "engine/archive/memory/follower.h"

#include <l1face/preview.h>

#include "engine/archive/changes/pruning.h"
#include "engine/archive/questions/similar_faces.h"
#include "engine/archive/store/file_identity.h"

namespace l1face {
namespace {
using namespace std::chrono_literals;

/// How soon another program's change shows. Each look costs a few system calls.
constexpr auto kLookInterval = 250ms;
/// How long a change may have to wait for its turn.
constexpr auto kTurnLength = 50ms;
/// How often a long read shows what it has so far. An overview of a million faces takes a tenth of a second to make.
constexpr auto kPublishInterval = 1s;
/// While a scan keeps changing the index, reading it again takes at most one part of the time in so many.
constexpr int kRestFactor = 5;
/// Groups that have numbers never merge by themselves, so tracks wait until they are many, or no more come.
constexpr int64_t kTracksWorthGrouping = 2000;
constexpr auto kQuietBeforeGrouping = 60s;
constexpr auto kPruneInterval = 1h;
/// Days are read for so long before changes are looked for again.
constexpr auto kDaysLength = 500ms;

}  // namespace

Follower::Follower(const ArchiveSetup& setup, Mirror& mirror, TagReader& tags)
    : setup_(setup),
      mirror_(mirror),
      tags_(tags),
      exemplars_(Index(setup.stills.models().dim())),
      link_(setup.index),
      thread_([this] { run(); }) {}

Follower::~Follower() {
  is_stopping_ = true;
  wake();
}

void Follower::wake() {
  const std::lock_guard lock(mutex_);
  is_woken_ = true;
  changed_.notify_all();
}

void Follower::wait(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const uint64_t ticket = ++waits_;
  is_woken_ = true;
  changed_.notify_all();
  changed_.wait(lock, stop, [&] { return waits_served_ >= ticket; });
}

void Follower::stop_if_asked() const {
  if (is_stopping_) throw Error(Errc::cancelled, "stopped");
}

void Follower::run() {
  uint64_t waits = 0;
  for (std::unique_lock lock(mutex_); !is_stopping_;) {
    const bool is_awaited = std::exchange(waits, waits_) != waits_;
    is_woken_ = false;
    lock.unlock();
    bool has_more = false;
    try {
      has_more = round(is_awaited);
    } catch (const std::exception& error) {
      has_news_ = true;
      if (const auto last = results(); last->problem != error.what())
        results_.set({last->serial + 1, 0, last->questions, error.what()});
    }
    lock.lock();
    if (has_more) continue;
    waits_served_ = waits;
    changed_.notify_all();
    lock.unlock();
    has_more = tags_.read_some(mirror_.overview()->files);
    lock.lock();
    if (!has_more) changed_.wait_for(lock, kLookInterval, [&] { return is_woken_; });
  }
}

bool Follower::round(bool is_awaited) {
  const std::shared_ptr<ScanIndex> index = link_.current();
  if (index) {
    prune_if_due(index);
    group_if_due(index, is_awaited);
  }
  const Clock::time_point start = Clock::now();
  {
    const auto turn = mirror_.turn();
    mirror_.look();
    if (mirror_.take_news_of_index()) std::tie(has_news_, last_news_) = std::pair(true, start);
  }
  const bool follows_news = index && has_news_ && (is_awaited || start >= rests_until_);
  if (follows_news) list_files(*index);
  if (index && !has_news_) judge_groups(index);
  read_stale_files();
  work_out_results(index);
  if (follows_news) rests_until_ = start + kRestFactor * (Clock::now() - start);
  undated_.merge(tags_.take_undated());
  const bool has_more_days = read_days();
  const auto turn = mirror_.turn();
  return has_more_days || (index && is_awaited && mirror_.awaits_judgement());
}

void Follower::prune_if_due(const std::shared_ptr<ScanIndex>& index) {
  if (Clock::now() < prunes_at_ || !index->is_writable()) return;
  prunes_at_ = Clock::now() + kPruneInterval;
  prune(setup_, index, kGracePeriod);
}

void Follower::group_if_due(const std::shared_ptr<ScanIndex>& index, bool is_awaited) {
  const int64_t waiting = index->last_track() - index->last_grouped_track();
  const bool is_quiet = last_news_ == Clock::time_point() || Clock::now() - last_news_ > kQuietBeforeGrouping;
  if (waiting > 0 && index->is_writable() && (is_awaited || is_quiet || waiting >= kTracksWorthGrouping))
    setup_.catalogue(index).group({}, true, [this](double /*share*/) { stop_if_asked(); });
}

void Follower::list_files(ScanIndex& index) {
  has_news_ = false;
  auto files = std::make_shared<FileList>(l1face::list_files(index));
  days_ = index.pictures().days();
  days_.insert(unkept_days_.begin(), unkept_days_.end());
  files->set_days(days_);
  const FileDays current = index.pictures().days(true);
  for (const FileEntry& file : files->entries) {
    if (!current.contains(file.scan.picture) && !unkept_days_.contains(file.scan.picture))
      undated_.insert(file.scan.id);
  }
  const auto turn = mirror_.turn();
  if (mirror_.has_index()) mirror_.set_files(std::move(files), true);
}

// The mirror keeps the verdicts, on its own connection, so that this is no news of the index.
void Follower::judge_groups(const std::shared_ptr<ScanIndex>& index) {
  if (const auto turn = mirror_.turn(); !mirror_.awaits_judgement()) return;
  const Clock::time_point start = Clock::now();
  Catalogue::Judgement judgement = setup_.catalogue(index).judge([this](double /*share*/) { stop_if_asked(); });
  const Clock::duration took = Clock::now() - start;
  const auto turn = mirror_.turn();
  mirror_.look();
  if (mirror_.awaits_judgement()) mirror_.adopt(std::move(judgement), took);
}

void Follower::read_stale_files() {
  for (Clock::time_point published = Clock::now();;) {
    stop_if_asked();
    const auto turn = mirror_.turn();
    mirror_.look();
    mirror_.catch_up(Clock::now() + kTurnLength);
    if (mirror_.is_stale() && Clock::now() - published < kPublishInterval) continue;
    mirror_.publish();
    if (!mirror_.is_stale()) return;
    published = Clock::now();
  }
}

void Follower::work_out_results(const std::shared_ptr<ScanIndex>& index) {
  auto turn = mirror_.turn();
  const int64_t grouping = mirror_.grouping();
  const std::shared_ptr<const Overview> overview = mirror_.overview();
  turn.unlock();
  if (results()->revision == overview->revision) return;

  const size_t dim = setup_.stills.models().dim();
  if (grouping != grouping_) exemplars_.set(index ? exemplars_of(*index, [this] { stop_if_asked(); }) : Index(dim));
  grouping_ = grouping;
  Results next{results()->serial + 1, overview->revision};
  if (index != nullptr) {
    Catalogue catalogue = setup_.catalogue(index);
    next.questions = open_questions(*overview, catalogue);
  }
  results_.set(std::move(next));
}

// They are written in the mirror's turn, on its connection, so that this is no news of the index.
bool Follower::read_days() {
  const std::shared_ptr<const FileList> files = mirror_.overview()->files;
  if (undated_.empty()) return false;
  FileDays days;
  for (const Clock::time_point start = Clock::now(); !undated_.empty() && Clock::now() - start < kDaysLength;) {
    const std::optional<size_t> place = files->place_of(undated_.extract(undated_.begin()).value());
    if (!place) continue;
    const FileEntry& file = files->entries[*place];
    if (state_of(file.path, file.stamp) == FileState::unchanged) days[file.scan.picture] = day_taken(file.path);
  }
  for (const auto& [picture, day] : days) days_[picture] = day;
  std::shared_ptr<FileList> dated;
  if (undated_.empty()) {
    dated = std::make_shared<FileList>(*files);
    dated->set_days(days_);
  }
  const auto turn = mirror_.turn();
  if (!mirror_.has_index() || mirror_.overview()->files != files) return true;
  ScanIndex& index = mirror_.catalogue().index();
  if (!days.empty() && !index.write_if_free([&] { index.pictures().add_days(days); })) unkept_days_.merge(days);
  if (dated) mirror_.set_files(std::move(dated), false);
  return true;
}

}  // namespace l1face
