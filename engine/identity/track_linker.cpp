#include "engine/identity/track_linker.h"

#include <algorithm>
#include <array>

#include "engine/identity/thresholds.h"
#include "engine/vision/quality.h"

namespace l1face {
namespace {

/// The best match may be in view at the same time, as a mirror image is. Further ones seldom help.
constexpr size_t kLinkCandidates = 4;

}  // namespace

void TrackLinker::link(TrackIdentity& identity, std::span<const float> embedding, double first_seen) {
  if (!identity.cluster) identity.cluster = std::make_shared<Cluster>(Cluster{identity.track, first_seen});
  if (identity.quality < kUsableQuality) return;
  if (clusters_.contains(identity.track)) tracks_.remove({&identity.track, 1});
  std::array<float, kLinkCandidates> scores{};
  std::array<int64_t, kLinkCandidates> alike{};
  tracks_.search(embedding, scores, alike, {.min_score = same_face_});
  for (const int64_t track : alike) {
    if (track == Index::kNoId || clusters_.at(track) == identity.cluster) break;
    const std::shared_ptr<Cluster>& earlier = clusters_.at(track);
    if (earlier->last_seen >= first_seen) continue;  // Nobody is in two places at once.
    std::ranges::copy(identity.cluster->rejected, std::back_inserter(earlier->rejected));
    identity.cluster = earlier;
    break;
  }
  tracks_.add({&identity.track, 1}, embedding);
  clusters_[identity.track] = identity.cluster;
  if (clusters_.size() > kRememberedTracks) {
    tracks_.remove({&clusters_.begin()->first, 1});
    clusters_.erase(clusters_.begin());
  }
}

void TrackLinker::clear() {
  std::vector<int64_t> tracks(clusters_.size());
  std::ranges::transform(clusters_, tracks.begin(), [](const auto& entry) { return entry.first; });
  tracks_.remove(tracks);
  clusters_.clear();
}

}  // namespace l1face
