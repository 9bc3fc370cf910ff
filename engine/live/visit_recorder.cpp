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
/// A view has to be so many times better to get a new scene, since each takes a search of the whole picture.
constexpr float kBetterSceneGain = 1.1F;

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

void VisitRecorder::look_at(const Sight& sight, Draft& draft, const SceneOf& scene_of) {
  const std::shared_ptr<const TrackState> state = stream_.state_of(sight.track);
  const tracking::Evidence& evidence = state->evidence;
  if (const std::pair now(sight.track, evidence.count()); std::exchange(draft.looked_at, now) == now) return;
  VisitNote& note = draft.note;
  if (std::exchange(draft.starts_over, false)) {
    note.views.clear();
    draft.best_worth = draft.scene_rank = 0;
  }
  if (sight.track == draft.best_track || evidence.best_worth() > draft.best_worth) {
    draft.best_track = sight.track;
    draft.best_worth = evidence.best_worth();
    note.visit.vector = evidence.pooled();
    note.visit.clarity = evidence.clarity();
  }
  note.visit.has_plain_look = state->has_plain_look || (note.visit.has_plain_look && !note.views.empty());
  for (FaceView& view : stream_.pipeline().best_views(sight.track)) draft.has_better_views |= offer(view, note.views);
  if (note.views.empty() || note.views.front()->rank <= draft.scene_rank * kBetterSceneGain) return;
  draft.scene_rank = note.views.front()->rank;
  note.scene = scene_of(sight);
}

void VisitRecorder::send(Draft& draft) {
  ticket_ = log_.notes().add(draft.note);
  draft.note.scene.reset();
  draft.sent = draft.note.visit.seen;
  draft.has_better_views = false;
}

void VisitRecorder::see(std::span<const Sight> sights, std::chrono::system_clock::time_point clock,
                        const SceneOf& scene_of) {
  for (const Sight& sight : sights) {
    Draft& draft = drafts_[presence_.visit_of(sight.track)];
    draft.note.visit.seen = visit_time(clock);
    if (draft.note.views.empty() || !presence_.is_newcomer(sight.track)) look_at(sight, draft, scene_of);
    const auto interval = draft.has_better_views ? kBetterViewInterval : kStillHereInterval;
    if (draft.note.arrivals > 0 && abs(draft.note.visit.seen - draft.sent) >= interval) send(draft);
  }
}

void VisitRecorder::record(std::vector<Event> events) {
  for (size_t i = 0; i < events.size(); ++i) {
    Event& event = events[i];
    Draft& draft = drafts_.at(event.visit);
    VisitNote& note = draft.note;
    if (event.kind == Event::Kind::arrive) {
      note.visit.camera = event.source;
      note.visit.arrived = visit_time(event.clock);
      // Whoever has lost a name may not be the one whom the earlier tracks showed.
      if (std::exchange(note.name, event.name))
        std::tie(draft.starts_over, draft.looked_at) = std::tuple(true, std::pair(0, 0));
      note.maybe = event.maybe;
      ++note.arrivals;
      send(draft);
    } else if (i + 1 == events.size() || events[i + 1].replaced_visit != event.visit) {
      note.visit.seen = visit_time(event.clock);
      note.is_present = false;
      send(draft);
    }
    // Memory is never slow, though its thread may have to wait for a core.
    const Clock::time_point deadline = Clock::now() + (log_.days() ? kLongestEventWait : std::chrono::minutes(1));
    held_.push_back({std::move(event), note.link, draft.told, ticket_, deadline});
  }
  std::erase_if(drafts_, [&](const auto& entry) { return !presence_.is_on(entry.first); });
}

void VisitRecorder::note_scenery(int64_t track) {
  for (auto& [id, draft] : drafts_) draft.note.visit.is_scenery |= draft.best_track == track;
}

std::vector<Event> VisitRecorder::take_events(bool may_wait) {
  std::vector<Event> events;
  for (; !held_.empty(); held_.pop_front()) {
    auto& [event, link, told, ticket, deadline] = held_.front();
    if (!log_.notes().wait(ticket, may_wait ? deadline : Clock::time_point()) && Clock::now() < deadline) break;
    if (event.kind == Event::Kind::arrive) {
      if (link->id == 0 || (!event.name && link->stranger == 0)) log_.hurry(*link);
      if (event.replaced_visit != 0) std::tie(event.replaces, event.replaced_visit) = std::tie(told->label, told->id);
      const int64_t unknown = event.name ? 0 : link->stranger.load();
      *told = {link->id, unknown, label_of(event.name, unknown)};
    }
    event.visit = told->id;
    event.unknown = told->unknown;
    events.push_back(std::move(event));
  }
  return events;
}

VisitRecorder::Told VisitRecorder::told_of(int64_t track) const {
  const auto found = drafts_.find(presence_.visit_of(track));
  if (found == drafts_.end()) return {};
  Told told = *found->second.told;
  if (const VisitNote::Link& link = *found->second.note.link; !link.is_written || link.is_erased) told.id = 0;
  return told;
}

}  // namespace l1face
