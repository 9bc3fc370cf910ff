// The work on one frame: find faces, pair them with tracks, embed where that is in doubt or would teach something,
// and pair those again by who they are.
#pragma once

#include "engine/pipeline/cut_detector.h"
#include "engine/pipeline/hindsight.h"
#include "engine/pipeline/recent_frames.h"
#include "engine/pipeline/surroundings.h"

namespace l1face {

class Pipeline::Stream {
 public:
  Stream(const FaceModels& models, float same_face, const PipelineOptions& options, Sink sink);

  void push(const ImageView& frame, double time, std::optional<int64_t> number, bool is_last);
  void push_implied(double time) { hindsight_.add_implied_frame(time); }
  void push_photo(const ImageView& photo, int reduction);
  void finish();
  /// Null if it has ended.
  FaceTrack* find_track(int64_t id);
  const FaceFinder& finder() const { return finder_; }
  const PipelineOptions& options() const { return options_; }
  StageTimes& times() { return times_; }

 private:
  /// What the current frame has for one track.
  struct Claim {
    int by_motion;  ///< The sighting that fits its motion, or kUnassigned.
    Recheck doubt;
    int sighting;  ///< The one that it gets in the end.
  };

  void end_tracks(const std::function<bool(const FaceTrack&)>& is_over);
  void show_visible();
  void show_possible_faces();
  void claim_by_motion();
  void embed_where_needed();
  float share_of(float cosine) const { return (cosine - pair_threshold_) / (1 - pair_threshold_); }
  bool has_drifted(const FaceTrack& track, const Sighting& seen, float limit) const;
  bool may_be_another(const FaceTrack& track, const Sighting& seen, float limit) const;
  bool has_become_another(const FaceTrack& track, const Sighting& seen) const;
  float gain_by_identity(size_t track, int sighting) const;
  void claim_by_identity();
  bool repeats_a_track(const Sighting& sighting) const;
  void start_tracks();
  void follow_back(FaceTrack& track, const Face& face);
  void update_tracks();
  void process_frame(std::optional<int64_t> number);

  const FaceModels& models_;
  PipelineOptions options_;
  StageTimes times_;
  CutDetector cuts_;
  RecentFrames recent_;
  FaceFinder finder_;
  Embedder embedder_;
  Surroundings surroundings_;
  Hindsight hindsight_;
  float pair_threshold_;
  float same_face_;
  std::vector<FaceTrack> tracks_;
  int64_t track_count_ = 0;

  CurrentFrame frame_;
  std::vector<int64_t> turned_away_;
  std::vector<Sighting> sightings_;
  std::vector<Claim> claims_;
};

}  // namespace l1face
