#include "engine/identity/namer.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "engine/vision/clarity.h"

namespace l1face {
namespace {

/// A group is held against so many of the nearest people, or named groups. The nearest by cosine is not always the
/// likest.
constexpr size_t kCandidates = 3;
/// Groups that are searched for at once, so that they share each reading of the gallery.
constexpr size_t kBatch = 1024;
/// A template that fits one group this much better than another does not speak for the other. Higher names more of a
/// person's odd groups, and more of their relatives.
constexpr float kOutdoneLead = 0.2F;
/// A template that is this like its group is one of its faces, most likely, and must not count twice.
constexpr float kRepeatLinkage = 0.6F;
/// With a threshold, what cannot be compared needs this share of the way from there to 1.
constexpr float kIncomparableMargin = 0.8F;

float bar_for(const Likeness& likeness, const Roster& roster, float false_alarm) {
  return likeness.bar(likeness.thresholds().chances_in(roster), false_alarm);
}

/// When one person is on screen.
class Presences {
 public:
  bool shares_frame_with(std::span<const InView> others) const {
    return std::ranges::any_of(others, [&](const InView& other) { return times_.contains(other); });
  }
  void add(std::span<const InView> times) {
    for (InView time : times) {
      for (auto shared = times_.find(time); shared != times_.end(); shared = times_.find(time)) {
        time.span = {std::min(time.span.from, shared->span.from), std::max(time.span.to, shared->span.to)};
        times_.erase(shared);
      }
      times_.insert(time);
    }
  }

 private:
  /// Neither of two that share a frame is earlier.
  struct Earlier {
    bool operator()(const InView& a, const InView& b) const {
      return std::pair(a.file, a.span.from) < std::pair(b.file, b.span.from) && !a.shares_frame_with(b);
    }
  };
  std::set<InView, Earlier> times_;
};

}  // namespace

/// One call of name().
class Namer::Round {
 public:
  Round(const Namer& namer, std::span<Subject> subjects, const Company& company)
      : namer_(namer), likeness_(namer.enrolled().likeness()), subjects_(subjects), company_(company) {}

  void run() {
    std::vector<size_t> groups;
    for (size_t i = 0; i < subjects_.size(); ++i) {
      if (!subjects_[i].faces.empty()) groups.push_back(i);
    }
    match_templates(groups);
    std::vector<size_t> all(subjects_.size());
    std::iota(all.begin(), all.end(), 0);
    give_names(all);
    std::erase_if(groups, [&](size_t i) { return subjects_[i].verdict.sure() != Index::kNoId; });
    match_homes(groups);
    give_names(groups);
  }

 private:
  /// A group that a template or the user has named.
  struct Home {
    size_t subject;
    FaceSet faces;  ///< With that template.
  };
  struct Named {
    std::vector<size_t> subjects;
    std::vector<size_t> homes;
    Presences time;
    size_t timed = 0;  ///< How many of the subjects it holds. Most people have only one, and never need it.
  };
  using Visitor = std::function<void(size_t group, const Neighbour&)>;

  /// Calls `visit` with the ids that `search` finds near each of the groups.
  template <class Search>
  void for_each_near(std::span<const size_t> groups, float floor, Search search, const Visitor& visit) {
    for (size_t first = 0; first < groups.size(); first += kBatch) {
      const std::span batch = groups.subspan(first, std::min(kBatch, groups.size() - first));
      std::vector<float> sums;
      for (const size_t i : batch)
        sums.insert(sums.end(), subjects_[i].faces.sum.begin(), subjects_[i].faces.sum.end());
      const std::vector<Neighbour> found = search(sums);
      for (size_t i = 0; i < found.size(); ++i) {
        if (found[i].id != Index::kNoId && found[i].score >= floor) visit(batch[i / kCandidates], found[i]);
      }
    }
  }

  void for_each_near(std::span<const size_t> groups, const Index& index, const Visitor& visit) {
    const float floor = likeness_.least_cosine_of_sums(namer_.floor_);
    const auto search = [&](std::span<const float> sums) {
      std::vector<int64_t> ids(sums.size() / index.dim() * kCandidates);
      std::vector<float> scores(ids.size());
      index.search(sums, scores, ids, {.min_score = floor});
      std::vector<Neighbour> found(ids.size());
      std::ranges::transform(ids, scores, found.begin(),
                             [](int64_t id, float score) { return Neighbour{{id, score}}; });
      return found;
    };
    if (index.size() > 0) for_each_near(groups, floor, search, visit);
  }

  /// Few of an archive's groups come near anyone, and only those need a level.
  const FaceSet& faces_of(size_t group) {
    if (levelled_.insert(group).second) namer_.enrolled().apply_cohorts(subjects_[group].faces);
    return subjects_[group].faces;
  }

  /// Returns whether it is the group's best match so far.
  bool offer(size_t group, int64_t person, const FaceSet& theirs, float caution) {
    Subject& subject = subjects_[group];
    Verdict verdict = namer_.verdict_on(person, likeness_(faces_of(group), theirs) - caution);
    if (verdict.margin < kBeyondDoubt && std::ranges::count(subject.wary_of, person) > 0) verdict = verdict.as_offer();
    if (verdict.person == Index::kNoId || verdict.margin <= subject.verdict.margin ||
        std::ranges::count(subject.is_not, person) > 0)
      return false;
    subject.verdict = verdict;
    return true;
  }

  void match_templates(std::span<const size_t> groups) {
    if (groups.empty()) return;
    const auto offer_template = [&](size_t group, int64_t person, const FaceSet& face, float crowding = 0) {
      // A poor face is less like relatives too, but strangers are as likely as ever.
      const float relief = likeness_.group_bar() - likeness_.group_bar(subjects_[group].faces, face);
      if (offer(group, person, face, crowding - std::min(relief, namer_.allowance_for_kin_))) templates_[group] = face;
    };
    const auto search = [&](std::span<const float> sums) { return namer_.enrolled().search_sums(sums, kCandidates); };
    for_each_near(groups, -1, search, [&](size_t group, const Neighbour& near) {
      for (const auto faces = namer_.enrolled().templates_of(near.id); const FaceSet& face : *faces) {
        if (likeness_(subjects_[group].faces, face) - near.crowding >= namer_.floor_)
          offer_template(group, near.id, face, near.crowding);
      }
    });
    Index taught(subjects_[groups.front()].faces.sum.size());
    for (int64_t i = 0; const auto& [person, faces] : company_.taught) taught.add(std::array{i++}, faces.sum);
    for_each_near(groups, taught, [&](size_t group, const Neighbour& near) {
      auto [person, faces] = company_.taught[near.id];
      namer_.enrolled().apply_cohorts(faces);
      offer_template(group, person, faces);
    });
  }

  void match_homes(std::span<const size_t> groups) {
    if (homes_.empty()) return;
    Index sums(homes_.front().faces.sum.size());
    for (int64_t i = 0; const Home& home : homes_) sums.add(std::array{i++}, home.faces.sum);
    for (const size_t group : groups) {
      if (is_outdone(group)) subjects_[group].verdict = {};
    }
    templates_.clear();
    // The name goes to a group as its faces would, and so needs what grouping does.
    const float usual_bar = likeness_.bar(1);
    for_each_near(groups, sums, [&](size_t group, const Neighbour& near) {
      const auto& [home, faces] = homes_[near.id];
      offer(group, subjects_[home].verdict.person, faces,
            likeness_.group_bar(subjects_[group].faces, faces) - usual_bar);
    });
  }

  /// Whether its template fits a named group far better.
  bool is_outdone(size_t group) {
    const auto face = templates_.find(group);
    const Verdict& verdict = subjects_[group].verdict;
    if (face == templates_.end()) return false;
    return std::ranges::any_of(named_[verdict.person].homes, [&](size_t home) {
      return likeness_(subjects_[homes_[home].subject].faces, face->second) - namer_.bar_ >
             verdict.margin + kOutdoneLead;
    });
  }

  std::vector<InView> in_view(size_t subject) const {
    return company_.in_view ? company_.in_view(subject) : std::vector<InView>(1);
  }

  bool is_someone_else(size_t subject, Named& named) const {
    const Verdict& verdict = subjects_[subject].verdict;
    if (named.subjects.empty() || std::isinf(verdict.margin)) return false;
    const auto is_apart = [&](size_t other) { return company_.are_apart(subject, other); };
    if (company_.are_apart && std::ranges::any_of(named.subjects, is_apart)) return true;
    if (verdict.margin >= kBeyondDoubt) return false;
    while (named.timed < named.subjects.size()) named.time.add(in_view(named.subjects[named.timed++]));
    return named.time.shares_frame_with(in_view(subject));
  }

  /// The surest come first, and so have the first claim.
  void give_names(std::vector<size_t> subjects) {
    std::erase_if(subjects, [&](size_t i) { return subjects_[i].verdict.person == Index::kNoId; });
    std::ranges::sort(subjects, {}, [&](size_t i) { return std::pair(-subjects_[i].verdict.margin, i); });
    for (const size_t i : subjects) {
      Verdict& verdict = subjects_[i].verdict;
      Named& named = named_[verdict.person];
      if (is_outdone(i) || is_someone_else(i, named)) verdict = {};
      if (verdict.sure() == Index::kNoId) continue;
      named.subjects.push_back(i);
      if (subjects_[i].faces.empty()) continue;
      named.homes.push_back(homes_.size());
      homes_.push_back({i, faces_of(i)});
      if (templates_.contains(i) && likeness_.linkage(homes_.back().faces, templates_[i]) < kRepeatLinkage)
        homes_.back().faces.add(templates_[i]);
    }
  }

  const Namer& namer_;
  const Likeness& likeness_;
  std::span<Subject> subjects_;
  const Company& company_;
  std::set<size_t> levelled_;
  std::map<size_t, FaceSet> templates_;  ///< The one that each group's verdict rests on.
  std::vector<Home> homes_;
  std::map<int64_t, Named> named_;
};

Namer::Namer(const Pack& pack, const Roster& roster, const NamingOptions& options, Cohort footage)
    : enrolled_(std::make_shared<Enrolled>(pack, roster, options.search_mode, std::move(footage))),
      cosine_(options.threshold),
      bar_(cosine_ ? enrolled_->likeness().for_cosine(*cosine_)
                   : bar_for(enrolled_->likeness(), roster, options.false_alarm)),
      floor_(std::min(bar_, bar_for(enrolled_->likeness(), roster, kDefaultFalseAlarm)) - kWorthOffering) {
  options.check();
  const Likeness& likeness = enrolled_->likeness();
  if (!cosine_)
    allowance_for_kin_ = bar_ - likeness.by_chance(likeness.thresholds().chances_in(roster), options.false_alarm);
}

float Namer::usual_cosine() const { return cosine_.value_or(enrolled_->likeness().cosine_for(bar_)); }

float Namer::cosine_needed(float score, const Verdict& verdict) const {
  const float margin = std::isfinite(verdict.margin) ? verdict.margin : -kBeyondDoubt;
  const float needed = cosine_.value_or(score - margin * (1 - enrolled_->likeness().cosine_for(0)));
  return margin >= 0 ? std::min(needed, score) : std::max(std::min(needed, 1.0F), std::nextafter(score, 2.0F));
}

Verdict Namer::by_itself(const Nearest& nearest, float clarity) const {
  if (nearest.id == Index::kNoId) return {};
  const auto margin_over = [&](float cosine) {
    const float needed = clarity < kComparableClarity ? std::lerp(cosine, 1.0F, kIncomparableMargin) : cosine;
    return (nearest.score - needed) / (1 - enrolled_->likeness().cosine_for(0));
  };
  Verdict verdict = verdict_on(nearest.id, nearest.likeness);
  if (cosine_) verdict.margin = margin_over(*cosine_);
  if (ceiling_ < 1 && margin_over(ceiling_) >= 0) verdict.margin = std::max(verdict.margin, kBeyondDoubt);
  if (verdict.margin >= 0) verdict.person = nearest.id;
  return verdict;
}

void Namer::name(std::span<Subject> subjects, const Company& company) const { Round(*this, subjects, company).run(); }

float naming_threshold(const Likeness& likeness, const Roster& roster, float false_alarm) {
  return likeness.cosine_for(bar_for(likeness, roster, false_alarm));
}

}  // namespace l1face
