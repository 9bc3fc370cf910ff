// Who a track shows, as far as is known. Frames that wait in hindsight share it, and so get what is learnt later.
#pragma once

#include <l1face/index.h>

#include <memory>
#include <string>

#include "tracking/evidence.h"

namespace l1face {

/// One person of this run, enrolled or not, whom several tracks may show in turn.
struct CastMember {
  int64_t person = Index::kNoId;  ///< Who a track of theirs was matched with, by its own evidence.
  int64_t label = 0;              ///< Their number as a stranger, from when it is first shown.
  double last_seen = 0;
  std::vector<Match> rejected;  ///< Whom the user said that they are not, with the score at that time.
};

struct Identity {
  int64_t track = 0;
  double first_seen = 0;
  double last_seen = 0;
  int strong_sightings = 0;
  tracking::Evidence evidence;

  int64_t person = Index::kNoId;
  std::string name;         ///< Of `person`.
  float score = 0;          ///< The cosine to the nearest enrolled person.
  bool borderline = false;  ///< Whether a little more evidence could change the answer.
  int64_t shown_as = Index::kNoId;
  /// Whom another face in the same frame matched better. Only a sure match takes that name.
  std::vector<int64_t> outranked_for;
  std::shared_ptr<CastMember> member = std::make_shared<CastMember>();
  int64_t known_as = Index::kNoId;  ///< Who `member` was before this track.

  bool named() const { return person != Index::kNoId; }
};

}  // namespace l1face
