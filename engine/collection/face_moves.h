// The edits of an index that take single faces from one subject, and give them to another or to nobody.
#pragma once

#include "engine/archive/catalogue.h"
#include "engine/collection/overview.h"

namespace l1face {

class FaceMoves {
 public:
  /// All three must outlive it. The catalogue's roster may be later than the overview.
  FaceMoves(const Overview& overview, Catalogue& catalogue, std::span<const PlacedFace> faces)
      : overview_(overview), catalogue_(catalogue), faces_(faces) {}

  /// Those whose group is someone else's go back to it, and the others are grouped anew among themselves.
  IndexEdit reject() const;
  IndexEdit dismiss() const;
  IndexEdit give_to_person(int64_t person) const;
  IndexEdit give_to_stranger(int64_t group) const;

 private:
  /// It replaces every confirmation, and what was said of this person.
  void say(const PlacedFace& face, int64_t person, bool confirms, IndexEdit& edit) const;
  void take_names(IndexEdit& edit) const;
  /// Whether the face's group stands for the subject that it is taken from.
  bool has_to_leave(const PlacedFace& face, std::map<std::pair<int64_t, Who>, bool>& known) const;
  /// Keeps an exemplar in every group that the faces leave.
  void hand_over(std::span<const PlacedFace> leaving, IndexEdit& edit) const;

  const Overview& overview_;
  Catalogue& catalogue_;
  std::span<const PlacedFace> faces_;
};

}  // namespace l1face
