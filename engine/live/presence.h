// Turns what one camera sees into arrivals and departures that do not flicker. One thread uses a Presence.
#pragma once

#include <l1face/events.h>

#include <span>

namespace l1face {

/// Who a face is, as far as the camera can tell.
struct Identity {
  /// Without a name, a visit only ever moves up this list.
  enum class Standing { unclear, maybe, stranger, named };

  Standing standing = Standing::unclear;
  std::string name{};  ///< Whom they are, or may be.

  bool operator==(const Identity&) const = default;
};

/// A face in one frame.
struct Sight {
  int64_t track = 0;
  int64_t cluster = 0;  ///< The same for tracks that seem to show one person.
  Identity identity{};
  bool is_someone = true;  ///< If not, it may yet prove to be a flash or a thing.
  float score = 0;
  Box box{};
  bool awaits_name = false;  ///< Its `maybe` becomes a name unless a further look says otherwise.
};

/// Its events have no `unknown` or `replaces`, and count visits by themselves.
class Presence {
 public:
  /// Seconds for which a name, or any correction, has to hold.
  static constexpr double kSettling = 0.2;
  /// Seconds before someone without a name has arrived, since a better look may yet bring one. They need not stay.
  static constexpr double kWaitForAName = 1.6;

  explicit Presence(std::string source, double leave_after = kDefaultLeaveAfter)
      : source_(std::move(source)), leave_after_(leave_after) {}

  /// Takes the next frame. Whoever was on one of the tracks that have `turned_away` is still there.
  std::vector<Event> update(std::span<const Sight> sights, double time, std::chrono::system_clock::time_point clock,
                            std::span<const int64_t> turned_away = {});
  /// Everyone leaves, since the source is gone.
  std::vector<Event> clear();

  /// The visit that a track of the last frame is on, announced or not. 0 for any other track.
  int64_t visit_of(int64_t track) const;
  /// Whether such a track has only just joined the visit of someone with a name, and may yet prove to be another.
  bool is_newcomer(int64_t track) const { return has_newcomer(visits_.at(visit_of(track))); }
  bool is_on(int64_t visit) const { return visits_.contains(visit); }

 private:
  struct Moment {
    double time = 0;
    std::chrono::system_clock::time_point clock{};
  };
  struct Visit {
    Moment first;
    Moment last;
    Sight sight{};           ///< The last.
    double track_since = 0;  ///< When it came to that sight's track.
    float score = 0;
    bool is_someone = false;
    Identity seen{};
    double seen_since = 0;
    std::optional<Identity> told{};
  };

  int64_t visit_by_identity(const Sight& sight) const;
  int64_t visit_by_track(const Sight& sight) const;
  static bool has_newcomer(const Visit& visit);
  void see(int64_t id, const Sight& sight, const Moment& now);
  static bool has_news(const Visit& visit);
  void announce(int64_t id, Visit& visit, std::vector<Event>& events) const;
  void end(int64_t id, Visit& visit, std::vector<Event>& events) const;
  Event event(Event::Kind kind, int64_t id, const Visit& visit) const;

  std::string source_;
  double leave_after_;
  int64_t last_visit_ = 0;
  std::map<int64_t, Visit> visits_;
  std::map<int64_t, int64_t> by_track_;
};

}  // namespace l1face
