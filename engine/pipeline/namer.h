// Gives tracks their names, from the gallery and from who has been seen earlier in the run.
#pragma once

#include <map>

#include "engine/pipeline/identity.h"
#include "engine/pipeline/pipeline.h"

namespace l1face {

class Namer {
 public:
  /// Embeddings of worse faces resemble each other more than their owners.
  static constexpr float kUsableQuality = 0.15F;

  Namer(const FaceModels& models, std::shared_ptr<const Roster> roster, const PipelineOptions& options,
        StageTimes& times);

  /// Returns whether it is another, or has grown.
  bool set_roster(std::shared_ptr<const Roster> roster);
  void set_false_alarm(float share);
  /// Before the tracks of another stream.
  void forget_cast();

  /// Decides again, after the identity's evidence has changed.
  void name(Identity& identity);
  /// Takes a name off all but the best of the faces in one frame that bear it, unless they are sure too.
  void settle_twins(std::span<Identity* const> visible);

  float threshold() const { return threshold_; }
  /// The cosine from which two embeddings of one stream show the same face, whatever came between them.
  float same_face_threshold() const { return same_face_; }

 private:
  /// The cosine that lies `share` of the way from the threshold to 1.
  float past_threshold(float share) const { return threshold_ + share * (1 - threshold_); }
  bool deserves(const Identity& identity, int64_t person, float score) const;
  Match nearest_person(const Identity& identity) const;
  void join_cast(Identity& identity);

  const Pack& pack_;
  std::shared_ptr<const Roster> roster_;
  size_t templates_ = 0;  ///< In the roster, when the threshold was set.
  PipelineOptions options_;
  StageTimes& times_;
  float threshold_ = 0;
  float same_face_ = 0;
  Index cast_;  ///< The pooled embeddings of the latest tracks, by track.
  std::map<int64_t, std::shared_ptr<CastMember>> members_;
};

}  // namespace l1face
