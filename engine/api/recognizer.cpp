#include <l1face/recognizer.h>

#include <algorithm>
#include <cmath>

#include "engine/api/internals.h"
#include "engine/pipeline/namer.h"
#include "engine/vision/detector.h"
#include "engine/vision/quality.h"

namespace l1face {

PipelineOptions pipeline_options(const RecognizerOptions& options) {
  if (!(std::abs(options.threshold.value_or(0)) <= 1))
    throw Error(Errc::invalid_argument, "a threshold is a cosine, from -1 to 1");
  return {.false_alarm = options.false_alarm,
          .threshold = options.threshold,
          .min_face = options.min_face,
          .search_mode = options.search_mode};
}

class Recognizer::State {
 public:
  State(Gallery gallery, const RecognizerOptions& options)
      : gallery_(std::move(gallery)),
        networks_(Internals::networks(gallery_.models())),
        options_(pipeline_options(options)),
        detector_(networks_),
        embedder_(networks_) {
    options_.hindsight = 0;
    gallery_.refresh();
    start_stream();
  }

  void start_stream() {
    pipeline_.emplace(networks_, Internals::roster(gallery_), options_,
                      [this](const FrameResult& it) { latest_ = it; });
  }

  FrameResult track(const ImageView& frame, double time) {
    pipeline_->set_roster(Internals::roster(gallery_));
    pipeline_->push(frame, time);
    return std::move(latest_);
  }

  std::vector<IdentifiedFace> identify(const ImageView& picture) {
    require_usable(picture);
    std::vector<Face> faces = detector_.detect(picture);
    std::ranges::sort(faces, std::greater(), [](const Face& face) { return std::pair(face.box.area(), face.box.x); });

    StageTimes times;
    Namer namer(networks_, Internals::roster(gallery_), options_, times);
    std::vector<Identity> identities(faces.size());
    std::vector<Identity*> visible;
    for (size_t i = 0; i < faces.size(); ++i) {
      Identity& identity = *visible.emplace_back(&identities[i]);
      identity.track = std::ssize(visible);
      identity.evidence.add(embedder_.embed(picture, faces[i].landmarks), look_at(picture, faces[i]).quality.overall());
      namer.name(identity);
    }
    namer.settle_twins(visible);

    std::vector<IdentifiedFace> found(faces.size());
    std::ranges::transform(faces, identities, found.begin(), [](const Face& face, const Identity& who) {
      const std::optional<std::string> name = who.named() ? std::optional(who.name) : std::nullopt;
      return IdentifiedFace{face.box, face.landmarks, face.score, who.evidence.pooled(), name, who.score};
    });
    return found;
  }

 private:
  Gallery gallery_;
  const FaceModels& networks_;
  PipelineOptions options_;
  Detector detector_;
  Embedder embedder_;
  FrameResult latest_;
  std::optional<Pipeline> pipeline_;
};

Recognizer::Recognizer(const Gallery& gallery, const RecognizerOptions& options)
    : state_(std::make_unique<State>(gallery, options)) {}

Recognizer::Recognizer(Recognizer&&) noexcept = default;
Recognizer& Recognizer::operator=(Recognizer&&) noexcept = default;
Recognizer::~Recognizer() = default;

std::vector<IdentifiedFace> Recognizer::identify(const ImageView& picture) { return state_->identify(picture); }
FrameResult Recognizer::track(const ImageView& frame, double time) { return state_->track(frame, time); }
void Recognizer::reset() { state_->start_stream(); }

}  // namespace l1face
