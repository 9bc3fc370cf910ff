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

/// What the surroundings said is judged afresh with every look, since a clear face outvotes them.
void return_to_own_cluster(TrackIdentity& identity) {
  const std::shared_ptr<Cluster> left = std::exchange(identity.cluster, std::exchange(identity.own_cluster, nullptr));
  if (left->clear_track == identity.track) left->clear_track = 0;
  if (left->named_by == identity.track) left->person = Index::kNoId;
}

}  // namespace

std::shared_ptr<Cluster> whole_of(std::shared_ptr<Cluster> cluster) {
  while (cluster->merged_into) cluster = cluster->merged_into;
  return cluster;
}

std::shared_ptr<Cluster> TrackLinker::cluster_by_face(const TrackIdentity& identity, std::span<const float> embedding,
                                                      double first_seen) const {
  std::array<float, kLinkCandidates> scores{};
  std::array<int64_t, kLinkCandidates> alike{};
  faces_.search(embedding, scores, alike, {.min_score = same_face_});
  for (size_t i = 0; i < alike.size() && alike[i] != Index::kNoId; ++i) {
    const Linked& earlier = tracks_.at(alike[i]);
    if (scores[i] < std::lerp(same_face_, 1.0F, margin_for(identity.traits.clarity, earlier.clarity))) continue;
    std::shared_ptr<Cluster> cluster = whole_of(earlier.cluster);
    if (cluster == identity.cluster || was_gone(*cluster, identity.track, first_seen)) return cluster;
  }
  return identity.cluster;
}

// Surroundings never join two clear faces.
void TrackLinker::link_to_forerunner(TrackIdentity& identity, double first_seen) const {
  const auto forerunner = tracks_.find(identity.traits.forerunner);
  if (forerunner == tracks_.end()) return;
  const std::shared_ptr<Cluster> earlier = whole_of(forerunner->second.cluster);
  if (earlier == identity.cluster || !was_gone(*earlier, identity.track, first_seen)) return;
  const bool is_alone = identity.cluster->first_track == identity.track;
  if (is_alone && (!identity.traits.has_clear_face || earlier->clear_track == 0)) {
    identity.own_cluster = std::exchange(identity.cluster, earlier);
  } else if (earlier->clear_track == 0) {
    earlier->merged_into = identity.cluster;
  }
}

void TrackLinker::link(TrackIdentity& identity, std::span<const float> embedding, double first_seen) {
  if (identity.own_cluster) return_to_own_cluster(identity);
  identity.cluster =
      identity.cluster ? whole_of(identity.cluster) : std::make_shared<Cluster>(Cluster{identity.track, first_seen});
  if (tracks_.contains(identity.track)) faces_.remove({&identity.track, 1});
  const std::shared_ptr<Cluster> before = identity.cluster;
  if (identity.traits.clarity >= kComparableClarity) {
    identity.cluster = cluster_by_face(identity, embedding, first_seen);
    faces_.add({&identity.track, 1}, embedding);
  }
  if (identity.cluster != before) std::ranges::copy(before->rejected, std::back_inserter(identity.cluster->rejected));
  link_to_forerunner(identity, first_seen);
  if (identity.traits.has_clear_face && identity.cluster->clear_track == 0)
    identity.cluster->clear_track = identity.track;
  tracks_[identity.track] = {identity.cluster, identity.traits.clarity};
  if (tracks_.size() > kRememberedTracks) {
    faces_.remove({&tracks_.begin()->first, 1});
    tracks_.erase(tracks_.begin());
  }
}

void TrackLinker::clear() {
  std::vector<int64_t> tracks(tracks_.size());
  std::ranges::transform(tracks_, tracks.begin(), [](const auto& entry) { return entry.first; });
  faces_.remove(tracks);
  tracks_.clear();
}

}  // namespace l1face
