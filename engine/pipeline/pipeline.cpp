#include "engine/pipeline/pipeline.h"

#include <cmath>

#include "engine/pipeline/stream.h"

namespace l1face {
namespace {

void require(bool holds, const char* message) {
  if (!holds) throw Error(Errc::invalid_argument, message);
}

}  // namespace

Pipeline::Pipeline(const FaceModels& models, std::shared_ptr<const Roster> roster, const PipelineOptions& options,
                   Sink sink) {
  require(options.min_face.value_or(kSmallestMinFace) >= kSmallestMinFace,
          "the smallest face must be at least 10 pixels");
  require(options.hindsight >= 0, "hindsight cannot be negative");
  stream_ = std::make_unique<Stream>(models, std::move(roster), options, std::move(sink));
}

Pipeline::~Pipeline() = default;

void Pipeline::push(const ImageView& frame, double time) {
  require_usable(frame);
  require(std::isfinite(time), "a frame's time must be a finite number");
  stream_->push(frame, time);
}

void Pipeline::push_photo(const ImageView& photo) {
  require_usable(photo);
  stream_->push_photo(photo);
}

void Pipeline::finish() { stream_->finish(); }

void Pipeline::set_roster(std::shared_ptr<const Roster> roster) { stream_->set_roster(std::move(roster)); }

void Pipeline::set_false_alarm(float share) { stream_->set_false_alarm(share); }

void Pipeline::reject_name(int64_t track) { stream_->reject_name(track); }

std::vector<FaceView> Pipeline::best_views(int64_t track) const { return stream_->best_views(track); }

const StageTimes& Pipeline::times() const { return stream_->times(); }

}  // namespace l1face
