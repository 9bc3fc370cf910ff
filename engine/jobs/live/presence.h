// Turns one source's results into arrivals and departures that do not flicker. One thread uses a Presence.
#pragma once

#include <l1face/frame_result.h>

#include <chrono>
#include <map>
#include <utility>

namespace l1face {

/// Someone has come into a source's view, or has gone from it.
struct PresenceEvent {
  enum class Kind { arrive, leave };

  Kind kind = Kind::arrive;
  size_t source = 0;
  std::optional<std::string> name;                ///< Empty for a stranger.
  int64_t unknown = 0;                            ///< A stranger's label within the source.
  float score = 0;                                ///< The best cosine so far.
  double time = 0;                                ///< As in FrameResult: when first seen, or else last seen.
  double stay = 0;                                ///< For a leave: seconds from first seen to last seen.
  std::chrono::system_clock::time_point clock{};  ///< `time`, by the wall clock.
};

class Presence {
 public:
  /// Seconds in view before someone has arrived. A stranger waits longer, since a better look may yet bring a name.
  static constexpr double kNamedArrival = 0.2;
  static constexpr double kStrangerArrival = 1;
  /// Seconds out of view before someone has left, and before a visit too short to count is forgotten.
  static constexpr double kDeparture = 2;
  static constexpr double kForgetting = 0.5;

  explicit Presence(size_t source) : source_(source) {}

  /// Takes the next result, which shows the moment `clock`.
  std::vector<PresenceEvent> update(const FrameResult& result, std::chrono::system_clock::time_point clock);
  /// Everyone leaves, since the source is gone.
  std::vector<PresenceEvent> clear();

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

  PresenceEvent event(PresenceEvent::Kind kind, const Who& who, const Visit& visit) const;

  size_t source_;
  std::map<Who, Visit> visits_;
};

}  // namespace l1face
