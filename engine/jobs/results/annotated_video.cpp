#include "engine/jobs/results/annotated_video.h"

#include "engine/core/files.h"
#include "engine/jobs/scan/findings.h"

namespace l1face {

AnnotatedVideo::AnnotatedVideo(const std::filesystem::path& source, const ReadOptions& read,
                               const std::filesystem::path& target, bool hide_unnamed, int encoder_threads,
                               const WarningSink& warn)
    : source_(source),
      hide_unnamed_(hide_unnamed),
      reader_(source, read),
      writer_(target, {.sound_from = source, .threads = encoder_threads, .warn = warn, .part = read}) {}

void AnnotatedVideo::add(const FrameResult& result) {
  std::optional<VideoFrame> frame = reader_.next();
  if (!frame) throw file_error(Errc::io, source_, "the file changed while it was being read");
  std::vector<Annotation> annotations;
  std::vector<Box> hidden = hide_unnamed_ ? result.glimpses : std::vector<Box>{};
  annotations.reserve(result.faces.size());
  for (const TrackedFace& face : result.faces) {
    if (hide_unnamed_ && !face.name) {
      hidden.push_back(face.box);
      continue;
    }
    annotations.push_back(
        {face.box, Subject{face.name, face.unknown}.label(), face.name ? person_colour(*face.name) : kStrangerColour});
  }
  const Image annotated = annotator_.draw(frame->image, annotations, hidden);
  frame->image = annotated.view();
  writer_.write(*frame);
}

}  // namespace l1face
