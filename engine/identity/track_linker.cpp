#include "engine/identity/track_linker.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/vision/clarity.h"

namespace l1face {
namespace {

/// The best match may be in view at the same time, as a mirror image is. Further ones seldom help.
constexpr size_t kLinkCandidates = 4;

/// Nobody is in two places at once.
bool was_gone(const Cluster& cluster, int64_t track, double first_seen) {
  return cluster.last_seen < first_seen || cluster.last_track == track;
}

}  // namespace

std::shared_ptr<Cluster> whole_of(std::shared_ptr<Cluster> cluster) {
  while (cluster->merged_into) cluster = cluster->merged_into;
  return cluster;
}

// What the surroundings said is judged afresh with every look, since a clear face outvotes them.
void TrackLinker::withdraw(int64_t track, Linked& linked) {
  if (linked.own_cluster) {
    if (linked.cluster->clear_track == track) linked.cluster->clear_track = 0;
    linked.cluster = std::exchange(linked.own_cluster, nullptr);
  }
  linked.cluster = whole_of(linked.cluster);
  if (linked.face.empty()) return;
  linked.cluster->faces.remove(std::exchange(linked.face, {}));
  faces_.remove({&track, 1});
}

std::shared_ptr<Cluster> TrackLinker::cluster_by_face(int64_t track, const Linked& linked, double first_seen) const {
  std::array<float, kLinkCandidates> scores{};
  std::array<int64_t, kLinkCandidates> alike{};
  faces_.search(linked.face.sum, scores, alike, {.min_score = likeness_.least_cosine_of_sums(likeness_.group_bar(1))});
  std::shared_ptr<Cluster> best = linked.cluster;
  float best_margin = 0;
  for (size_t i = 0; i < alike.size() && alike[i] != Index::kNoId; ++i) {
    const Linked& earlier = tracks_.at(alike[i]);
    std::shared_ptr<Cluster> cluster = whole_of(earlier.cluster);
    if (cluster != linked.cluster && !was_gone(*cluster, track, first_seen)) continue;
    const FaceSet& theirs = earlier.own_cluster ? earlier.face : cluster->faces;
    const float margin = likeness_(linked.face, theirs) - likeness_.group_bar(linked.face, theirs);
    if (margin >= best_margin) std::tie(best, best_margin) = std::pair(std::move(cluster), margin);
  }
  return best;
}

// Surroundings never join two clear faces.
void TrackLinker::link_to_forerunner(int64_t track, const TrackTraits& traits, Linked& linked,
                                     double first_seen) const {
  const auto forerunner = tracks_.find(traits.forerunner);
  if (forerunner == tracks_.end()) return;
  const std::shared_ptr<Cluster> earlier = whole_of(forerunner->second.cluster);
  if (earlier == linked.cluster || !was_gone(*earlier, track, first_seen)) return;
  const bool is_alone = linked.cluster->first_track == track;
  if (is_alone && (!traits.has_clear_face || earlier->clear_track == 0)) {
    if (traits.has_clear_face) {  // It is the first to show who they are.
      earlier->faces.add(std::exchange(linked.cluster->faces, {}));
      linked.cluster = linked.cluster->merged_into = earlier;
    } else {
      linked.own_cluster = std::exchange(linked.cluster, earlier);
    }
  } else if (earlier->clear_track == 0) {
    linked.cluster->faces.add(std::exchange(earlier->faces, {}));
    earlier->merged_into = linked.cluster;
  }
}

std::shared_ptr<Cluster> TrackLinker::link(int64_t track, const TrackTraits& traits, std::span<const float> embedding,
                                           float quality, double first_seen) {
  const auto [entry, is_new] = tracks_.try_emplace(track);
  Linked& linked = entry->second;
  if (is_new) linked.cluster = std::make_shared<Cluster>(Cluster{track, first_seen});
  withdraw(track, linked);
  if (traits.clarity >= kComparableClarity) {
    linked.face = likeness_.face(embedding, traits.clarity, quality);
    linked.cluster = cluster_by_face(track, linked, first_seen);
    linked.cluster->faces.add(linked.face);
    faces_.add({&track, 1}, linked.face.sum);
  }
  link_to_forerunner(track, traits, linked, first_seen);
  if (traits.has_clear_face && linked.cluster->clear_track == 0) linked.cluster->clear_track = track;
  std::shared_ptr<Cluster> cluster = linked.cluster;
  if (tracks_.size() > kRememberedTracks) {
    // A track that goes on for days may be the oldest, and must not lose its cluster.
    const auto oldest = std::ranges::find_if(tracks_, [&](const auto& it) {
      return it.first != track &&
             (it.second.cluster->last_track != it.first || it.second.cluster->last_seen < first_seen);
    });
    if (oldest != tracks_.end()) {
      faces_.remove({&oldest->first, 1});
      tracks_.erase(oldest);
    }
  }
  return cluster;
}

void TrackLinker::clear() {
  std::vector<int64_t> tracks(tracks_.size());
  std::ranges::transform(tracks_, tracks.begin(), [](const auto& entry) { return entry.first; });
  faces_.remove(tracks);
  tracks_.clear();
}

}  // namespace l1face
