#include "engine/pipeline/pipeline.h"

#include <l1face/tracker.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/vision/detector.h"
#include "engine/vision/embedder.h"

namespace l1face {
namespace {

constexpr float kWeakScore = 0.5F;
constexpr float kSearchSide = 640;
constexpr double kEmbedInterval = 0.2;
constexpr double kForgetAfter = 2;

}  // namespace

class Pipeline::Stream {
 public:
  Stream(const FaceModels& models, std::shared_ptr<const Roster> roster, const PipelineOptions& options, Sink sink)
      : detector_(models),
        embedder_(models),
        roster_(std::move(roster)),
        threshold_(
            options.threshold.value_or(models.pack().pair_threshold + 0.25F * (1 - models.pack().pair_threshold))),
        pair_threshold_(models.pack().pair_threshold),
        search_mode_(options.search_mode),
        sink_(std::move(sink)) {}

  void push(const ImageView& frame, double time, bool still) {
    const Box whole{0, 0, static_cast<float>(frame.width), static_cast<float>(frame.height)};
    const std::vector<Face> faces =
        still ? detector_.detect(frame)
              : detector_.detect_region(frame, whole, std::min(1.0F, kSearchSide / std::max(whole.width, whole.height)),
                                        kWeakScore);
    std::vector<Box> boxes;
    std::vector<float> scores;
    for (const Face& face : faces) {
      boxes.push_back(face.box);
      scores.push_back(face.score);
    }
    FrameResult result{frames_++, time};
    for (const Track& track : tracker_.update(boxes, scores)) {
      Identity& identity = identities_[track.id];
      if (time >= identity.embedded_at + kEmbedInterval) {
        identify(identity, embedder_.embed(frame, faces[track.detection].landmarks));
        identity.embedded_at = time;
      }
      result.faces.push_back(
          {track.id, track.box, identity.name, identity.name ? 0 : identity.unknown, identity.score});
    }
    std::erase_if(identities_, [&](const auto& entry) { return entry.second.embedded_at < time - kForgetAfter; });
    sink_(result);
  }

 private:
  struct Identity {
    Embedding sum;
    double embedded_at = -INFINITY;
    std::optional<std::string> name;
    int64_t unknown = 0;
    float score = 0;
  };

  void identify(Identity& identity, const Embedding& embedding) {
    const bool same_person =
        !identity.sum.empty() &&
        similarity(identity.sum, embedding) >= pair_threshold_ * std::sqrt(similarity(identity.sum, identity.sum));
    if (!same_person) identity = {Embedding(embedding.size())};
    std::ranges::transform(identity.sum, embedding, identity.sum.begin(), std::plus{});
    int64_t person = Index::kNoId;
    roster_->index.search(identity.sum, {&identity.score, 1}, {&person, 1}, {search_mode_});
    if (person == Index::kNoId) identity.score = 0;
    identity.name.reset();
    if (person != Index::kNoId && identity.score >= threshold_) identity.name = roster_->names.at(person);
    if (!identity.name && identity.unknown == 0) identity.unknown = ++strangers_;
  }

  Detector detector_;
  Embedder embedder_;
  Tracker tracker_;
  std::shared_ptr<const Roster> roster_;
  float threshold_;
  float pair_threshold_;
  SearchMode search_mode_;
  Sink sink_;
  std::map<int64_t, Identity> identities_;
  int64_t frames_ = 0;
  int64_t strangers_ = 0;
};

Pipeline::Pipeline(const FaceModels& models, std::shared_ptr<const Roster> roster, const PipelineOptions& options,
                   Sink sink)
    : stream_(std::make_unique<Stream>(models, std::move(roster), options, std::move(sink))) {}

Pipeline::~Pipeline() = default;

void Pipeline::push(const ImageView& frame, double time) { stream_->push(frame, time, false); }

void Pipeline::push_photo(const ImageView& photo) { stream_->push(photo, 0, true); }

void Pipeline::finish() {}

}  // namespace l1face
