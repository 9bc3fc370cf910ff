// What the broker should hold for a state of things, including what Home Assistant needs to discover it.
#pragma once

#include <l1face/events.h>

#include <map>
#include <set>

namespace l1face::mqtt {

struct LastSeen {
  std::string camera;
  std::string clock;  ///< As in an event.
};

struct Situation {
  std::map<std::string, SourceStatus> cameras;
  std::map<int64_t, Event> present;  ///< Their arrivals, by visit.
  std::set<std::string> enrolled;
  std::map<std::string, LastSeen> last_seen;
};

/// Payloads by topic.
using Retained = std::map<std::string, std::string>;

class Topics {
 public:
  Topics(std::string prefix, bool with_faces);

  std::string status() const { return prefix_ + "/status"; }
  std::string events() const { return prefix_ + "/event"; }
  std::string face(const std::string& camera) const;
  /// Home Assistant says "online" here when it starts.
  static std::string home_assistants_status();
  /// They match all that retained() gives, now or in any earlier run, and nothing of anyone else's.
  std::vector<std::string> filters() const;

  Retained retained(const Situation& now) const;
  /// If `payload` is a person's state from an earlier run, learns when they were seen.
  static void recall(const std::string& payload, Situation& now);

 private:
  void add_camera(const std::string& title, const Situation& now, Retained& all) const;
  void add_person(const std::string& name, const Situation& now, Retained& all) const;

  std::string prefix_;
  std::string node_;  ///< The prefix, as one level of a topic.
  bool with_faces_;
};

LastSeen last_seen_in(const Event& event);

}  // namespace l1face::mqtt
