#include "engine/pipeline/pipeline.h"

#include <cmath>

#include "engine/pipeline/stream.h"

namespace l1face {
namespace {

void require(bool holds, const char* message) {
  if (!holds) throw Error(Errc::invalid_argument, message);
}

}  // namespace

void PipelineOptions::check() const {
  require(min_face.value_or(kSmallestMinFace) >= kSmallestMinFace, "the smallest face must be at least 10 pixels");
  require(hindsight >= 0, "hindsight cannot be negative");
}

Pipeline::Pipeline(const FaceModels& models, float same_face, const PipelineOptions& options, Sink sink) {
  options.check();
  stream_ = std::make_unique<Stream>(models, same_face, options, std::move(sink));
}

Pipeline::~Pipeline() = default;

void Pipeline::push(const ImageView& frame, double time, std::optional<int64_t> number, bool is_last) {
  require_usable(frame);
  require(std::isfinite(time), "a frame's time must be a finite number");
  stream_->push(frame, time, number, is_last);
}

void Pipeline::push_implied(double time) { stream_->push_implied(time); }

void Pipeline::push_photo(const ImageView& photo, int reduction) {
  require_usable(photo);
  stream_->push_photo(photo, reduction);
}

float Pipeline::smallest_face(int photo_height) const { return stream_->finder().smallest_in_photo(photo_height); }

void Pipeline::finish() { stream_->finish(); }

void Pipeline::set_wants_more_looks(int64_t track, bool wanted) {
  if (FaceTrack* found = stream_->find_track(track)) found->set_wants_more_looks(wanted);
}

std::vector<FaceView> Pipeline::best_views(int64_t track) const {
  const FaceTrack* found = stream_->find_track(track);
  return found == nullptr ? std::vector<FaceView>{} : found->views();
}

const PipelineOptions& Pipeline::options() const { return stream_->options(); }
StageTimes& Pipeline::times() { return stream_->times(); }

}  // namespace l1face
