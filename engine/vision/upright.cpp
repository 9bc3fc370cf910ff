#include "engine/vision/upright.h"

#include <algorithm>

#include "engine/vision/detector_family.h"
#include "engine/vision/roll.h"

namespace l1face {
namespace {

/// A larger view gives no better embedding.
constexpr CloseUp kStraightening{64, 96};
/// A tight view is cheap, and tells directions apart better than a wide one.
constexpr CloseUp kGlimpse{42, 64};
constexpr int kDirections = 8;

/// The share of the remaining tilt that each step takes. The last is cautious, since nothing corrects it.
constexpr std::array kStepShares{1.0F, 1.0F, 0.65F};
/// A profile's landmarks can ask for any turn, and the detector loses a face that is further off than this.
constexpr float kLargestStep = degrees(35);
/// A step that loses more of the score has gone the wrong way.
constexpr float kStepScoreLoss = 0.05F;
/// Once a face has proved tilted, it is taken until this share of the harmless tilt is left.
constexpr float kSettledShare = 0.6F;
/// What another direction must gain. Less turns profiles on their heads, and more leaves tilted faces as they are.
constexpr float kTurnScoreGain = 0.02F;
/// A view that had to be turned this far may have stopped short, or on the wrong side.
constexpr float kSuspectTurn = degrees(20);
// Landmarks can stay level on a head that is tilted by 25 degrees. Its score then falls on one side only.
constexpr float kSideRoll = degrees(30);
/// A smaller difference between the two sides is a turn of the head, or its light.
constexpr float kLopsidedScores = 0.08F;
constexpr float kLopsidedStep = degrees(20);
/// An ear on its side can pass for a face. So a hint is dropped if a clear face has this share of it, and with so many
/// directions to try, it needs more than a clear face's score.
constexpr float kEarShare = 0.15F;
constexpr float kHintedScore = 0.87F;
/// Boxes that overlap less are two faces'.
constexpr float kSameFaceOverlap = 0.35F;

float tilt_in_view(const Face& face) { return wrapped(roll_of(face.landmarks) - face.roll); }

float full_step(const Detector& detector, const Face& face) {
  return std::clamp(tilt_in_view(face) / detector.family().reported_tilt, -kLargestStep, kLargestStep);
}

/// How much better the face scores in a view that is turned further clockwise than in one that is turned back.
float lean_of(Detector& detector, const SearchedPicture& image, const Face& face) {
  const auto score_at = [&](float turn) {
    return look_again(detector, image, face, kGlimpse, wrapped(face.roll + turn))
        .value_or(Face{.score = kWeakScore})
        .score;
  };
  return score_at(kSideRoll) - score_at(-kSideRoll);
}

/// Takes a face that has been straightened.
Face balance(Detector& detector, const SearchedPicture& image, const Face& face) {
  if (detector.family().reported_tilt == 1 || face.box.side() < kSmallestToTurn) return face;
  const float lean = lean_of(detector, image, face);
  if (std::abs(lean) < kLopsidedScores) return face;
  const std::optional<Face> turned =
      look_again(detector, image, face, kStraightening, wrapped(face.roll + std::copysign(kLopsidedStep, lean)));
  if (!turned) return face;
  const Face other = straighten(detector, image, *turned);
  const bool is_better =
      other.score > face.score - kTurnScoreGain && std::abs(lean_of(detector, image, other)) < std::abs(lean) / 2;
  return is_better ? other : face;
}

}  // namespace

std::optional<Face> look_again(Detector& detector, const SearchedPicture& image, const Face& face, CloseUp close_up,
                               float roll) {
  for (const Face& found : detector.look_around(image, face.box, close_up, roll)) {
    if (iou(found.box, face.box) > kSameFaceOverlap) return found;
  }
  return std::nullopt;
}

float second_opinion(Detector& detector, const SearchedPicture& image, const Face& face) {
  const auto score_in = [&](CloseUp close_up) {
    return look_again(detector, image, face, close_up, face.roll).value_or(Face{}).score;
  };
  return std::max(score_in(kStraightening), score_in(kAligning));
}

float likely_roll(const Detector& detector, const Face& face) {
  const bool is_harmless = std::abs(tilt_in_view(face)) < detector.family().harmless_tilt;
  return is_harmless ? face.roll : wrapped(face.roll + full_step(detector, face));
}

Face straighten(Detector& detector, const SearchedPicture& image, Face face) {
  if (face.box.side() < kSmallestToTurn) return face;
  const DetectorFamily& family = detector.family();
  float harmless = family.harmless_tilt;
  for (const float share : kStepShares) {
    if (std::abs(tilt_in_view(face)) < harmless) break;
    const float step = share * full_step(detector, face);
    const std::optional<Face> next = look_again(detector, image, face, kStraightening, wrapped(face.roll + step));
    if (!next || next->score < face.score - kStepScoreLoss) break;
    face = *next;
    harmless = kSettledShare * family.harmless_tilt;
  }
  return face;
}

std::optional<Face> find_turned(Detector& detector, const SearchedPicture& image, const Face& face) {
  if (face.box.side() < kSmallestToTurn) return std::nullopt;
  std::optional<Face> best;
  float to_beat = 0;
  for (int i = 0; i < kDirections; ++i) {
    const float roll = wrapped(face.roll + degrees(360) * static_cast<float>(i) / kDirections);
    const std::optional<Face> seen = look_again(detector, image, face, kGlimpse, roll);
    if (!seen || seen->score <= to_beat) continue;
    to_beat = seen->score + (i == 0 ? kTurnScoreGain : 0);
    if (i != 0) best = seen;
  }
  if (best) best = look_again(detector, image, *best, kStraightening, best->roll);
  if (best) best = balance(detector, image, straighten(detector, image, *best));
  return best && best->score >= std::max(face.score, kClearScore) ? best : std::nullopt;
}

std::vector<Face> follow_hints(Detector& detector, const SearchedPicture& image, std::vector<Face> hints, size_t most,
                               std::span<const Face> known, const std::function<void(const Face&)>& failed) {
  std::erase_if(hints, [&](const Face& hint) {
    const auto explains = [&](const Face& face) {
      return covers(face, hint) ||
             (face.score >= kClearScore && intersection(face.box, hint.box).area() > kEarShare * hint.box.area());
    };
    return hint.box.side() < kSmallestToTurn || std::ranges::any_of(known, explains);
  });
  keep_best_of_each(hints);
  std::vector<Face> faces;
  for (const Face& hint : std::span(hints).first(std::min(hints.size(), most))) {
    const std::optional<Face> face = find_turned(detector, image, {hint.box});
    if (face && face->score >= kHintedScore) {
      faces.push_back(*face);
    } else if (failed) {
      failed(hint);
    }
  }
  return faces;
}

Face upright(Detector& detector, const SearchedPicture& image, const Face& face) {
  const Face straight = balance(detector, image, straighten(detector, image, face));
  const bool is_plain = std::min(face.score, straight.score) > kPlainScore + kTurnScoreGain / 2 &&
                        std::abs(wrapped(straight.roll - face.roll)) < kSuspectTurn;
  return is_plain ? straight : find_turned(detector, image, straight).value_or(straight);
}

}  // namespace l1face
