#include "engine/archive/group_notes.h"

namespace l1face {

std::vector<GroupNote> notes_on(int64_t group, GroupNote::Kind kind, const Roster& roster, int64_t person) {
  std::vector<GroupNote> notes;
  for (const int64_t mark : roster.marks_of(person)) notes.push_back({group, kind, mark});
  return notes;
}

GroupNotes::GroupNotes(std::span<const GroupNote> rows, const std::map<int64_t, int64_t>& wholes,
                       const Roster& roster) {
  using Kind = GroupNote::Kind;
  const auto whole = [&](int64_t group) { return wholes.contains(group) ? wholes.at(group) : group; };
  std::set<int64_t> marks;
  for (const GroupNote& row : rows) marks.insert(row.other);
  const std::map<int64_t, int64_t> owners = roster.first_owners(marks);
  for (const auto& [group, kind, other] : rows) {
    if (kind == Kind::is_hidden) hidden_.insert(group);
    if (kind == Kind::is_not_group) apart_.insert(std::minmax({whole(group), whole(other)}));
    const auto owner = owners.find(other);
    if (owner == owners.end()) continue;
    if (kind == Kind::is_not_person) not_people_.emplace(whole(group), owner->second);
    if (kind == Kind::is_person && (whole(group) == group || !people_.contains(whole(group))))
      people_[whole(group)] = owner->second;
  }
}

std::vector<int64_t> GroupNotes::groups_of(int64_t person) const {
  std::vector<int64_t> groups;
  for (const auto& [group, named] : people_) {
    if (named == person) groups.push_back(group);
  }
  return groups;
}

}  // namespace l1face
