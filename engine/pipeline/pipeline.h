// One video stream's state: frames in, tracked and named faces out. One thread drives a Pipeline.
#pragma once

#include <l1face/frame_result.h>
#include <l1face/image.h>

#include <functional>
#include <memory>

#include "engine/gallery/roster.h"
#include "engine/pipeline/stage_times.h"
#include "engine/vision/embedder.h"
#include "engine/vision/face_crop.h"

namespace l1face {

inline constexpr float kSmallestMinFace = 10;

/// All that a track's frames said about its face.
struct TrackSummary {
  int64_t track;
  const Embedding& pooled;
  float quality;         ///< Of its best frame.
  const FaceCrop* crop;  ///< Its best view, or null without `keep_views`.
};

struct PipelineOptions {
  float false_alarm = 0.01F;       ///< The share of strangers who get a name. It sets the threshold.
  std::optional<float> threshold;  ///< The cosine from which a face gets a name, in place of that.
  std::optional<float> min_face;   ///< The smallest face to look for, in pixels. Empty: 40, or less in a small frame.
  /// Seconds that a result is held back, to show what is learnt meanwhile. With 0, each push gives its own result.
  double hindsight = 20;
  bool find_glimpses = false;  ///< Search all of every frame, and fill in FrameResult::glimpses.
  bool skip_still = false;     ///< Repeat the last result while nothing in the picture moves.
  bool keep_views = false;     ///< Keep each track's best views in memory, for best_views().
  SearchMode search_mode = SearchMode::exact;
  /// Gets each track as it ends, which may be before the sink has had its frames. May be empty.
  std::function<void(const TrackSummary&)> on_track_end;
};

/// One frame's picture of a track, fit for enrolling.
struct FaceView {
  Embedding embedding;
  FaceCrop crop;
  float quality = 0;
};

class Pipeline {
 public:
  /// Gets one result for every frame, in order, though perhaps many frames after that frame was pushed.
  using Sink = std::function<void(const FrameResult&)>;

  /// `models` must outlive the pipeline. With an empty roster, everyone is a stranger.
  Pipeline(const FaceModels& models, std::shared_ptr<const Roster> roster, const PipelineOptions& options, Sink sink);
  ~Pipeline();

  /// Takes the next frame, shown at `time` seconds. Its pixels are not used after the call.
  void push(const ImageView& frame, double time);
  /// Takes a still picture as the whole stream, and searches it for faces of every size.
  void push_photo(const ImageView& photo);
  /// Ends the stream and hands the sink all that is left.
  void finish();

  /// These take effect on the faces in view from the next result on. A roster that is the same, and has not grown,
  /// costs nothing.
  void set_roster(std::shared_ptr<const Roster> roster);
  void set_false_alarm(float share);
  /// Says that a track is not the person whose name it bears. That face will not get the name again in this stream.
  void reject_name(int64_t track);
  /// The best first. Empty if the track has ended, or without `keep_views`.
  std::vector<FaceView> best_views(int64_t track) const;

  const StageTimes& times() const;

 private:
  class Stream;
  std::unique_ptr<Stream> stream_;
};

}  // namespace l1face
