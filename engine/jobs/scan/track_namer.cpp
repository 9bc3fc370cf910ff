#include "engine/jobs/scan/track_namer.h"

#include <algorithm>
#include <cmath>

namespace l1face {
namespace {

/// A track's last frame goes off as the next one's first comes on. A photo's tracks all take no time.
double last_moment(const Span& span) { return std::nextafter(span.to, span.from); }

bool seen_together(const TrackRecord& a, const TrackRecord& b) {
  return std::ranges::any_of(a.spans, [&](const Span& mine) {
    return std::ranges::any_of(b.spans, [&](const Span& theirs) {
      return mine.from <= last_moment(theirs) && theirs.from <= last_moment(mine);
    });
  });
}

}  // namespace

std::vector<Identity> TrackNamer::name(std::span<const TrackRecord> tracks) {
  namer_.forget_cast();
  std::vector<Identity> identities(tracks.size());
  std::vector<size_t> in_view;
  for (size_t i = 0; i < tracks.size(); ++i) {
    const TrackRecord& track = tracks[i];
    Identity& identity = identities[i];
    identity.track = track.number;
    identity.first_seen = track.extent().from;
    identity.evidence.add(track.vector, track.quality);
    for (const int64_t person : roster_->owners_of(track.rejected)) identity.member->rejected.push_back({person, 1});
    namer_.name(identity);
    identity.member->last_seen = last_moment(track.extent());

    std::erase_if(in_view, [&](size_t other) { return tracks[other].extent().to < identity.first_seen; });
    for (const size_t other : in_view) {
      if (identity.named() && identities[other].person == identity.person && seen_together(track, tracks[other])) {
        namer_.settle_twins(std::array{&identities[other], &identity});
      }
    }
    in_view.push_back(i);
  }
  return identities;
}

}  // namespace l1face
