// A copy of a video with boxes and names on it. Names are known only after the scan, so this decodes the source
// again, rather than keep frames in memory.
#pragma once

#include <l1face/frame_result.h>

#include "engine/io/annotator.h"
#include "engine/io/video_writer.h"

namespace l1face {

class AnnotatedVideo {
 public:
  AnnotatedVideo(const std::filesystem::path& source, const ReadOptions& read, const std::filesystem::path& target,
                 bool hide_unnamed, int encoder_threads, const WarningSink& warn);

  /// Takes the result of every frame that `read` gives, in order.
  void add(const FrameResult& result);
  /// Gives the file its name. Without this call, nothing is left on the disk.
  void commit() { writer_.commit(); }

 private:
  std::filesystem::path source_;
  bool hide_unnamed_;
  VideoReader reader_;
  VideoWriter writer_;
  Annotator annotator_;
};

}  // namespace l1face
