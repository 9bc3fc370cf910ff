// Sorts faces into groups across files, whoever is enrolled. They come in blocks of some thousands. Each block is
// clustered by average linkage, together with those groups so far that the matcher finds near it. So memory grows with
// the groups and not with the faces, and later files need only a few exemplars of each group.
#pragma once

#include <l1face/index.h>

#include <unordered_map>

#include "engine/identity/linkage.h"

namespace l1face {

/// Tracks of one file that show one person, and are in no group yet.
struct UngroupedCluster {
  int64_t file = 0;
  std::vector<Span> spans;
  double unnamed_seconds = 0;   ///< Decides only the order of the numbers.
  std::vector<int64_t> tracks;  ///< The best first.
  FaceSet faces;                ///< Of so many of the first. Without any, it stays by itself.
  int64_t group = 0;            ///< If one of its other tracks has been grouped before.
};

struct GroupedTrack {
  int64_t track = 0;
  int64_t group = 0;
  bool is_exemplar = false;
};

class Grouping {
 public:
  /// Numbers up to `last_number` are taken.
  Grouping(Likeness likeness, size_t dim, int64_t last_number);

  /// Groups that exist come first.
  void add_exemplar(int64_t number, const FaceSet& face);
  /// Takes clusters in the order of their files.
  void add(UngroupedCluster cluster);
  /// Numbers the new groups, and returns every track's. Those seen longest without a name come first, and those that
  /// cannot be compared last.
  std::vector<GroupedTrack> finish();

 private:
  struct Group {
    FaceSet faces;
    int64_t number = 0;  ///< 0 until finish(), if it is new.
    double unnamed_seconds = 0;
    size_t exemplars = 0;
    float indexed_count = 0;  ///< Of its faces, when the index last got its mean.
    size_t merged_into = 0;   ///< Its own place, unless a later block has shown it to be part of another.
  };
  class Block;

  size_t add_group(int64_t number);
  size_t group_numbered(int64_t number);
  void place(const UngroupedCluster& cluster, size_t group, size_t exemplars = 0);
  void place_waiting();
  void update_index();

  Likeness likeness_;
  int64_t last_number_;
  std::vector<Group> groups_;
  std::unordered_map<int64_t, size_t> by_number_;
  Index means_;                  ///< By place in `groups_`.
  std::vector<size_t> changed_;  ///< Since the index was last updated.
  std::vector<UngroupedCluster> waiting_;
  std::vector<GroupedTrack> placed_;  ///< Until finish(), with places in `groups_` for numbers.
};

}  // namespace l1face
