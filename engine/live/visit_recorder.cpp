#include "engine/live/visit_recorder.h"

#include <algorithm>

namespace l1face {
namespace {

/// Each takes about 10 kB of a history, and becomes a template if the visitor is enrolled.
constexpr size_t kViewsAVisit = 3;
/// How long a better view waits to be written, and how far off the end of a killed run's visit may be. Shorter wears a
/// flash disk more.
constexpr std::chrono::seconds kBetterViewInterval{1};
constexpr std::chrono::seconds kStillHereInterval{5};
/// An event waits for its visit to be written, so that whatever was told survives a crash. A disk that is slower than
/// this does not hold up the doorbell.
constexpr std::chrono::seconds kLongestEventWait{1};

VisitTime visit_time(std::chrono::system_clock::time_point clock) {
  return std::chrono::floor<VisitTime::duration>(clock);
}

/// Returns whether `view` has become one of them. Any that is fit to enrol outranks all that are not.
bool offer(FaceView& view, VisitNote::Views& best) {
  FaceSample sample = sample_of(view);
  const float rank = view.look.worth() + (flaw_of(sample).empty() ? 1.0F : 0.0F);
  const auto place = std::ranges::find_if(best, [&](const auto& kept) { return kept->rank < rank; });
  if (place - best.begin() == kViewsAVisit ||
      std::ranges::any_of(best, [&](const auto& kept) { return kept->sample.vector == sample.vector; }))
    return false;
  best.insert(place, std::make_shared<VisitView>(VisitView{std::move(sample), std::move(view.crop), rank}));
  if (best.size() > kViewsAVisit) best.pop_back();
  return true;
}

}  // namespace

FaceSample sample_of(const FaceView& view) {
  return {view.look.embedding, std::nullopt, view.look.quality, view.height, view.look.clarity, view.covering};
}

void VisitRecorder::arrive(const Event& event) {
  Draft draft{{.visit = {event.source, visit_time(event.clock)}}};
  if (auto wrong = drafts_.extract(event.replaced_visit)) {
    draft = std::move(wrong.mapped());
    // Unless a stranger has got a name, their earlier tracks may have shown someone else.
    if (draft.note.name || !event.name) {
      draft.note.views.clear();
      draft.looked_at = {};
      draft.best_worth = 0;
    }
  }
  VisitNote& note = draft.note;
  note.name = event.name;
  if (note.rejected == note.name) note.rejected.reset();
  if (event.unknown != 0) note.unknown = event.unknown;
  draft.sent = {};
  drafts_[event.visit] = std::move(draft);
}

void VisitRecorder::look_at(int64_t track, Draft& draft) {
  const std::shared_ptr<const TrackState> state = stream_.state_of(track);
  if (!state) return;
  const tracking::Evidence& evidence = state->evidence;
  if (const std::pair now(track, evidence.count()); std::exchange(draft.looked_at, now) == now) return;
  if (track == draft.best_track || evidence.best_worth() > draft.best_worth) {
    draft.best_track = track;
    draft.best_worth = evidence.best_worth();
    draft.note.visit.vector = evidence.pooled();
    draft.note.visit.clarity = evidence.clarity();
    draft.note.visit.has_clear_face = state->has_clear_face();
  }
  for (FaceView& view : stream_.pipeline().best_views(track)) draft.has_better_views |= offer(view, draft.note.views);
}

void VisitRecorder::send(Draft& draft) {
  if (draft.note.visit.vector.empty()) return;
  ticket_ = log_.take(draft.note);
  draft.sent = draft.note.visit.seen;
  draft.has_better_views = false;
}

void VisitRecorder::record(std::vector<Event> events, std::span<const TrackedFace> faces,
                           std::chrono::system_clock::time_point clock) {
  // Arrivals come first, since one may take over the visit of the leave before it.
  for (const Event& event : events) {
    if (event.kind == Event::Kind::arrive) arrive(event);
  }
  for (const TrackedFace& face : faces) {
    const auto found = drafts_.find(presence_.visit_of(face));
    if (found == drafts_.end()) continue;
    Draft& draft = found->second;
    draft.note.visit.seen = visit_time(clock);
    look_at(face.track, draft);
    if (abs(draft.note.visit.seen - draft.sent) >= (draft.has_better_views ? kBetterViewInterval : kStillHereInterval))
      send(draft);
  }
  for (Event& event : events) {
    if (const auto gone = drafts_.find(event.visit); gone != drafts_.end() && event.kind == Event::Kind::leave) {
      gone->second.note.visit.seen = visit_time(event.clock);
      gone->second.note.is_present = false;
      send(gone->second);
      drafts_.erase(gone);
    }
    held_.push_back({std::move(event), ticket_, Clock::now() + kLongestEventWait});
  }
}

std::vector<Event> VisitRecorder::take_events(bool may_wait) {
  std::vector<Event> events;
  for (; !held_.empty(); held_.pop_front()) {
    HeldEvent& held = held_.front();
    if (!log_.wait(held.ticket, may_wait ? held.deadline : Clock::time_point()) && Clock::now() < held.deadline) break;
    events.push_back(std::move(held.event));
  }
  return events;
}

void VisitRecorder::reject_name(const TrackedFace& face) {
  const auto found = drafts_.find(presence_.visit_of(face));
  if (found == drafts_.end() || !face.name) return;
  found->second.note.rejected = std::exchange(found->second.note.name, std::nullopt);
  send(found->second);
}

int64_t VisitRecorder::id_of(const TrackedFace& face) const {
  const auto found = drafts_.find(presence_.visit_of(face));
  return found == drafts_.end() || found->second.note.link->is_erased ? 0 : found->second.note.link->id.load();
}

}  // namespace l1face
