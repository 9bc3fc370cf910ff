#include "engine/live/presence.h"

#include <algorithm>

namespace l1face {

void Presence::see(const TrackedFace& face, const Moment& now) {
  const auto waited = nameless_since_.find(face.track);
  const Moment first = waited != nameless_since_.end() ? waited->second : now;
  const auto [entry, is_new] = visits_.try_emplace({face.name, face.unknown}, Visit{first, now, face.score, now.time});
  Visit& visit = entry->second;
  for (const auto& [who, other] : visits_) {
    if (!is_new || other.track != face.track || &other == &visit) continue;
    if (other.id != 0) {
      visit.corrects = who;
    } else {
      visit.first = other.first;
    }
  }
  visit.last = now;
  visit.score = std::max(visit.score, face.score);
  visit.track = face.track;
  visit.box = face.box;
  visit.maybe = face.maybe;
}

void Presence::announce(const Who& who, Visit& visit, std::vector<Event>& events) {
  visit.id = ++visit_count_;
  Event arrival = event(Event::Kind::arrive, who, visit);
  const auto wrong = visit.corrects ? visits_.find(*visit.corrects) : visits_.end();
  if (wrong != visits_.end() && wrong->second.last.time < visit.last.time) {
    events.push_back(event(Event::Kind::leave, wrong->first, wrong->second));
    arrival.replaces = label_of(wrong->first.first, wrong->first.second);
    arrival.replaced_visit = wrong->second.id;
    visits_.erase(wrong);
  }
  events.push_back(std::move(arrival));
}

std::vector<Event> Presence::update(const FrameResult& result, std::chrono::system_clock::time_point clock,
                                    std::span<const int64_t> turned_away) {
  const Moment now{result.time, clock};
  std::map<int64_t, Moment> nameless;
  for (const TrackedFace& face : result.faces) {
    if (face.name || face.unknown != 0) {
      see(face, now);
    } else {
      nameless[face.track] = nameless_since_.try_emplace(face.track, now).first->second;
    }
  }
  nameless_since_ = std::move(nameless);

  std::vector<Event> events;
  for (auto entry = visits_.begin(); entry != visits_.end();) {
    auto& [who, visit] = *entry;
    const double wait = who.first || visit.corrects ? kNamedArrival : kStrangerArrival;
    if (visit.id == 0 && visit.last.time - visit.known_since >= wait) announce(who, visit, events);
    if (visit.id != 0 && std::ranges::count(turned_away, visit.track) != 0) visit.last = now;
    const bool is_gone = now.time - visit.last.time > (visit.id != 0 ? leave_after_ : kForgetting);
    if (is_gone && visit.id != 0) events.push_back(event(Event::Kind::leave, who, visit));
    entry = is_gone ? visits_.erase(entry) : std::next(entry);
  }
  return events;
}

std::vector<Event> Presence::clear() {
  std::vector<Event> events;
  for (const auto& [who, visit] : std::exchange(visits_, {})) {
    if (visit.id != 0) events.push_back(event(Event::Kind::leave, who, visit));
  }
  return events;
}

int64_t Presence::visit_of(const TrackedFace& face) const {
  const auto found = visits_.find({face.name, face.unknown});
  return found == visits_.end() ? 0 : found->second.id;
}

Event Presence::event(Event::Kind kind, const Who& who, const Visit& visit) const {
  const Moment& moment = kind == Event::Kind::arrive ? visit.first : visit.last;
  return {kind,         source_,  who.first, who.second, visit.score, moment.time, moment.time - visit.first.time,
          moment.clock, visit.id, visit.box, {},         0,           visit.maybe};
}

}  // namespace l1face
