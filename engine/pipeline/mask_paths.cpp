#include "engine/pipeline/mask_paths.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "engine/vision/regions.h"

namespace l1face {
namespace {

/// Sightings that are at most so many seconds apart, and overlap this much, are of one head.
constexpr double kRunGap = 0.5;
constexpr float kRunOverlap = 0.2F;
/// Faint detections that add up to fewer seconds are the detector's noise, and would make masks flicker.
constexpr double kLeastFaintTime = 0.1;
/// A head that was tracked for the first, or seen at all for the second, was really there, and is expected back.
constexpr double kLeastTrackedTime = 0.2;
constexpr double kLeastSeenTime = 1;

// How long a head may be out of sight, and stay hidden. Longer leaves more masks where someone has gone.
constexpr double kLongestBridge = 8;
constexpr double kLongestBridgeOfOne = 60;  ///< If it is the same stranger who comes back.
/// If one side is faint, or there is a cut between: a hand or a card close to the lens can pass for one.
constexpr double kLongestDoubtfulBridge = 1;
/// How far it may get meanwhile, in sides of the face: at once, for each second, and at most.
constexpr float kLeastReach = 1;
constexpr float kReachASecond = 2;
constexpr float kMostReach = 4;
constexpr float kMostSizeChange = 2;
/// Where it is not seen, its mask grows by this share a second, up to the next.
constexpr float kSwellASecond = 1.2F;
constexpr float kMostSwell = 0.5F;
/// A box shrinks as its face is covered, so it gets back the size that it had within so many seconds.
constexpr double kCoveringTime = 0.6;

/// A face is half in sight for a while before it is found, and after it is lost.
constexpr double kSureLead = 0.5;
constexpr double kFaintLead = 0.1;
/// A mask holds all that its head does within so many seconds either way. Longer is calmer, and covers more.
constexpr double kSteadyTime = 0.12;
/// A box with this share of it on a kept face is that face.
constexpr float kKeptShare = 0.55F;

/// The sightings of one head that follow each other closely.
struct Run {
  struct Seen {
    size_t frame;
    Box face;
  };

  std::vector<Seen> seen{};
  int64_t track = 0;  ///< The latest.
  int64_t stranger = 0;
  size_t tracked = 0;     ///< How many of them are a track's.
  size_t lingers_to = 0;  ///< The last frame in which its surroundings say that it is still there.
  bool is_sure = false;
};

Box mixed(const Box& a, const Box& b, float share) {
  return {std::lerp(a.x, b.x, share), std::lerp(a.y, b.y, share), std::lerp(a.width, b.width, share),
          std::lerp(a.height, b.height, share)};
}

Box swollen(const Box& face, double unseen) {
  const float factor = 1 + std::min(kSwellASecond * static_cast<float>(unseen), kMostSwell);
  return Box::around(face.centre(), factor * face.width, factor * face.height);
}

class MaskPlanner {
 public:
  explicit MaskPlanner(std::span<const HeadFrame> frames) : frames_(frames), shots_(frames.size()) {
    for (size_t i = 1; i < frames.size(); ++i) shots_[i] = shots_[i - 1] + (frames[i].is_cut ? 1 : 0);
  }

  std::vector<MaskPath> plan() {
    for (size_t frame = 0; frame < frames_.size(); ++frame) extend_runs(frame);
    const double interval = frames_.size() > 1 ? seconds(0, frames_.size() - 1) / (frames_.size() - 1) : INFINITY;
    const auto lasts = [&](size_t count, double time) { return count > 0 && count * interval >= time; };
    std::erase_if(runs_, [&](const Run& run) { return run.tracked == 0 && !lasts(run.seen.size(), kLeastFaintTime); });
    for (Run& run : runs_)
      run.is_sure = lasts(run.tracked, kLeastTrackedTime) || lasts(run.seen.size(), kLeastSeenTime);
    std::vector<MaskPath> paths = bridges();
    for (const Run& run : runs_) paths.push_back(path_of(run));
    std::erase_if(paths, [](const MaskPath& path) { return path.boxes.empty(); });
    for (MaskPath& path : paths) steady(path);
    return paths;
  }

 private:
  double seconds(size_t a, size_t b) const { return std::abs(frames_[b].time - frames_[a].time); }

  /// The first and the last frame of the shot that are within so many seconds of `frame`.
  std::pair<size_t, size_t> around(size_t frame, double reach) const {
    const auto is_near = [&](size_t i) { return shots_[i] == shots_[frame] && seconds(frame, i) <= reach; };
    size_t first = frame, last = frame;
    while (first > 0 && is_near(first - 1)) --first;
    while (last + 1 < frames_.size() && is_near(last + 1)) ++last;
    return {first, last};
  }

  bool is_on_kept_face(const Box& face, size_t frame) const {
    return std::ranges::any_of(frames_[frame].heads, [&](const Head& head) {
      return head.is_kept && intersection(head.face, face).area() > kKeptShare * face.area();
    });
  }

  /// Someone with a name is faint as they turn away, and before they turn back. So are their ears.
  bool needs_mask(const Head& head, size_t frame) const {
    if (head.track != 0) return !head.is_kept;
    for (auto [i, last] = around(frame, kRunGap); i <= last; ++i) {
      if (is_on_kept_face(head.face, i)) return false;
    }
    return true;
  }

  void extend_runs(size_t frame) {
    std::erase_if(open_, [&](size_t i) {
      const size_t last = runs_[i].seen.back().frame;
      return shots_[last] != shots_[frame] || seconds(last, frame - 1) > kRunGap;
    });
    std::vector<const Head*> heads;
    for (const Head& head : frames_[frame].heads) {
      if (!needs_mask(head, frame)) continue;
      if (!head.is_guess || head.track == 0) {
        heads.push_back(&head);
      } else if (const auto run = run_of_track_.find(head.track); run != run_of_track_.end()) {
        runs_[run->second].lingers_to = frame;
      }
    }
    std::vector<std::tuple<float, size_t, size_t>> fits;
    for (size_t h = 0; h < heads.size(); ++h) {
      for (const size_t i : open_) {
        const bool is_its_track = heads[h]->track != 0 && heads[h]->track == runs_[i].track;
        const float fit = is_its_track ? 2 : iou(heads[h]->face, runs_[i].seen.back().face);
        if (fit > kRunOverlap) fits.emplace_back(fit, h, i);
      }
    }
    std::ranges::sort(fits, std::greater());
    for (const auto& [fit, h, i] : fits) {
      if (heads[h] != nullptr && runs_[i].seen.back().frame != frame) add(*std::exchange(heads[h], nullptr), frame, i);
    }
    for (const Head* head : heads) {
      if (head == nullptr) continue;
      runs_.emplace_back();
      add(*head, frame, open_.emplace_back(runs_.size() - 1));
    }
  }

  void add(const Head& head, size_t frame, size_t place) {
    Run& run = runs_[place];
    run.seen.push_back({frame, head.face});
    if (head.track == 0) return;
    run_of_track_[run.track = head.track] = place;
    if (head.stranger != 0) run.stranger = head.stranger;
    ++run.tracked;
  }

  bool may_continue(const Run& earlier, const Run& later) const {
    const auto& [left, from] = earlier.seen.back();
    const auto& [back, to] = later.seen.front();
    const bool is_one = earlier.stranger != 0 && earlier.stranger == later.stranger;
    const double gap = seconds(left, back);
    const auto [smaller, larger] = std::ranges::minmax({from.side(), to.side()});
    const bool is_doubtful = shots_[left] != shots_[back] || !earlier.is_sure || !later.is_sure;
    const double reach = std::min<double>(kLeastReach + kReachASecond * gap, kMostReach);
    return left < back && (earlier.is_sure || later.is_sure) && larger < kMostSizeChange * smaller &&
           gap <= (is_doubtful ? kLongestDoubtfulBridge
                   : is_one    ? kLongestBridgeOfOne
                               : kLongestBridge) &&
           distance(from.centre(), to.centre()) < reach * larger;
  }

  /// The runs are in the order of their starts. Each end is joined once: the sure ones first, and of those the nearest.
  std::vector<MaskPath> bridges() const {
    std::vector<std::tuple<bool, double, const Run*, const Run*>> gaps;
    for (auto run = runs_.begin(); run != runs_.end(); ++run) {
      const auto& [left, face] = run->seen.back();
      const double latest = frames_[left].time + (run->is_sure ? kLongestBridgeOfOne : kLongestDoubtfulBridge);
      for (auto later = run + 1; later != runs_.end() && frames_[later->seen.front().frame].time <= latest; ++later) {
        if (!may_continue(*run, *later)) continue;
        const auto& [back, there] = later->seen.front();
        gaps.emplace_back(!run->is_sure || !later->is_sure,
                          seconds(left, back) + distance(face.centre(), there.centre()) / face.side(), &*run, &*later);
      }
    }
    std::ranges::sort(gaps);
    std::vector<MaskPath> paths;
    std::set<const Run*> ended, begun;
    for (const auto& [is_doubtful, cost, run, later] : gaps) {
      if (ended.contains(run) || !begun.insert(later).second) continue;
      ended.insert(run);
      fill_between(uncovered(*run, run->seen.back()), uncovered(*later, later->seen.front()),
                   paths.emplace_back(MaskPath{run->seen.back().frame + 1}));
    }
    return paths;
  }

  /// Its sightings within so many seconds of one of them.
  std::span<const Run::Seen> near(const Run& run, const Run::Seen& seen, double reach) const {
    const auto [first, last] = around(seen.frame, reach);
    return {std::ranges::lower_bound(run.seen, first, {}, &Run::Seen::frame),
            std::ranges::upper_bound(run.seen, last, {}, &Run::Seen::frame)};
  }

  Run::Seen uncovered(const Run& run, Run::Seen seen) const {
    for (const auto& [frame, face] : near(run, seen, kCoveringTime)) {
      seen.face = Box::around(seen.face.centre(), std::max(seen.face.width, face.width),
                              std::max(seen.face.height, face.height));
    }
    return seen;
  }

  /// Appends the frames after `from`, up to but without `to`.
  void fill_between(const Run::Seen& from, const Run::Seen& to, MaskPath& path) const {
    const double gap = seconds(from.frame, to.frame);
    for (size_t i = from.frame + 1; i < to.frame; ++i) {
      const double since = seconds(from.frame, i);
      const Box face = mixed(from.face, to.face, gap > 0 ? static_cast<float>(since / gap) : 0);
      path.boxes.push_back(mask_for(swollen(face, std::min(since, gap - since))));
    }
  }

  /// For the frames from one of a run's ends towards `limit`, the nearest first. The head may stay, or go on as it did
  /// for its own size. It stops where the face proves to have a name.
  std::vector<Box> lead(const Run& run, const Run::Seen& end, size_t limit) const {
    const std::span<const Run::Seen> lately = near(run, end, kSureLead / 2);
    const Run::Seen& before = limit > end.frame ? lately.front() : lately.back();
    const double took = seconds(before.frame, end.frame);
    const float way = distance(before.face.centre(), end.face.centre());
    const bool moves = run.is_sure && took > 0 && way > 0;
    const Box face = uncovered(run, end).face;
    std::vector<Box> boxes;
    for (size_t i = end.frame; i != limit;) {
      i = limit > i ? i + 1 : i - 1;
      if (is_on_kept_face(end.face, i)) break;
      const double unseen = seconds(end.frame, i);
      const float share =
          moves ? 1 + std::min(static_cast<float>(std::min(unseen, kSureLead) / took), face.side() / way) : 1;
      const Box moved = Box::around(mixed(before.face, end.face, share).centre(), face.width, face.height);
      boxes.push_back(enclosing(mask_for(face), mask_for(moved)));
    }
    return boxes;
  }

  MaskPath path_of(const Run& run) const {
    const double reach = run.is_sure ? kSureLead : kFaintLead;
    const Run::Seen &first = run.seen.front(), &last = run.seen.back();
    MaskPath path{.boxes = lead(run, first, around(first.frame, reach).first)};
    std::ranges::reverse(path.boxes);
    path.first = first.frame - path.boxes.size();
    for (const Run::Seen& seen : run.seen) {
      if (path.first + path.boxes.size() < seen.frame)
        fill_between(uncovered(run, *(&seen - 1)), uncovered(run, seen), path);
      path.boxes.push_back(mask_for(seen.face));
    }
    const size_t limit = std::max(around(last.frame, reach).second, run.is_sure ? run.lingers_to : 0);
    std::ranges::copy(lead(run, last, limit), std::back_inserter(path.boxes));
    return path;
  }

  /// Each box grows to hold its neighbours, and then becomes their mean. So it is smooth, and holds what it held.
  void steady(MaskPath& path) const {
    const auto pass = [&](auto join) {
      std::vector<Box> boxes;
      for (size_t i = 0; i < path.boxes.size(); ++i) {
        const auto [from, to] = around(path.first + i, kSteadyTime);
        const size_t first = std::max(from, path.first) - path.first;
        Box box = path.boxes[first];
        for (size_t j = first + 1; j <= to - path.first && j < path.boxes.size(); ++j)
          box = join(box, path.boxes[j], static_cast<float>(j - first + 1));
        boxes.push_back(box);
      }
      path.boxes = std::move(boxes);
    };
    pass([](const Box& all, const Box& box, float /*count*/) { return enclosing(all, box); });
    pass([](const Box& mean, const Box& box, float count) { return mixed(mean, box, 1 / count); });
  }

  std::span<const HeadFrame> frames_;
  std::vector<size_t> shots_;  ///< By frame.
  std::vector<Run> runs_;
  std::vector<size_t> open_;
  std::map<int64_t, size_t> run_of_track_;
};

}  // namespace

std::vector<MaskPath> mask_paths(std::span<const HeadFrame> frames) { return MaskPlanner(frames).plan(); }

}  // namespace l1face
