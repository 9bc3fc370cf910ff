// Turns one source's results into arrivals and departures that do not flicker. One thread uses a Presence.
#pragma once

#include <l1face/events.h>

#include <chrono>
#include <map>
#include <utility>

namespace l1face {

class Presence {
 public:
  /// Seconds in view before someone has arrived. A stranger waits longer, since a better look may yet bring a name.
  static constexpr double kNamedArrival = 0.2;
  static constexpr double kStrangerArrival = 1;
  /// Seconds out of view before someone has left, and before a visit too short to count is forgotten.
  static constexpr double kDeparture = 2;
  static constexpr double kForgetting = 0.5;

  explicit Presence(std::string source) : source_(std::move(source)) {}

  /// Takes the next result, which shows the moment `clock`.
  std::vector<Event> update(const FrameResult& result, std::chrono::system_clock::time_point clock);
  /// Everyone leaves, since the source is gone.
  std::vector<Event> clear();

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
    bool announced = false;
  };

  Event event(Event::Kind kind, const Who& who, const Visit& visit) const;

  std::string source_;
  std::map<Who, Visit> visits_;
};

}  // namespace l1face
