#include "engine/live/presence.h"

#include <algorithm>

namespace l1face {

std::vector<Event> Presence::update(const FrameResult& result, std::chrono::system_clock::time_point clock) {
  const Moment now{result.time, clock};
  for (const TrackedFace& face : result.faces) {
    if (!face.name && face.unknown == 0) continue;
    Visit& visit = visits_.try_emplace({face.name, face.unknown}, Visit{now, now, face.score}).first->second;
    visit.last = now;
    visit.score = std::max(visit.score, face.score);
  }

  std::vector<Event> events;
  for (auto entry = visits_.begin(); entry != visits_.end();) {
    auto& [who, visit] = *entry;
    if (!visit.announced && visit.last.time - visit.first.time >= (who.first ? kNamedArrival : kStrangerArrival)) {
      visit.announced = true;
      events.push_back(event(Event::Kind::arrive, who, visit));
    }
    const bool is_gone = now.time - visit.last.time > (visit.announced ? kDeparture : kForgetting);
    if (is_gone && visit.announced) events.push_back(event(Event::Kind::leave, who, visit));
    entry = is_gone ? visits_.erase(entry) : std::next(entry);
  }
  return events;
}

std::vector<Event> Presence::clear() {
  std::vector<Event> events;
  for (const auto& [who, visit] : std::exchange(visits_, {})) {
    if (visit.announced) events.push_back(event(Event::Kind::leave, who, visit));
  }
  return events;
}

Event Presence::event(Event::Kind kind, const Who& who, const Visit& visit) const {
  const Moment& moment = kind == Event::Kind::arrive ? visit.first : visit.last;
  return {kind, source_, who.first, who.second, visit.score, moment.time, moment.time - visit.first.time, moment.clock};
}

}  // namespace l1face
