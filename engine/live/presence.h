// Turns one source's results into arrivals and departures that do not flicker. One thread uses a Presence.
#pragma once

#include <l1face/events.h>

#include <atomic>
#include <chrono>
#include <map>
#include <span>
#include <utility>

namespace l1face {

class Presence {
 public:
  /// Seconds in view before someone has arrived. A stranger waits longer, since a better look may yet bring a name.
  static constexpr double kNamedArrival = 0.2;
  static constexpr double kStrangerArrival = 1;
  /// Seconds out of view before a visit too short to count is forgotten.
  static constexpr double kForgetting = 0.5;

  /// `visits` counts those of all sources, and must outlive it.
  Presence(std::string source, std::atomic<int64_t>& visits, double leave_after = kDefaultLeaveAfter)
      : source_(std::move(source)), visit_count_(visits), leave_after_(leave_after) {}

  /// Takes the next result, which shows the moment `clock`. Whoever was on one of the tracks that have `turned_away`
  /// is still there.
  std::vector<Event> update(const FrameResult& result, std::chrono::system_clock::time_point clock,
                            std::span<const int64_t> turned_away = {});
  /// Everyone leaves, since the source is gone.
  std::vector<Event> clear();
  /// The Event::visit that a face of the last result is on. 0 if they have not arrived yet.
  int64_t visit_of(const TrackedFace& face) const;

 private:
  using Who = std::pair<std::optional<std::string>, int64_t>;
  struct Moment {
    double time = 0;
    std::chrono::system_clock::time_point clock{};
  };
  struct Visit {
    Moment first;
    Moment last;
    float score = 0;
    double known_since = 0;  ///< When its face got this name or label, which may be after `first`.
    int64_t track = 0;
    Box box{};
    int64_t id = 0;               ///< 0 until it is announced.
    std::optional<Who> corrects;  ///< Whose visit had its first track until then.
    std::optional<std::string> maybe{};
  };

  void see(const TrackedFace& face, const Moment& now);
  void announce(const Who& who, Visit& visit, std::vector<Event>& events);
  Event event(Event::Kind kind, const Who& who, const Visit& visit) const;

  std::string source_;
  std::atomic<int64_t>& visit_count_;
  double leave_after_;
  std::map<Who, Visit> visits_;
  std::map<int64_t, Moment> nameless_since_;  ///< By track, for the faces that had neither name nor label just now.
};

}  // namespace l1face
