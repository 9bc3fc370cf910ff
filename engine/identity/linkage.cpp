#include "engine/identity/linkage.h"

#include <algorithm>
#include <queue>
#include <utility>

namespace l1face {
namespace {

/// In a large archive, this share of the passers-by join a stranger. Lower splits more of the people who come again.
constexpr float kPassersByJoined = 0.05F;

void absorb(Agglomeration::Set& whole, const Agglomeration::Set& part) {
  whole.faces.add(part.faces);
  whole.has_number = whole.has_number || part.has_number;
  std::vector<InView> both(whole.in_view.size() + part.in_view.size());
  std::ranges::merge(whole.in_view, part.in_view, both.begin(), {}, &InView::file, &InView::file);
  whole.in_view = std::move(both);
}

}  // namespace

size_t Agglomeration::add(Set set) {
  sets_.push_back(std::move(set));
  return parents_.emplace_back(parents_.size());
}

size_t Agglomeration::whole_of(size_t set) {
  while (parents_[set] != set) set = parents_[set] = parents_[parents_[set]];
  return set;
}

bool Agglomeration::are_one(const Set& a, const Set& b) const {
  // Whoever has been seen often is that much likelier to be seen again.
  const float chances = static_cast<float>(among_) / std::max(a.faces.count, b.faces.count);
  const float bar = std::max(likeness_.group_bar(a.faces, b.faces),
                             likeness_.by_chance(static_cast<size_t>(chances), kPassersByJoined));
  const float margin = likeness_(a.faces, b.faces) - bar;
  // A mirror or a collage must not keep two halves of a large group apart.
  const bool may_share_frames = a.faces.count + b.faces.count > 2 && margin >= kBeyondDoubt;
  return margin >= 0 && (may_share_frames || !are_seen_together(a.in_view, b.in_view));
}

// A merged set is hardly more like a third than its better part was. So a pair's linkage needs to be worked out again
// only when it comes to the top.
std::vector<size_t> Agglomeration::merge(std::span<const Pair> neighbours) {
  std::priority_queue<std::pair<float, Pair>> queue;
  for (const Pair& pair : neighbours)
    queue.emplace(likeness_.linkage(sets_[pair.first].faces, sets_[pair.second].faces), pair);
  std::vector<size_t> grown;
  while (!queue.empty()) {
    const auto [bound, pair] = queue.top();
    queue.pop();
    const auto [kept, joining] = std::ranges::minmax({whole_of(pair.first), whole_of(pair.second)});
    Set &a = sets_[kept], &b = sets_[joining];
    if (kept == joining || (a.has_number && b.has_number)) continue;
    if (const float now = likeness_.linkage(a.faces, b.faces); now < bound) {
      queue.emplace(now, Pair(kept, joining));
    } else if (are_one(a, b)) {
      absorb(a, std::exchange(b, {}));
      parents_[joining] = kept;
      grown.push_back(kept);
    }
  }
  std::erase_if(grown, [&](size_t set) { return parents_[set] != set; });
  std::ranges::sort(grown);
  grown.erase(std::ranges::unique(grown).begin(), grown.end());
  return grown;
}

}  // namespace l1face
