// Average linkage: the two sets whose members are most alike on average merge, as long as they are one person's.
#pragma once

#include "engine/identity/likeness.h"

namespace l1face {

/// Sets that merge, each known by its place.
class Agglomeration {
 public:
  using Pair = std::pair<size_t, size_t>;
  struct Set {
    FaceSet faces;
    std::vector<InView> in_view{};
    bool has_number = false;  ///< Two that have never merge, since users have seen both numbers.
  };

  /// The sets are among so many faces. `likeness` must outlive this.
  Agglomeration(const Likeness& likeness, size_t among) : likeness_(likeness), among_(among) {}

  size_t add(Set set);
  size_t size() const { return sets_.size(); }
  /// The set that holds this one now.
  size_t whole_of(size_t set);
  /// Empty once it is part of another.
  Set& operator[](size_t set) { return sets_[set]; }

  /// Considers only these pairs, and what they become. Returns the sets that have grown.
  std::vector<size_t> merge(std::span<const Pair> neighbours);

 private:
  bool are_one(const Set& a, const Set& b) const;

  const Likeness& likeness_;
  size_t among_;
  std::vector<Set> sets_;
  std::vector<size_t> parents_;
};

}  // namespace l1face
