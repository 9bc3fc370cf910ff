// One video stream's state: frames in, anonymous tracks out. It knows no gallery, so what it finds depends on the
// footage and the models alone. One thread drives a Pipeline.
#pragma once

#include <l1face/image.h>

#include <algorithm>
#include <functional>
#include <memory>

#include "engine/pipeline/place.h"
#include "engine/pipeline/stage_times.h"
#include "engine/pipeline/tracked_frame.h"
#include "engine/vision/embedder.h"
#include "engine/vision/face_crop.h"
#include "engine/vision/quality.h"

namespace l1face {

/// Goes up with every change that gives other tracks for the same footage. Stored scans then count as older.
inline constexpr int kPipelineVersion = 6;

/// A track waits so many seconds for its face to come back.
inline constexpr double kLostTime = 1.5;

struct EndedTrack {
  const TrackState& state;
  const FaceCrop* best_view;  ///< Null without `keep_views`.
  std::optional<TrackEnds> ends;
};

struct PipelineOptions {
  std::optional<float> min_face;  ///< The smallest face to look for, in pixels. Empty: 40, or less in a small frame.
  /// Without `min_face`, the smallest in a photo, as a share of its height.
  float min_photo_share = 0;
  bool scouts_photos = false;  ///< Without either, a photo is searched from coarse to fine.
  /// Seconds that a frame is held back, to show what is learnt meanwhile. With 0, each push gives its own frame.
  double hindsight = 20;
  /// With hindsight: seconds between the searches of a picture that changes much. A face that stays this long is found,
  /// and followed back to its first frame.
  double patience = 0.5;
  bool find_possible_faces = false;  ///< Search all of every frame, and fill in TrackedFrame::possible_faces.
  bool find_turned_away = false;     ///< Fill in TrackedFrame::turned_away.
  bool keep_views = false;           ///< Keep each track's best views in memory, for best_views().
  /// The stream takes over from another, so even the faint faces of its first frame get a track.
  bool takes_over = false;
  /// Gets each track as it ends, which may be before the sink has had its frames.
  std::function<void(const EndedTrack&)> on_track_end;

  /// For how many seconds a late face can be followed back.
  double looks_back() const { return find_possible_faces ? 0 : std::min(patience, hindsight); }
  /// Throws if one is out of range.
  void check() const;
};

/// One frame's picture of a track.
struct FaceView {
  tracking::Look look;
  FaceCrop crop;
  float height = 0;  ///< Of its box in the frame.
  Covering covering = Covering::none;
  float rank = 0;  ///< Its look's worth, lessened by age.
};

class Pipeline {
 public:
  /// Gets every frame, in order, though perhaps many frames after it was pushed.
  using Sink = std::function<void(const TrackedFrame&)>;

  /// `models` must outlive the pipeline. From the cosine `same_face` on, two embeddings show one face, whatever came
  /// between them.
  Pipeline(const FaceModels& models, float same_face, const PipelineOptions& options, Sink sink);
  ~Pipeline();

  /// Takes the next frame, shown at `time` seconds. Its pixels are not used after the call. Frames are counted from 0
  /// unless they bring a `number`. One that `is_last` is searched at once.
  void push(const ImageView& frame, double time, std::optional<int64_t> number = {}, bool is_last = false);
  /// Takes a frame that was not decoded, whose faces lie between those of its neighbours. Needs hindsight, and a frame
  /// before and after it.
  void push_implied(double time);
  /// Takes a still picture as the whole stream. It is `reduction` times smaller than the photo in whose pixels sizes
  /// and results are.
  void push_photo(const ImageView& photo, int reduction = 1);
  /// In a photo of this height. 0: faces of every size are wanted.
  float smallest_face(int photo_height) const;
  /// Ends the stream and hands the sink all that is left. Another may follow, whose tracks are counted on.
  void finish();

  /// Asks for more embeddings of a track than usual, or takes that back. A scan that is stored must not.
  void set_wants_more_looks(int64_t track, bool wanted);
  /// The best first. Empty if the track has ended, or without `keep_views`.
  std::vector<FaceView> best_views(int64_t track) const;

  const PipelineOptions& options() const;
  StageTimes& times();

 private:
  class Stream;
  std::unique_ptr<Stream> stream_;
};

}  // namespace l1face
