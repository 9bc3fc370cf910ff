#include "engine/archive/questions/names.h"

namespace l1face {

GroupNotes::GroupNotes(std::span<const GroupNote> notes, const std::function<int64_t(int64_t)>& owner_of) {
  using Kind = GroupNote::Kind;
  // Two programs may have merged two groups each way round, or one into two.
  const auto root = [&](int64_t group) {
    while (wholes_.contains(group)) group = wholes_[group];
    return group;
  };
  for (const auto& [group, kind, other] : notes) {
    if (kind != Kind::is_part_of) continue;
    if (const int64_t part = root(group), into = root(other); part != into) wholes_[part] = into;
  }
  for (auto& [part, into] : wholes_) into = root(into);

  for (const auto& [group, kind, other] : notes) {
    if (kind == Kind::is_hidden) hidden_.insert(group);
    if (kind == Kind::is_not_group) apart_.insert(std::minmax({whole(group), whole(other)}));
    if (kind == Kind::keeps_name && owner_of(other) != Index::kNoId) kept_names_[whole(group)] = owner_of(other);
    const bool has_person = kind == Kind::is_person || kind == Kind::is_not_person || kind == Kind::gave_faces_to;
    const int64_t person = has_person ? owner_of(other) : Index::kNoId;
    if (person == Index::kNoId) continue;
    if (kind != Kind::is_person) {
      (kind == Kind::is_not_person ? not_people_ : receivers_).emplace(whole(group), person);
    } else if (whole(group) == group || !people_.contains(whole(group))) {
      people_[whole(group)] = person;
    }
  }
}

std::vector<int64_t> GroupNotes::parts(int64_t group) const {
  std::vector<int64_t> numbers{whole(group)};
  for (const auto& [part, into] : wholes_) {
    if (into == numbers.front()) numbers.push_back(part);
  }
  return numbers;
}

std::vector<int64_t> GroupNotes::groups_of(int64_t person) const {
  std::vector<int64_t> groups;
  for (const auto& [group, named] : people_) {
    if (named == person) std::ranges::copy(parts(group), std::back_inserter(groups));
  }
  return groups;
}

std::vector<int64_t> GroupNotes::people_for(int64_t group, const Pairs& pairs) const {
  std::vector<int64_t> people;
  for (auto entry = pairs.lower_bound({whole(group), INT64_MIN}); entry != pairs.end() && entry->first == whole(group);
       ++entry)
    people.push_back(entry->second);
  return people;
}

std::vector<int64_t> Names::groups_of(int64_t person, bool maybe) const {
  std::vector<int64_t> numbers = groups.groups_of(person);
  for (const auto& [group, verdict] : *verdicts) {
    if ((maybe ? verdict.person : verdict.sure()) == person)
      std::ranges::copy(groups.parts(group), std::back_inserter(numbers));
  }
  return numbers;
}

Error no_such_subject(Who who) {
  return {Errc::not_found, who.is_stranger ? "there is no " + label_of({}, who.id) : "there is no such person"};
}

}  // namespace l1face
