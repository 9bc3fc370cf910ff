// Everyone's totals over many files.
#pragma once

#include "engine/archive/questions/rows.h"

namespace l1face {

class Census {
 public:
  struct Tally {
    Who who;
    size_t faces = 0;
    size_t photos = 0;
    double seconds = 0;
    int64_t best_track = 0;
    float best_worth = -1;
    bool is_comparable = false;
    std::vector<uint32_t> places{};  ///< Of their files, in order.

    Profile profile(const Names& names) const;
  };

  /// Returns their place in tallies(), which is the order in which they were met.
  size_t meet(Who who);
  /// The same, and counts a row of the file at `place`. Files come in order.
  size_t count(const Row& row, size_t place);

  const std::vector<Tally>& tallies() const { return tallies_; }
  /// Null if they were not met.
  const Tally* find(Who who) const;
  /// Places in tallies(): people and then strangers, each the most seen first, and last those who are not recognisable.
  std::vector<size_t> ranking() const;

 private:
  static int64_t key_of(Who who) { return who.is_stranger ? -who.id : who.id; }

  std::vector<Tally> tallies_;
  std::unordered_map<int64_t, size_t> places_;
};

}  // namespace l1face
