#include "engine/archive/questions/group_verdicts.h"

namespace l1face {
namespace {

/// So many of a person's confirmed faces in one group stand for them all.
constexpr float kTaughtAGroup = 16;
constexpr size_t kExemplarsAReport = 4096;

/// The groups as a Namer takes them.
class Subjects {
 public:
  Subjects(const Groups& groups, const Pack& pack, const Roster& roster)
      : groups_(groups), roster_(roster), likeness_(pack) {}

  void read(const ProgressSink& progress) {
    size_t count = 0;
    groups_.for_each_exemplar([&](int64_t group, const Exemplar& exemplar) {
      if (progress && ++count % kExemplarsAReport == 0) progress(0);
      by_number_[group].faces.add(exemplar.face(likeness_));
    });
    const sqlite::Transaction snapshot = groups_.index.snapshot();
    regrouped_ = groups_.index.decisions().regrouped_tracks();
    for (const int64_t track : groups_.index.decisions().tracks_with_people()) take_rulings(track);
    for (const GroupedTrack& track : groups_.unkept) {
      if (!regrouped_.contains(track.track)) further_tracks_.emplace(groups_.notes.whole(track.group), track.track);
    }
    for (const auto& [track, group] : regrouped_) further_tracks_.emplace(groups_.notes.whole(group), track);
  }

  std::vector<GroupVerdict> judge(const Pack& pack, const NamingOptions& naming) {
    std::vector<int64_t> numbers;
    std::vector<Subject> subjects;
    for (auto& [number, subject] : by_number_) {
      if (subject.faces.empty()) continue;
      const int64_t named = groups_.notes.person_of(number);
      if (named != Index::kNoId) subject.verdict = Verdict::confirmed(named);
      std::ranges::copy(groups_.notes.ruled_out(number), std::back_inserter(subject.is_not));
      subject.wary_of = groups_.notes.receivers(number);
      numbers.push_back(number);
      subjects.push_back(std::move(subject));
    }
    Company company{[&](size_t i) { return in_view(numbers[i]); },
                    [&](size_t a, size_t b) { return groups_.notes.are_apart(numbers[a], numbers[b]); }};
    for (auto& [person_and_group, faces] : taught_)
      company.taught.emplace_back(person_and_group.first, std::move(faces));
    const Cohort cohort(likeness_, subjects.size(), [&](size_t i) -> const FaceSet& { return subjects[i].faces; });
    Namer(pack, roster_, naming, cohort).name(subjects, company);

    std::vector<GroupVerdict> verdicts;
    for (size_t i = 0; i < subjects.size(); ++i) {
      const int64_t kept = groups_.notes.kept_name_of(numbers[i]);
      if (kept != Index::kNoId && subjects[i].verdict.sure() == Index::kNoId) subjects[i].verdict = {kept, 0};
      if (const auto [person, margin] = subjects[i].verdict; person != Index::kNoId && std::isfinite(margin))
        verdicts.push_back({numbers[i], roster_.lasting_id(person), margin});
    }
    return verdicts;
  }

 private:
  // A confirmed face teaches. A rejected one speaks for a group only if the user has put it there.
  void take_rulings(int64_t track) {
    const Rulings said =
        rulings_on(kWholeFile, groups_.index.decisions_on(track), [&](int64_t id) { return roster_.owner_of(id); });
    const auto moved = regrouped_.find(track);
    if (moved != regrouped_.end())
      std::ranges::copy(said.rejected, std::back_inserter(by_number_[groups_.notes.whole(moved->second)].is_not));
    if (said.confirmed == Index::kNoId || said.is_no_face) return;
    groups_.index.visit_face(track, [&](int64_t group, const Exemplar& exemplar) {
      FaceSet& faces = taught_[{said.confirmed, moved != regrouped_.end() ? moved->second
                                                : group != 0              ? group
                                                                          : -track}];
      if (faces.count < kTaughtAGroup) faces.add(exemplar.face(likeness_));
    });
  }

  std::vector<InView> in_view(int64_t group) const {
    std::vector<InView> times;
    const sqlite::Transaction snapshot = groups_.index.snapshot();
    for (const int64_t part : groups_.notes.parts(group)) {
      for (const int64_t track : groups_.index.tracks_in(part)) {
        if (!regrouped_.contains(track)) groups_.index.add_times(track, times);
      }
    }
    for (auto [entry, end] = further_tracks_.equal_range(group); entry != end; ++entry)
      groups_.index.add_times(entry->second, times);
    return times;
  }

  const Groups& groups_;
  const Roster& roster_;
  Likeness likeness_;
  std::map<int64_t, Subject> by_number_;
  std::map<int64_t, int64_t> regrouped_;
  std::multimap<int64_t, int64_t> further_tracks_;  ///< By group: those that the index does not list under it.
  std::map<std::pair<int64_t, int64_t>, FaceSet> taught_;
};

}  // namespace

void Groups::for_each_exemplar(const ScanIndex::ExemplarVisitor& visit) const {
  index.for_each_exemplar([&](int64_t group, const Exemplar& exemplar) { visit(notes.whole(group), exemplar); },
                          unkept);
}

std::vector<GroupVerdict> judge_groups(const Groups& groups, const Pack& pack, const Roster& roster,
                                       const NamingOptions& naming, const ProgressSink& progress) {
  if (roster.size() == 0 && !groups.notes.names_anyone() && groups.index.decisions().tracks_with_people().empty())
    return {};
  Subjects subjects(groups, pack, roster);
  subjects.read(progress);
  return subjects.judge(pack, naming);
}

}  // namespace l1face
