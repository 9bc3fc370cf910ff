// Names an index's groups, each among all the others, from their exemplars and from what the user has said.
#pragma once

#include "engine/archive/questions/names.h"
#include "engine/archive/store/scan_index.h"

namespace l1face {

/// What the groups of an index are, with those that it could not keep.
struct Groups {
  ScanIndex& index;
  const GroupNotes& notes;
  std::span<const GroupedTrack> unkept{};

  /// As in ScanIndex, under the numbers that groups are shown with.
  void for_each_exemplar(const ScanIndex::ExemplarVisitor& visit) const;
};

/// Those that are surely or maybe someone, but for those that the user has named. `progress` may throw to stop it.
std::vector<GroupVerdict> judge_groups(const Groups& groups, const Pack& pack, const Roster& roster,
                                       const NamingOptions& naming, const ProgressSink& progress);

}  // namespace l1face
