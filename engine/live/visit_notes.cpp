#include "engine/live/visit_notes.h"

#include <algorithm>

namespace l1face {
namespace {

// These bound the memory while the file cannot be written. The oldest go first.
/// At a third of a megabyte each.
constexpr size_t kMostWaitingVisits = 200;
/// At a whole frame each.
constexpr size_t kMostWaitingScenes = 24;

void add_note(NoteQueue::Notes& notes, VisitNote note) {
  if (const auto earlier = std::ranges::find(notes, note.link, &VisitNote::link); earlier != notes.end()) {
    if (!note.scene) note.scene = std::move(earlier->scene);
    *earlier = std::move(note);
    return;
  }
  notes.push_back(std::move(note));
  for (size_t i = 0; i + kMostWaitingScenes < notes.size(); ++i) {
    if (std::optional<Scene>& scene = notes[i].scene) scene->picture.reset();
  }
  if (notes.size() <= kMostWaitingVisits) return;
  // One that is in the table stays, or nothing would say that they have left.
  notes.erase(std::ranges::min_element(notes, {}, [](const VisitNote& it) { return it.link->is_written.load(); }));
}

}  // namespace

int64_t NoteQueue::add(const VisitNote& note) {
  const std::lock_guard lock(mutex_);
  add_note(waiting_, note);
  changed_.notify_all();
  return ++taken_;
}

bool NoteQueue::wait(int64_t ticket, std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  return changed_.wait_until(lock, deadline, [&] { return written_ >= ticket; });
}

void NoteQueue::write_all(const std::function<void(const Notes&)>& write) {
  std::unique_lock lock(mutex_);
  Notes notes = std::exchange(waiting_, {});
  const int64_t ticket = taken_;
  lock.unlock();
  try {
    if (!notes.empty()) write(notes);
  } catch (...) {
    lock.lock();
    for (VisitNote& later : waiting_) add_note(notes, std::move(later));
    waiting_ = std::move(notes);
    throw;
  }
  lock.lock();
  written_ = ticket;
  changed_.notify_all();
}

bool NoteQueue::rest(std::chrono::milliseconds time, bool until_a_note) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, time, [&] { return is_closed_ || (until_a_note && !waiting_.empty()); });
  return !is_closed_;
}

void NoteQueue::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

}  // namespace l1face
