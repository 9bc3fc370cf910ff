// Who a face is: by its own evidence, by what the user has said of its group, or else by that group's verdict.
// It never changes once it is made.
#pragma once

#include <l1face/findings.h>

#include <unordered_map>

#include "engine/archive/questions/faces.h"
#include "engine/archive/store/decisions.h"

namespace l1face {

/// Notes, as they read for the groups as they are merged now. A group may be given by any of its numbers.
class GroupNotes {
 public:
  GroupNotes() = default;
  /// `owner_of` turns a lasting id into a person.
  GroupNotes(std::span<const GroupNote> notes, const std::function<int64_t(int64_t)>& owner_of);

  /// The number that the group is shown under.
  int64_t whole(int64_t group) const {
    const auto found = wholes_.find(group);
    return found != wholes_.end() ? found->second : group;
  }
  /// All its numbers.
  std::vector<int64_t> parts(int64_t group) const;

  bool names_anyone() const { return !people_.empty() || !kept_names_.empty(); }
  /// Whom the user has named the group as, or Index::kNoId.
  int64_t person_of(int64_t group) const {
    const auto found = people_.find(whole(group));
    return found != people_.end() ? found->second : Index::kNoId;
  }
  /// Whom it was named as through faces that have been pruned, or Index::kNoId. Unlike the user's word, that teaches
  /// nothing.
  int64_t kept_name_of(int64_t group) const {
    const auto found = kept_names_.find(whole(group));
    return found != kept_names_.end() && !rules_out(group, found->second) ? found->second : Index::kNoId;
  }
  /// With all their numbers.
  std::vector<int64_t> groups_of(int64_t person) const;

  bool is_hidden(int64_t group) const { return hidden_.contains(whole(group)); }
  /// Whom the user has said that it is not.
  std::vector<int64_t> ruled_out(int64_t group) const { return people_for(group, not_people_); }
  bool rules_out(int64_t group, int64_t person) const {
    return !not_people_.empty() && not_people_.contains({whole(group), person});
  }
  /// To whom the user has moved some of its faces, and not the rest.
  std::vector<int64_t> receivers(int64_t group) const { return people_for(group, receivers_); }
  bool are_apart(int64_t group, int64_t other) const {
    return apart_.contains(std::minmax({whole(group), whole(other)}));
  }

 private:
  using Pairs = std::set<std::pair<int64_t, int64_t>>;
  std::vector<int64_t> people_for(int64_t group, const Pairs& pairs) const;

  std::unordered_map<int64_t, int64_t> wholes_;
  std::unordered_map<int64_t, int64_t> people_;
  std::unordered_map<int64_t, int64_t> kept_names_;
  std::set<int64_t> hidden_;
  Pairs not_people_;
  Pairs receivers_;
  Pairs apart_;
};

struct Names {
  using Verdicts = std::unordered_map<int64_t, Verdict>;

  std::shared_ptr<const Roster> roster;
  GroupNotes groups;
  std::shared_ptr<const Verdicts> verdicts = std::make_shared<Verdicts>();  ///< By the numbers that are shown.

  Verdict verdict_on(int64_t group) const {
    if (const int64_t named = groups.person_of(group); named != Index::kNoId) return Verdict::confirmed(named);
    const auto found = verdicts->find(groups.whole(group));
    return found != verdicts->end() ? found->second : Verdict();
  }

  /// Empty for a stranger who is in no group. A face may have been matched before its person left the roster.
  std::optional<Who> who_is(const KeptFace& face) const {
    if (face.person != Index::kNoId && !roster->name(face.person).empty() &&
        (face.is_confirmed() || !groups.rules_out(face.group, face.person)))
      return Who{false, face.person};
    if (face.group <= 0) return std::nullopt;
    // Whom a face is not, is not its nearest.
    const int64_t named = verdict_on(face.group).sure();
    if (named != Index::kNoId && (face.ruling == MatchedTrack::Ruling::none || named == face.nearest.id))
      return Who{false, named};
    return face.is_doubtful ? std::nullopt : std::optional(Who{true, groups.whole(face.group)});
  }

  /// Whom a stranger may be, or Index::kNoId.
  int64_t maybe(Who who) const { return who.is_stranger ? verdict_on(who.id).maybe() : Index::kNoId; }
  std::optional<std::string> maybe_name_of(Who who) const {
    return maybe(who) != Index::kNoId ? name_of({false, maybe(who)}) : std::nullopt;
  }
  /// Those that are the person or, with `maybe`, may be. With all their numbers.
  std::vector<int64_t> groups_of(int64_t person, bool maybe = false) const;

  /// Empty for a stranger.
  std::optional<std::string> name_of(Who who) const {
    return who.is_stranger ? std::nullopt : std::optional<std::string>(roster->name(who.id));
  }
};

/// Errc::not_found.
Error no_such_subject(Who who);

}  // namespace l1face
