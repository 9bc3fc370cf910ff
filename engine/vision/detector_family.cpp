#include "engine/vision/detector_family.h"

#include <l1face/error.h>

#include "engine/nn/session.h"
#include "engine/vision/roll.h"

namespace l1face {
namespace {

nn::OutputView head_of(const nn::Session& session, size_t head, size_t level) {
  return session.output(head * kDetectorStrides.size() + level);
}

float logit(float probability) { return -std::log(1 / probability - 1); }

/// Predictions are offsets from their cell's corner, in cells.
struct Cell {
  Point point(const nn::OutputView& offsets, int first, float sign = 1) const {
    return {(static_cast<float>(x) + sign * offsets.at(y, x, first)) * stride,
            (static_cast<float>(y) + sign * offsets.at(y, x, first + 1)) * stride};
  }

  Landmarks landmarks(const nn::OutputView& offsets, int first) const {
    Landmarks points;
    for (int i = 0; i < std::ssize(points); ++i) points[i] = point(offsets, first + 2 * i);
    return points;
  }

  int x;
  int y;
  float stride;
};

// YuNet's scores are the common scale.
void decode_yunet(const nn::Session& session, size_t level, float min_score, std::vector<Face>& faces) {
  const nn::OutputView classes = head_of(session, 0, level), objects = head_of(session, 1, level),
                       boxes = head_of(session, 2, level), marks = head_of(session, 3, level);
  // The score is the root of two sigmoids' product, so each must reach its square: test that before any exp().
  const float least_logit = logit(min_score * min_score);
  for (int y = 0; y < classes.size().height; ++y) {
    for (int x = 0; x < classes.size().width; ++x) {
      if (objects.raw(y, x, 0) < least_logit) continue;
      const float score = std::sqrt(classes.at(y, x, 0) * objects.at(y, x, 0));
      if (!(score >= min_score)) continue;
      const Cell cell{x, y, static_cast<float>(kDetectorStrides[level])};
      const auto side = [&](int channel) { return std::exp(boxes.at(y, x, channel)) * cell.stride; };
      faces.push_back({Box::around(cell.point(boxes, 0), side(2), side(3)), cell.landmarks(marks, 0), score});
    }
  }
}

using ScoreScale = std::array<float, 6>;

/// SCRFD's scores, and those that YuNet gives the same faces. 0.5 is its publisher's floor.
constexpr ScoreScale kScrfdScores{0, 0.3F, 0.5F, 0.7F, 0.85F, 1};
constexpr ScoreScale kCommonScores{0, kWeakScore, kFaceScore, 0.89F, 0.94F, 1};
constexpr int kScrfdPredictions = 2;  // In each cell.

float rescaled(float score, const ScoreScale& from, const ScoreScale& to) {
  const size_t step = std::upper_bound(from.begin() + 1, from.end() - 1, score) - from.begin();
  return std::lerp(to[step - 1], to[step], (score - from[step - 1]) / (from[step] - from[step - 1]));
}

void decode_scrfd(const nn::Session& session, size_t level, float min_score, std::vector<Face>& faces) {
  const nn::OutputView scores = head_of(session, 0, level), boxes = head_of(session, 1, level),
                       marks = head_of(session, 2, level);
  const float least_logit = logit(rescaled(min_score, kCommonScores, kScrfdScores));
  for (int y = 0; y < scores.size().height; ++y) {
    for (int x = 0; x < scores.size().width; ++x) {
      for (int i = 0; i < kScrfdPredictions; ++i) {
        if (!(scores.raw(y, x, i) >= least_logit)) continue;
        const Cell cell{x, y, static_cast<float>(kDetectorStrides[level])};
        const Point from = cell.point(boxes, 4 * i, -1);
        const Point to = cell.point(boxes, 4 * i + 2);
        faces.push_back({{from.x, from.y, to.x - from.x, to.y - from.y},
                         cell.landmarks(marks, 10 * i),
                         rescaled(scores.at(y, x, i), kScrfdScores, kCommonScores)});
      }
    }
  }
}

bool belongs_to(const nn::Network& network, const DetectorFamily& family) {
  const std::vector<nn::Output>& outputs = network.outputs();
  if (network.input_channels() != 3 || outputs.size() != family.heads.size() * kDetectorStrides.size()) return false;
  nn::Plan plan;
  plan.make(network, network.input_size(), 0);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const auto [channels, sigmoid] = family.heads[i / kDetectorStrides.size()];
    const int stride = kDetectorStrides[i % kDetectorStrides.size()];
    const nn::Size cells{network.input_size().width / stride, network.input_size().height / stride};
    if (outputs[i].channels != channels || outputs[i].sigmoid != sigmoid ||
        plan.tensors[outputs[i].layer].size != cells)
      return false;
  }
  return true;
}

}  // namespace

const DetectorFamily& family_of(const nn::Network& network, const std::filesystem::path& file) {
  static const std::array<DetectorFamily, 2> families{{
      {.name = "YuNet",
       .heads = {{1, true}, {1, true}, {4, false}, {10, false}},
       .channels = ChannelOrder::bgr,
       .mean = 0,
       .std = 1,
       .decode = decode_yunet,
       .reported_tilt = 0.5F,
       .harmless_tilt = degrees(3)},
      {.name = "SCRFD",
       .heads = {{kScrfdPredictions, true}, {4 * kScrfdPredictions, false}, {10 * kScrfdPredictions, false}},
       .channels = ChannelOrder::rgb,
       .mean = 127.5F,
       .std = 128,
       .decode = decode_scrfd,
       .reported_tilt = 1,
       .harmless_tilt = degrees(20)},
  }};
  for (const DetectorFamily& family : families) {
    if (belongs_to(network, family)) return family;
  }
  throw Error(Errc::bad_format, file, "this network is not a YuNet face detector, nor an SCRFD with landmarks");
}

}  // namespace l1face
