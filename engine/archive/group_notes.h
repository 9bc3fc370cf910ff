// What the user has said about whole groups of strangers.
#pragma once

#include <map>
#include <set>

#include "engine/gallery/roster.h"

namespace l1face {

/// A row of the index.
struct GroupNote {
  enum class Kind { is_person, is_not_person, is_not_group, is_hidden };

  int64_t group = 0;
  Kind kind = Kind::is_person;
  int64_t other = 0;  ///< One of Roster::marks_of() the person, the other group's number, or 0.

  auto operator<=>(const GroupNote&) const = default;
};

/// One for each of the person's marks.
std::vector<GroupNote> notes_on(int64_t group, GroupNote::Kind kind, const Roster& roster, int64_t person);

/// What the rows mean for one gallery, and for the groups as they are merged now.
class GroupNotes {
 public:
  GroupNotes() = default;
  /// `wholes` has the group that each merged one is now part of.
  GroupNotes(std::span<const GroupNote> rows, const std::map<int64_t, int64_t>& wholes, const Roster& roster);

  bool names_anyone() const { return !people_.empty(); }
  /// Whom the user has named the group as, or Index::kNoId.
  int64_t person_of(int64_t group) const {
    const auto found = people_.find(group);
    return found != people_.end() ? found->second : Index::kNoId;
  }
  std::vector<int64_t> groups_of(int64_t person) const;
  bool is_hidden(int64_t group) const { return hidden_.contains(group); }
  bool is_not_person(int64_t group, int64_t person) const { return not_people_.contains({group, person}); }
  bool are_apart(int64_t group, int64_t other) const { return apart_.contains(std::minmax(group, other)); }

 private:
  std::unordered_map<int64_t, int64_t> people_;
  std::set<int64_t> hidden_;
  std::set<std::pair<int64_t, int64_t>> not_people_;
  std::set<std::pair<int64_t, int64_t>> apart_;
};

}  // namespace l1face
