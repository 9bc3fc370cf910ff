#include "engine/live/presence.h"

#include <algorithm>

namespace l1face {
namespace {

using enum Identity::Standing;

/// A track that joined someone's visit less than so many seconds ago, and proves to be another, takes none of it along.
constexpr double kNewcomerTime = 2;
/// Seconds for which a clearer face has to stay without a name.
constexpr double kStandingSettling = 0.6;

}  // namespace

int64_t Presence::visit_by_identity(const Sight& sight) const {
  const auto found = std::ranges::find_if(visits_, [&](const auto& entry) {
    const Visit& visit = entry.second;
    if (sight.identity.standing == named) return visit.seen == sight.identity || visit.told == sight.identity;
    return visit.seen.standing != named && visit.sight.cluster == sight.cluster;
  });
  return found != visits_.end() ? found->first : 0;
}

bool Presence::has_newcomer(const Visit& visit) {
  return visit.seen.standing == named && visit.track_since > visit.first.time &&
         visit.last.time < visit.track_since + kNewcomerTime;
}

int64_t Presence::visit_by_track(const Sight& sight) const {
  const auto found =
      std::ranges::find(visits_, sight.track, [](const auto& entry) { return entry.second.sight.track; });
  return found == visits_.end() || has_newcomer(found->second) ? 0 : found->first;
}

void Presence::see(int64_t id, const Sight& sight, const Moment& now) {
  Visit& visit = visits_.try_emplace(id, Visit{now, now}).first->second;
  // The track has proved to be someone who is here already.
  std::erase_if(visits_, [&](const auto& other) {
    return other.first != id && other.second.sight.track == sight.track && !other.second.told &&
           other.second.track_since == other.second.first.time;
  });
  for (auto& [other_id, other] : visits_) {
    if (other_id != id && other.sight.track == sight.track) other.sight.track = 0;
  }
  const bool is_new_track = visit.sight.track != sight.track;
  if (is_new_track) visit.track_since = now.time;
  // A poor look adds nothing to what another has shown.
  const bool adds_nothing = sight.identity.standing == unclear && visit.seen.standing != named;
  if (sight.identity != visit.seen && !adds_nothing)
    std::tie(visit.seen, visit.seen_since) = std::pair(sight.identity, now.time);
  visit.is_someone |= sight.is_someone || (visit.seen.standing == named && now.time >= visit.seen_since + kSettling);
  visit.score = std::max(visit.score, sight.score);
  visit.last = now;
  visit.sight = sight;
  by_track_[sight.track] = id;
}

bool Presence::has_news(const Visit& visit) {
  if (!visit.told) return visit.is_someone;
  if (visit.seen.standing != named && visit.told->standing != named) return visit.seen.standing > visit.told->standing;
  return visit.seen != visit.told;
}

void Presence::announce(int64_t id, Visit& visit, std::vector<Event>& events) const {
  const bool corrects = visit.told.has_value();
  if (corrects) events.push_back(event(Event::Kind::leave, id, visit));
  if (visit.sight.awaits_name && visit.seen == visit.sight.identity && !by_track_.contains(visit.sight.track))
    visit.seen.standing = named;
  visit.told = visit.seen;
  if (corrects) visit.score = visit.sight.score;
  events.emplace_back(event(Event::Kind::arrive, id, visit)).replaced_visit = corrects ? id : 0;
}

void Presence::end(int64_t id, Visit& visit, std::vector<Event>& events) const {
  if (!visit.told && visit.is_someone) announce(id, visit, events);
  if (visit.told) events.push_back(event(Event::Kind::leave, id, visit));
}

std::vector<Event> Presence::update(std::span<const Sight> sights, double time,
                                    std::chrono::system_clock::time_point clock, std::span<const int64_t> turned_away) {
  const Moment now{time, clock};
  by_track_.clear();
  for (const Sight& sight : sights) {
    if (const int64_t id = visit_by_identity(sight); id != 0) see(id, sight, now);
  }
  for (const Sight& sight : sights) {
    if (by_track_.contains(sight.track)) continue;
    int64_t id = visit_by_identity(sight);  // Its mirror image may just have come.
    if (id == 0) id = visit_by_track(sight);
    see(id != 0 ? id : ++last_visit_, sight, now);
  }

  std::vector<Event> events;
  for (auto entry = visits_.begin(); entry != visits_.end();) {
    auto& [id, visit] = *entry;
    double due = visit.seen_since + kSettling;
    if (visit.seen.standing != named && !visit.told) due = visit.first.time + kWaitForAName;
    if (visit.seen.standing != named && visit.told && visit.told->standing != named)
      due = visit.seen_since + kStandingSettling;
    if (has_news(visit) && time >= due) announce(id, visit, events);
    if (visit.is_someone && std::ranges::count(turned_away, visit.sight.track) != 0) visit.last = now;
    const bool is_gone = time - visit.last.time > (visit.is_someone ? leave_after_ : kWaitForAName);
    if (is_gone) end(id, visit, events);
    entry = is_gone ? visits_.erase(entry) : std::next(entry);
  }
  return events;
}

std::vector<Event> Presence::clear() {
  std::vector<Event> events;
  by_track_.clear();
  for (auto& [id, visit] : std::exchange(visits_, {})) end(id, visit, events);
  return events;
}

int64_t Presence::visit_of(int64_t track) const {
  const auto found = by_track_.find(track);
  return found == by_track_.end() ? 0 : found->second;
}

Event Presence::event(Event::Kind kind, int64_t id, const Visit& visit) const {
  const Moment& moment = kind == Event::Kind::arrive ? visit.first : visit.last;
  const Identity& who = visit.told.value();
  Event made{kind, source_,        {}, 0, visit.score, moment.time, moment.time - visit.first.time, moment.clock,
             id,   visit.sight.box};
  if (who.standing == named) made.name = who.name;
  if (who.standing == maybe) made.maybe = who.name;
  made.is_unclear = who.standing == unclear;
  return made;
}

}  // namespace l1face
