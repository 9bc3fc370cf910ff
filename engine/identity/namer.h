// The rules by which a track gets a name: the same for stored scans, cameras and stills.
#pragma once

#include <l1face/index.h>

#include <memory>

namespace l1face {

/// Tracks of one stream that show the same face, enrolled or not.
struct Cluster {
  int64_t first_track = 0;
  double last_seen = 0;
  int64_t person = Index::kNoId;  ///< The first name that one of them earned by its own score,
  int64_t named_by = 0;           ///< and that track.
  int64_t label = 0;              ///< In a running stream: its number as a stranger, from when it is first shown.
  std::vector<Match> rejected;    ///< In a running stream: whom the user said that it is not, at what score.
};

/// What is known of one track, and what the Namer makes of that.
struct TrackIdentity {
  int64_t track = 0;
  float quality = 0;               ///< Of its best frame.
  Match nearest{Index::kNoId, 0};  ///< Among the enrolled.
  bool is_confirmed = false;       ///< Whether the user said that it is the nearest.
  std::shared_ptr<Cluster> cluster;
  bool is_decided = false;  ///< Clear it when any of the above changes.

  int64_t person = Index::kNoId;
  std::vector<int64_t> outranked_for;  ///< Whom another face in the same frame matched better.

  bool named() const { return person != Index::kNoId; }
};

class Namer {
 public:
  Namer(float threshold, float pair_threshold) : threshold_(threshold), pair_threshold_(pair_threshold) {}

  /// Names the tracks that are in view at one moment. Moments come in order.
  void name(std::span<TrackIdentity* const> in_view) const;
  /// Whether a little more evidence could change the answer.
  bool is_in_doubt(const TrackIdentity& identity) const;

 private:
  /// The cosine that lies `share` of the way from the threshold to 1.
  float past_threshold(float share) const { return threshold_ + share * (1 - threshold_); }
  bool is_sure(const TrackIdentity& identity) const;
  bool passes(const TrackIdentity& identity) const;

  float threshold_;
  float pair_threshold_;
};

/// The nearest person in `people` that `is_excluded` lets through, of whom it excludes at most `most_excluded`.
template <class IsExcluded>
Match nearest_person(const Index& people, std::span<const float> vector, SearchMode mode, size_t most_excluded,
                     IsExcluded is_excluded) {
  std::vector<float> scores(most_excluded + 1);
  std::vector<int64_t> ids(scores.size());
  people.search(vector, scores, ids, {mode});
  for (size_t i = 0; i < ids.size() && ids[i] != Index::kNoId; ++i) {
    if (const Match match{ids[i], scores[i]}; !is_excluded(match)) return match;
  }
  return {Index::kNoId, 0};
}

}  // namespace l1face
