// Sorts faces into groups across files, whoever is enrolled. A cluster joins the group whose leader, its first usable
// track, it matches best, or else leads a new one. So a group never drifts, and keeps its number from run to run.
#pragma once

#include <l1face/index.h>

#include <unordered_map>

#include "models/pack.h"

namespace l1face {

/// Seconds at which a first frame comes on and a last one goes off.
struct Span {
  double from = 0;
  double to = 0;
};

/// Tracks of one file that show one face, and are in no group yet.
struct UngroupedCluster {
  int64_t file = 0;
  Span extent;
  double unnamed_seconds = 0;   ///< Decides only the order of the numbers.
  std::vector<int64_t> tracks;  ///< The best first.
  std::vector<float> vector;    ///< The best one's. Empty if it is too poor to compare.
  int64_t group = 0;            ///< If one of its other tracks has been grouped before.
};

struct GroupedTrack {
  int64_t track = 0;
  int64_t group = 0;
  bool leads = false;
};

class Grouping {
 public:
  /// `pack` must outlive the grouping. Numbers up to `last_number` are taken.
  Grouping(const Pack& pack, size_t dim, int64_t last_number);

  /// Groups that exist come first.
  void add_leader(int64_t group, std::span<const float> vector) { leaders_.add({&group, 1}, vector); }
  /// Takes clusters in the order of their files.
  void add(UngroupedCluster cluster);
  /// Numbers the new groups, those seen longest without a name first, and returns every track's.
  std::vector<GroupedTrack> finish();

 private:
  struct LastSeen {
    int64_t file;
    double until;
  };

  struct Recent;

  void place_waiting();
  void place(const UngroupedCluster& cluster, int64_t group, Recent& recent);

  const Pack& pack_;
  int64_t first_new_;
  Index leaders_;  ///< By group. Until finish(), new groups are numbered as they come.
  std::vector<UngroupedCluster> waiting_;
  std::vector<double> new_seconds_;
  std::vector<GroupedTrack> placed_;
  std::unordered_map<int64_t, LastSeen> last_seen_;
};

}  // namespace l1face
