#include "engine/reports/annotated_video.h"

#include "engine/archive/reading/file_feed.h"
#include "engine/core/workers.h"
#include "engine/media/scaler.h"
#include "render/overlay/hiding.h"

namespace l1face {
namespace {

ReadOptions for_viewing(ReadOptions options) {
  options.for_viewing = true;
  return options;
}

}  // namespace

AnnotatedVideo::AnnotatedVideo(const VideoCopy& copy, Labels labels, std::string source_hash)
    : source_(copy.source),
      labels_(labels),
      hides_unnamed_(copy.settings.for_hiding || labels == Labels::none),
      reader_(copy.source, for_viewing(read_options(copy.settings))),
      writer_(copy.target, {copy.source,
                            static_cast<int>(worker_count(copy.threads)),
                            copy.warn,
                            read_options(copy.settings),
                            false,
                            {hides_unnamed_, std::move(source_hash)}}) {}

void AnnotatedVideo::add(const FrameResult& result) {
  std::optional<VideoFrame> frame = reader_.next();
  if (!frame) throw Error(Errc::io, source_, "the file changed while it was being read");
  const bool is_i420 = frame->image.format == PixelFormat::i420;
  if (is_i420 && !hides_unnamed_ && result.faces.empty()) return writer_.write(*frame);
  // The decoder still needs its own picture, so drawing takes a copy.
  if (is_i420) {
    copy_into(frame->image, canvas_);
  } else {
    canvas_ = convert_image(frame->image, PixelFormat::i420);
  }
  if (hides_unnamed_) hide(canvas_, result.masks);
  std::vector<Annotation> annotations;
  for (const TrackedFace& face : result.faces) {
    if (labels_ == Labels::drawn && (face.name || !hides_unnamed_))
      annotations.push_back(
          {face.box, label_of(face.name, face.unknown), face.name ? person_colour(*face.name) : kStrangerColour});
  }
  annotator_.draw(canvas_, annotations);
  frame->image = canvas_.view();
  writer_.write(*frame);
}

}  // namespace l1face
