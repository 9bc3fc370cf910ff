// Sorts strangers into groups across files. A newcomer joins the group whose leader, its first usable track, it
// matches best, or else leads a new one. So a group never drifts, and keeps its number from run to run.
#pragma once

#include "engine/jobs/scan/scan_index.h"
#include "engine/pipeline/thresholds.h"

namespace l1face {

/// Tracks of one file that show one stranger.
struct Newcomer {
  size_t file = 0;
  Span extent;
  double seconds = 0;
  std::vector<int64_t> tracks;  ///< Their ids in the index, the best first.
  std::vector<float> vector;    ///< The best one's. Empty if it is too poor to compare.
  int64_t group = 0;            ///< If one of its other tracks has been grouped before.
};

class StrangerGroups {
 public:
  StrangerGroups(ScanIndex& index, Thresholds thresholds, size_t dim);

  /// Takes newcomers in the order of their files.
  void add(Newcomer newcomer);
  /// Numbers the new groups, the most seen first, and stores every newcomer's. Returns each track's number.
  std::unordered_map<int64_t, int64_t> finish();

 private:
  struct Placed {
    int64_t track;
    int64_t group;
    bool leads;
  };

  struct LastSeen {
    size_t file;
    double until;
  };

  struct Recent;

  void place_waiting();
  void place(const Newcomer& newcomer, int64_t group, Recent& recent);

  ScanIndex& index_;
  Thresholds thresholds_;
  Index leaders_;  ///< By group. A new group has a number from kFirstNew on until finish().
  bool loaded_ = false;
  std::vector<Newcomer> waiting_;
  std::vector<double> new_seconds_;
  std::vector<Placed> placed_;
  std::unordered_map<int64_t, LastSeen> last_seen_;
};

}  // namespace l1face
