#include "engine/identity/linkage.h"

#include <algorithm>
#include <queue>
#include <utility>

#include "engine/core/vectors.h"
#include "engine/vision/clarity.h"

namespace l1face {

bool are_seen_together(std::span<const InView> a, std::span<const InView> b) {
  if (a.size() > b.size()) std::swap(a, b);
  return std::ranges::any_of(a, [&](const InView& ours) {
    return std::ranges::any_of(std::ranges::equal_range(b, ours.file, {}, &InView::file), [&](const InView& theirs) {
      return ours.span.to == 0 || (ours.span.from < theirs.span.to && theirs.span.from < ours.span.to);
    });
  });
}

void FaceSet::add(std::span<const float> unit, float clarity) {
  sum.resize(unit.size());
  std::ranges::transform(sum, unit, sum.begin(), std::plus());
  ++count;
  clarity_sum += clarity;
}

void FaceSet::absorb(const FaceSet& other) {
  std::ranges::transform(sum, other.sum, sum.begin(), std::plus());
  count += other.count;
  clarity_sum += other.clarity_sum;
  has_number = has_number || other.has_number;
  std::vector<InView> both(in_view.size() + other.in_view.size());
  std::ranges::merge(in_view, other.in_view, both.begin(), {}, &InView::file, &InView::file);
  in_view = std::move(both);
}

float linkage(const FaceSet& a, const FaceSet& b) { return dot(a.sum, b.sum) / (a.count * b.count); }

float LinkageBar::excess(const FaceSet& a, const FaceSet& b) const {
  const float usual = std::lerp(for_many, for_two_faces, 1 / (a.count * b.count));
  return linkage(a, b) - std::lerp(usual, 1.0F, margin_for(a.clarity_sum / a.count, b.clarity_sum / b.count));
}

size_t Agglomeration::add(FaceSet set) {
  sets_.push_back(std::move(set));
  return parents_.emplace_back(parents_.size());
}

size_t Agglomeration::whole_of(size_t set) {
  while (parents_[set] != set) set = parents_[set] = parents_[parents_[set]];
  return set;
}

// A merged set is no more like a third than its better part was. So a pair's old linkage bounds its present one, and
// needs to be worked out again only when it comes to the top.
std::vector<size_t> Agglomeration::merge(std::span<const Pair> neighbours, const LinkageBar& bar) {
  std::priority_queue<std::pair<float, Pair>> queue;
  for (const Pair& pair : neighbours) queue.emplace(linkage(sets_[pair.first], sets_[pair.second]), pair);
  std::vector<size_t> grown;
  while (!queue.empty()) {
    const auto [bound, pair] = queue.top();
    queue.pop();
    const auto [kept, joining] = std::ranges::minmax({whole_of(pair.first), whole_of(pair.second)});
    FaceSet &a = sets_[kept], &b = sets_[joining];
    if (kept == joining || (a.has_number && b.has_number)) continue;
    const float now = linkage(a, b);
    if (now < bound) {
      if (now >= bar.for_many) queue.emplace(now, Pair(kept, joining));
      continue;
    }
    // A mirror or a collage must not keep two halves of a large group apart.
    const bool may_share_frames = a.count + b.count > 2 && now >= bar.if_seen_together;
    if (bar.excess(a, b) < 0 || (!may_share_frames && are_seen_together(a.in_view, b.in_view))) continue;
    a.absorb(std::exchange(b, {}));
    parents_[joining] = kept;
    grown.push_back(kept);
  }
  std::erase_if(grown, [&](size_t set) { return parents_[set] != set; });
  std::ranges::sort(grown);
  grown.erase(std::ranges::unique(grown).begin(), grown.end());
  return grown;
}

}  // namespace l1face
