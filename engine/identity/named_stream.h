// A pipeline whose frames are named as they come out. One thread drives it.
#pragma once

#include <l1face/frame_result.h>
#include <l1face/naming.h>

#include "engine/identity/namer.h"
#include "engine/identity/rejections.h"
#include "engine/identity/track_linker.h"
#include "engine/pipeline/pipeline.h"

namespace l1face {

TrackTraits traits_of(const TrackState& track);

class NamedStream {
 public:
  using Sink = std::function<void(FrameResult)>;
  using FaceTest = std::function<bool(const FaceOnTrack&)>;

  /// `models` must outlive the stream. With an empty roster, everyone is a stranger.
  NamedStream(const FaceModels& models, std::shared_ptr<const Roster> roster, const NamingOptions& naming,
              const PipelineOptions& options, Sink sink);

  /// Frames go in here.
  Pipeline& pipeline() { return pipeline_; }
  /// Ends the stream, and forgets whom it showed.
  void finish();

  /// Those of the last frame, with PipelineOptions::find_turned_away.
  const std::vector<int64_t>& turned_away() const { return last_frame_.turned_away; }
  /// Null once the track has ended.
  std::shared_ptr<const TrackState> state_of(int64_t track) const;
  /// The same for all tracks that seem to show one person. Requires one of the last result.
  int64_t cluster_of(int64_t track) const { return whole_of(tracks_.at(track).cluster)->first_track; }
  /// Its verdict before it is held against the others in the frame. Requires the same.
  const Verdict& match_of(int64_t track) const { return tracks_.at(track).matched; }
  /// Whether its `maybe` would be a name, were it not waiting for more looks. Requires the same.
  bool awaits_name(int64_t track) const {
    const Followed& followed = tracks_.at(track);
    return followed.shown.maybe() != Index::kNoId && followed.shown.maybe() == followed.matched.sure();
  }

  /// These take effect from the next result on. A roster that is the same, and has not grown, costs nothing.
  void set_roster(std::shared_ptr<const Roster> roster);
  void set_false_alarm(float share);
  void set_rejections(std::vector<Rejection> rejections);
  /// A face for which this is true gets no name or label, takes none from others, and is at most hidden.
  void set_ignored(FaceTest is_ignored) { is_ignored_ = std::move(is_ignored); }
  /// Without hindsight: gives the sink the last frame again, named as things are now.
  void name_again() { name(last_frame_); }

 private:
  struct Followed {
    std::weak_ptr<const TrackState> state;
    int matched_at = 0;  ///< How many looks it had when it was last matched. 0: it has to be matched again.
    std::shared_ptr<Cluster> cluster{};
    Nearest nearest = kNobody;
    Verdict matched{};                     ///< By itself or with its cluster.
    Verdict shown{};                       ///< Among the others in the last frame.
    std::vector<int64_t> outranked_for{};  ///< Whom another face in the same frame has matched better.
  };

  void take(const TrackedFrame& frame);
  void name(const TrackedFrame& frame);
  Followed& follow(const std::shared_ptr<const TrackState>& track);
  Verdict match(const TrackState& track, Followed& followed);
  Verdict claim_of(const TrackState& track, const Followed& followed, const TrackedFrame& frame) const;
  TrackedFace show(const FaceOnTrack& face, const Followed& followed, double time);
  void start_over();

  const Pack& pack_;
  std::shared_ptr<const Roster> roster_;
  size_t templates_ = 0;  ///< In the roster, when the threshold was set.
  NamingOptions naming_;
  PipelineOptions options_;
  Sink sink_;
  Namer namer_;
  TrackLinker linker_;
  std::map<int64_t, Followed> tracks_;
  std::vector<Rejection> rejections_;
  FaceTest is_ignored_;
  TrackedFrame last_frame_;
  int64_t stranger_count_ = 0;
  Pipeline pipeline_;
};

}  // namespace l1face
