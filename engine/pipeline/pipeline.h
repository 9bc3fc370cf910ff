// One video stream's state: frames in, tracked and named faces out. One thread drives a Pipeline.
#pragma once

#include <l1face/frame_result.h>
#include <l1face/image.h>

#include <functional>
#include <memory>

#include "engine/gallery/roster.h"
#include "engine/vision/face_models.h"

namespace l1face {

struct PipelineOptions {
  std::optional<float> threshold;  ///< The cosine from which a face gets a name. Empty: the pipeline chooses.
  SearchMode search_mode = SearchMode::exact;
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

 private:
  class Stream;
  std::unique_ptr<Stream> stream_;
};

}  // namespace l1face
