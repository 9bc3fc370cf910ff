// A copy of a video with boxes and names on it. Names are known only after the scan, so this decodes the source
// again, rather than keep frames in memory.
#pragma once

#include <l1face/reports.h>

#include "engine/media/video/video_writer.h"
#include "render/overlay/annotator.h"

namespace l1face {

class AnnotatedVideo {
 public:
  /// Without labels, it hides faces whatever the settings say.
  enum class Labels { drawn, none };

  /// `source_hash` goes into its Seal.
  explicit AnnotatedVideo(const VideoCopy& copy, Labels labels = Labels::drawn, std::string source_hash = {});

  /// Takes the result of every frame that its settings give, in order.
  void add(const FrameResult& result);
  /// Gives the file its name. Without this call, nothing is left on the disk.
  void commit() { writer_.commit(); }

 private:
  std::filesystem::path source_;
  Labels labels_;
  bool hides_unnamed_;
  VideoReader reader_;
  VideoWriter writer_;
  Annotator annotator_;
  Image canvas_;
};

}  // namespace l1face
