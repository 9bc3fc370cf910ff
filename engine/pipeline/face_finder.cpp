#include "engine/pipeline/face_finder.h"

#include <algorithm>
#include <utility>

#include "engine/vision/photo_search.h"
#include "engine/vision/roll.h"
#include "engine/vision/upright.h"

namespace l1face {
namespace {

/// A new face is found within this many seconds, and one that lies on its side within the second.
constexpr double kSearchInterval = 0.25;
constexpr double kTurnedSearchInterval = 1;
/// A face that was missed is still looked for in its own region this long.
constexpr double kFollowTime = 0.2;

/// In pixels. Smaller faces are seldom named, and the search's time goes as the inverse square of this.
constexpr float kDefaultMinFace = 40;
/// A small frame is searched down to this share of its short side, so that a postage-stamp video still has faces.
constexpr float kMinFaceShare = 1.0F / 15;
/// A face that hovers around the smallest size is kept down to this share of it, rather than flicker.
constexpr float kMinFaceTolerance = 0.75F;

// In the detector's own pixels. Each is the least at which it does that job well, since time goes as the square.
constexpr float kSmallestSide = 18;
constexpr CloseUp kFollowing{46, 96};
constexpr CloseUp kFollowingWidely{46, 128};
/// A larger face is left to a pass that is kCloseUpStep times coarser.
constexpr float kLargestSide = 340;
constexpr float kCloseUpStep = 6;
/// The pass for sideways faces is this much coarser than the level one, and so misses some of the smallest.
constexpr float kTurnedStep = 2;
/// So many faint detections are then tried in every direction.
constexpr size_t kHintsASearch = 3;

/// A followed face whose place is less sure than this share of its side gets the wide region.
constexpr float kSureShareOfSide = 0.25F;
/// A closer look replaces a detection unless it scores this much lower.
constexpr float kAlignedScoreLoss = 0.1F;
/// A face that proves to be turned further was judged by landmarks that were not its own.
constexpr float kMisjudgedRoll = degrees(30);

// What cannot be compared needs such a score to count as a face, and a sharp picture has less excuse. Higher reports
// fewer ears and pots, and fewer faces behind a helmet or a blur.
/// In a photo, from the better of two closer looks.
constexpr float kBlurredPhotoScore = 0.7F;
constexpr float kSharpPhotoScore = 0.83F;
/// In a video, which gives more chances, both from afar and from closer.
constexpr float kBlurredFrameScore = 0.74F;
constexpr float kSharpFrameScore = 0.79F;
/// A profile can be lost from closer. With less than this share of ample detail, what is lost is a shadow.
constexpr float kUnconfirmedDetail = 0.7F;

/// Two boxes are one face from this intersection over union on. Less would merge heads that are side by side.
constexpr float kSameBoxOverlap = 0.4F;
/// So they are if this share of the smaller lies in the other, and that is at most so many times as large.
constexpr float kSameBoxShare = 0.8F;
constexpr float kSameBoxAreas = 4;

float covered_share(const Box& box, const Box& other) { return intersection(box, other).area() / box.area(); }

bool is_same_face(const Box& a, const Box& b) {
  const auto [smaller, larger] = std::ranges::minmax({a, b}, {}, &Box::area);
  return iou(a, b) > kSameBoxOverlap ||
         (covered_share(smaller, larger) > kSameBoxShare && larger.area() < kSameBoxAreas * smaller.area());
}

}  // namespace

FaceFinder::FaceFinder(const FaceModels& models, const PipelineOptions& options, StageTimes& times)
    : detector_(models),
      min_face_(options.min_face),
      searches_every_frame_(options.find_possible_faces),
      times_(times) {}

std::vector<Sighting> FaceFinder::find(const CurrentFrame& frame, std::span<const FaceTrack> tracks) {
  sightings_.clear();
  if (frame.is_photo) {
    for (const Face& face : times_.measure(Stage::search, [&] { return search_photo(detector_, frame.image); })) {
      if (face.box.side() >= min_face_.value_or(0)) add(frame, face, true);
    }
  } else {
    follow_and_search(frame, tracks);
  }
  for (Sighting& sighting : sightings_) {
    for (const Sighting& other : sightings_) {
      if (&other != &sighting)
        sighting.crowding = std::max(sighting.crowding, covered_share(sighting.face.box, other.face.box));
    }
  }
  return std::move(sightings_);
}

void FaceFinder::follow_and_search(const CurrentFrame& frame, std::span<const FaceTrack> tracks) {
  const bool starts_over = frame.is_cut || frame.interval < 0 || searches_every_frame_;
  const auto missed_for = [&](const FaceTrack& track) { return track.unseen_for(frame.time) - frame.interval; };
  const auto is_followed = [&](const FaceTrack& track) { return !frame.is_cut && missed_for(track) <= kFollowTime; };
  // Turned faces come first, since a level search would give them the wrong landmarks.
  for (const FaceTrack& track : tracks) {
    if (is_followed(track) && track.roll() != 0) follow(frame, track, track.roll());
  }
  bool has_searched = starts_over || frame.time + frame.interval > searched_at_ + kSearchInterval;
  if (has_searched) search(frame);
  for (const FaceTrack& track : tracks) {
    const Box expected = track.motion().predict(frame.time);
    if (!is_followed(track) || ((has_searched || track.roll() != 0) && is_taken(expected, kSameBoxOverlap))) continue;
    follow(frame, track, 0);
    // A clear face that is gone from one frame to the next has jumped, or the shot has.
    if (!has_searched && missed_for(track) < frame.interval / 2 && track.was_clear() &&
        !is_taken(expected, kTouchingOverlap)) {
      search(frame);
      has_searched = true;
    }
  }
  if (starts_over || (has_searched && frame.time >= searched_turned_at_ + kTurnedSearchInterval)) search_turned(frame);
}

bool FaceFinder::is_taken(const Box& box, float overlap) const {
  return std::ranges::any_of(sightings_, [&](const Sighting& known) { return iou(known.face.box, box) > overlap; });
}

void FaceFinder::add(const CurrentFrame& frame, const Face& face, bool may_start_track) {
  may_start_track = may_start_track && face.score >= kFaceScore;
  for (Sighting& known : sightings_) {
    if (!is_same_face(known.face.box, face.box)) continue;
    // What was followed in the wrong direction gives way.
    if (known.face.roll == 0 || known.face.score >= face.score) return;
    known = {face, look_at(frame.image, face), may_start_track};
    return;
  }
  sightings_.push_back(
      {face, times_.measure(Stage::quality, [&] { return look_at(frame.image, face); }), may_start_track});
}

float FaceFinder::min_face(const ImageView& image) const {
  const auto short_side = static_cast<float>(std::min(image.width, image.height));
  return min_face_.value_or(std::clamp(short_side * kMinFaceShare, kSmallestSide, kDefaultMinFace));
}

std::vector<Face> FaceFinder::search_level(const ImageView& image) {
  const Box whole{0, 0, static_cast<float>(image.width), static_cast<float>(image.height)};
  float scale = kSmallestSide / min_face(image);
  std::vector<Face> faces = detector_.detect_region(image, whole, scale, kHintScore);
  while (std::min(whole.width, whole.height) * scale > kLargestSide) {  // A close-up is too large for the pass before.
    scale /= kCloseUpStep;
    for (const Face& face : detector_.detect_region(image, whole, scale, kHintScore)) {
      if (face.box.side() * scale * kCloseUpStep > kLargestSide / 2) faces.push_back(face);
    }
    keep_best_of_each(faces);
  }
  std::erase_if(faces, [&](const Face& face) { return face.box.side() < kMinFaceTolerance * min_face(image); });
  return faces;
}

void FaceFinder::search(const CurrentFrame& frame) {
  hints_.clear();
  for (const Face& face : times_.measure(Stage::search, [&] { return search_level(frame.image); })) {
    if (face.score >= kWeakScore) add(frame, face, true);
    if (face.score < kFaceScore) hints_.push_back(face);
  }
  searched_at_ = frame.time;
}

void FaceFinder::search_turned(const CurrentFrame& frame) {
  std::vector<Face> faces;
  for (const Sighting& sighting : sightings_) {
    if (sighting.face.score >= kFaceScore) faces.push_back(sighting.face);
  }
  const auto find_all = [&] {
    const auto width = static_cast<float>(frame.image.width), height = static_cast<float>(frame.image.height);
    std::vector<Face> hints =
        detector_.detect_region(frame.image, Box::around({width / 2, height / 2}, height, width),
                                kSmallestSide / min_face(frame.image) / kTurnedStep, kWeakScore, sideways_);
    hints.insert(hints.end(), hints_.begin(), hints_.end());
    return follow_hints(detector_, frame.image, std::move(hints), kHintsASearch, faces);
  };
  for (const Face& face : times_.measure(Stage::search, find_all, 0)) {
    std::erase_if(sightings_,
                  [&](const Sighting& known) { return known.face.score < kFaceScore && covers(face, known.face); });
    if (face.box.side() >= kMinFaceTolerance * min_face(frame.image)) add(frame, face, true);
  }
  searched_turned_at_ = frame.time;
  sideways_ = -sideways_;
}

void FaceFinder::follow(const CurrentFrame& frame, const FaceTrack& track, float roll) {
  const Box expected = track.motion().predict(frame.time);
  const bool is_sure = track.motion().uncertainty(frame.time) < kSureShareOfSide * expected.side();
  const auto look = [&] {
    return detector_.look_around(frame.image, expected, is_sure ? kFollowing : kFollowingWidely, roll);
  };
  for (const Face& face : times_.measure(Stage::follow, look)) add(frame, face, false);
}

// A thing that passes for a face at one size seldom does at another.
bool FaceFinder::passes_as_face(const CurrentFrame& frame, const Sighting& sighting) {
  const Face& face = sighting.face;
  if (face.box.side() < kSmallestToTurn) return true;  // Neither network can tell.
  const float detail = std::min(sighting.pixels.quality.detail() / kAmpleDetail, 1.0F);
  if (frame.is_photo) {
    return face.score >= kClearScore || times_.measure(
                                            Stage::follow, [&] { return second_opinion(detector_, frame.image, face); },
                                            0) >= std::lerp(kBlurredPhotoScore, kSharpPhotoScore, detail);
  }
  return std::min(face.score, sighting.aligned.score) >= std::lerp(kBlurredFrameScore, kSharpFrameScore, detail) &&
         (sighting.was_confirmed || detail > kUnconfirmedDetail);
}

void FaceFinder::align(const CurrentFrame& frame, Sighting& sighting, bool in_every_direction) {
  const Face& face = sighting.face;
  const auto look_closer = [&] {
    const std::optional<Face> closer =
        look_again(detector_, frame.image, face, kAligning, likely_roll(detector_, face));
    sighting.was_confirmed = closer && closer->score > face.score - kAlignedScoreLoss;
    const Face& better = sighting.was_confirmed ? *closer : face;
    return in_every_direction ? upright(detector_, frame.image, better) : straighten(detector_, frame.image, better);
  };
  sighting.aligned = frame.is_photo ? face : times_.measure(Stage::follow, look_closer);
  if (std::abs(wrapped(roll_of(sighting.aligned.landmarks) - roll_of(face.landmarks))) < kMisjudgedRoll) return;
  sighting.face = sighting.aligned;
  sighting.pixels = look_at(frame.image, sighting.face);
}

}  // namespace l1face
