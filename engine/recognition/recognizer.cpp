#include <l1face/recognizer.h>

#include <algorithm>

#include "engine/identity/named_stream.h"
#include "engine/recognition/internals.h"
#include "engine/recognition/time_check.h"

namespace l1face {

class Recognizer::State {
 public:
  State(Gallery gallery, const NamingOptions& naming, std::optional<float> min_face)
      : gallery_(std::move(gallery)), naming_(naming), min_face_(min_face) {
    start_stream();
  }

  void start_stream() {
    start(video_, min_face_);
    time_check_ = {};
  }

  FrameResult track(const ImageView& frame, double time) {
    video_->set_roster(video_roster_.of(gallery_));
    video_->pipeline().push(frame, time);
    time_check_.note(latest_,
                     std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count());
    return std::move(latest_);
  }

  // A still is a stream of one frame.
  std::vector<IdentifiedFace> identify(const ImageView& picture) {
    if (!stills_) start(stills_, std::nullopt);
    stills_->set_roster(Internals::fresh_roster(gallery_));
    stills_->pipeline().push_photo(picture);
    stills_->finish();
    std::vector<IdentifiedFace> found;
    found.reserve(latest_.faces.size());
    for (TrackedFace& face : latest_.faces) {
      found.push_back({face.box, face.landmarks, face.confidence, std::move(face.embedding), std::move(face.name),
                       face.score, face.quality, std::move(face.maybe)});
    }
    std::ranges::sort(found, std::greater(),
                      [](const IdentifiedFace& face) { return std::pair(face.box.area(), face.box.x); });
    return found;
  }

 private:
  void start(std::optional<NamedStream>& stream, std::optional<float> min_face) {
    stream.emplace(Internals::networks(gallery_.models()), Internals::fresh_roster(gallery_), naming_,
                   PipelineOptions{.min_face = min_face, .hindsight = 0},
                   [this](FrameResult result) { latest_ = std::move(result); });
  }

  Gallery gallery_;
  NamingOptions naming_;
  std::optional<float> min_face_;
  FrameResult latest_;
  std::optional<NamedStream> video_;
  StreamRoster video_roster_;
  TimeCheck time_check_;
  std::optional<NamedStream> stills_;
};

Recognizer::Recognizer(const Gallery& gallery, const NamingOptions& naming, std::optional<float> min_face)
    : state_(std::make_unique<State>(gallery, naming, min_face)) {}

Recognizer::Recognizer(Recognizer&&) noexcept = default;
Recognizer& Recognizer::operator=(Recognizer&&) noexcept = default;
Recognizer::~Recognizer() = default;

std::vector<IdentifiedFace> Recognizer::identify(const ImageView& picture) { return state_->identify(picture); }
FrameResult Recognizer::track(const ImageView& frame, double time) { return state_->track(frame, time); }
void Recognizer::reset() { state_->start_stream(); }

}  // namespace l1face
