// What a History is told and asked, and what it answers.
//
//   for (const l1face::Visit& visit : history.visits({.name = "Ada", .limit = 10}).items) show(visit.arrived);
//
// Threads: these are plain values.
#pragma once

#include <l1face/error.h>
#include <l1face/frame_result.h>
#include <l1face/naming.h>

#include <chrono>
#include <limits>

namespace l1face {

using VisitTime = std::chrono::sys_time<std::chrono::milliseconds>;

/// Someone's time in front of one camera.
struct Visit {
  int64_t id = 0;                     ///< Never given to another in that history.
  std::string camera;                 ///< As Event::source.
  std::optional<std::string> name{};  ///< By the gallery as it is now. Empty for a stranger.
  int64_t unknown = 0;  ///< Without a name: their number, which is the same on all their visits to any camera.
  float score = 0;      ///< The cosine to the nearest enrolled person, or 0 if there is none.
  VisitTime arrived{};
  /// When they were seen last. Empty while a watch that fills this very History still sees them.
  std::optional<VisitTime> left{};
  std::optional<std::string> maybe{};  ///< As in TrackedFace.
  bool is_unclear = false;             ///< As in Event.
  bool is_confirmed = false;           ///< Whether the user has given the name.

  std::string label() const { return name || unknown != 0 ? label_of(name, unknown) : "unknown"; }
};

/// What is left empty leaves nothing out.
struct VisitQuery {
  std::optional<std::string> name{};
  std::optional<bool> is_stranger{};
  std::optional<bool> is_present{};
  std::optional<std::string> camera{};
  std::optional<VisitTime> from{};  ///< A visit counts if any of it lies between these two.
  std::optional<VisitTime> to{};
  size_t offset = 0;  ///< How many to pass over.
  size_t limit = std::numeric_limits<size_t>::max();
  std::optional<int64_t> unknown{};  ///< Only the visits of the stranger with this number.
};

/// Someone without a name, whose face has been clear on at least one visit.
struct Visitor {
  size_t visits = 0;
  Visit latest;  ///< Of the clear ones.
};

struct Visits {
  size_t total = 0;  ///< Whatever the offset and the limit.
  std::vector<Visit> items{};
};

inline constexpr int kDefaultHistoryDays = 30;
inline constexpr int kMostHistoryDays = 36'500;

struct HistoryOptions {
  /// How long a file keeps a visit after its end. The file remembers it. Empty: as before, or else the default.
  std::optional<double> days{};
  NamingOptions naming{};
  WarningSink warn{};       ///< Hears, on the history's own thread, that visits cannot be written.
  int64_t first_visit = 1;  ///< For a history in memory: the id from which it counts.
};

}  // namespace l1face
