#include "engine/pipeline/face_finder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/vision/photo_search.h"
#include "engine/vision/roll.h"
#include "engine/vision/upright.h"

namespace l1face {
namespace {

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
/// A larger face is left to a pass that is kCloseUpStep times coarser.
constexpr float kLargestSide = 340;
constexpr float kCloseUpStep = 6;
/// The pass for sideways faces is this much coarser than the level one, and so misses some of the smallest.
constexpr float kTurnedStep = 2;
/// So many faint detections are then tried in every direction.
constexpr size_t kHintsASearch = 3;
/// One that was no face is left alone for so many seconds.
constexpr double kHintRestTime = 4;

/// A new detection from the first score on gets a closer look, and is a face if that reaches the second.
constexpr float kNearMissScore = 0.55F;
constexpr float kSecondChanceScore = 0.75F;

/// The score from which a detection is hidden is this times its side's share of the picture's, from kHintScore up
/// to the next.
/// A small box costs the picture little, and a large face seldom scores low.
constexpr float kHidingScoreSlope = 3;
constexpr float kMostHidingScore = 0.4F;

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

/// A region that holds less of a known face gives it a poor box, and leaves it to be followed.
constexpr float kWholeShare = 0.95F;

float covered_share(const Box& box, const Box& other) { return intersection(box, other).area() / box.area(); }

double missed_for(const FaceTrack& track, const CurrentFrame& frame) {
  return track.unseen_for(frame.time) - frame.interval;
}

bool is_followed(const FaceTrack& track, const CurrentFrame& frame) {
  return !frame.is_cut && missed_for(track, frame) <= kFollowTime;
}

bool was_just_seen(const FaceTrack& track, const CurrentFrame& frame) {
  return missed_for(track, frame) < frame.interval / 2;
}

bool is_same_face(const Box& a, const Box& b) {
  const auto [smaller, larger] = std::ranges::minmax({a, b}, {}, &Box::area);
  return iou(a, b) > kSameBoxOverlap ||
         (covered_share(smaller, larger) > kSameBoxShare && larger.area() < kSameBoxAreas * smaller.area());
}

}  // namespace

FaceFinder::FaceFinder(const FaceModels& models, const PipelineOptions& options, StageTimes& times)
    : detector_(models),
      min_face_(options.min_face),
      min_photo_share_(options.min_photo_share),
      scouts_photos_(options.scouts_photos),
      searches_every_frame_(options.find_possible_faces),
      times_(times),
      schedule_(std::max(options.looks_back(), kSearchInterval)) {}

int FaceFinder::grey_step(const ImageView& image) const {
  return static_cast<int>(std::min(min_face(image) / kSmallestSide, float{kMaxSide}));
}

std::vector<Sighting> FaceFinder::find(const CurrentFrame& frame, std::span<const FaceTrack> tracks) {
  sightings_.clear();
  if (frame.is_photo) {
    search_whole_photo(frame);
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

float FaceFinder::smallest_in_photo(int height) const {
  return min_face_.value_or(min_photo_share_ * static_cast<float>(height));
}

void FaceFinder::search_whole_photo(const CurrentFrame& frame) {
  const float smallest = min_face_ ? *min_face_ / frame.reduction : smallest_in_photo(frame.image.height);
  const auto search = [&] {
    if (smallest == 0 && scouts_photos_) return scout_photo(detector_, frame.image);
    return search_photo(detector_, frame.image, kFaceScore, smallest, &hints_);
  };
  for (const Face& face : times_.measure(Stage::search, search)) {
    if (!min_face_ || face.box.side() >= smallest) add(frame, face, true);
  }
}

void FaceFinder::follow_and_search(const CurrentFrame& frame, std::span<const FaceTrack> tracks) {
  const bool starts_over = frame.is_cut || frame.interval < 0 || searches_every_frame_;
  const auto find_again = [&](const FaceTrack& track, float roll) {
    if (starts_over || frame.is_last || !was_just_seen(track, frame) || !carry(frame, track, tracks))
      follow(frame, track, roll);
  };
  std::vector<Box> known;
  for (const FaceTrack& track : tracks) {
    if (!is_followed(track, frame)) continue;
    known.push_back(track.motion().predict(frame.time));
    if (track.roll() != 0) find_again(track, track.roll());  // A level search would give it the wrong landmarks.
  }
  const float scale = kSmallestSide / min_face(frame.image);
  const std::vector<Box> regions =
      starts_over ? std::vector{schedule_.everything(frame)} : schedule_.due(frame, scale, known);
  hints_.clear();
  search(frame, regions, known);
  bool has_searched = !regions.empty();
  for (const FaceTrack& track : tracks) {
    const Box expected = track.motion().predict(frame.time);
    if (!is_followed(track, frame) || ((has_searched || track.roll() != 0) && is_taken(expected, kSameBoxOverlap)))
      continue;
    find_again(track, 0);
    // A clear face that is gone from one frame to the next has jumped, or the shot has.
    if (!has_searched && was_just_seen(track, frame) && track.was_clear() && !is_taken(expected, kTouchingOverlap)) {
      search(frame, schedule_.now(frame, scale), known);
      has_searched = true;
    }
  }
  if (const auto sideways = schedule_.sideways(frame, starts_over)) search_turned(frame, *sideways);
}

// Next to another face, only the detector can tell which is which.
bool FaceFinder::carry(const CurrentFrame& frame, const FaceTrack& track, std::span<const FaceTrack> tracks) {
  const Box expected = track.motion().predict(frame.time);
  const auto touches = [&](const FaceTrack& other) {
    return &other != &track && is_followed(other, frame) &&
           iou(other.motion().predict(frame.time), expected) > kTouchingOverlap;
  };
  if (std::ranges::any_of(tracks, touches) || is_taken(expected, kTouchingOverlap)) return false;
  std::optional<Sighting> carried = times_.measure(Stage::carry, [&] { return track.carry(frame); });
  if (carried) sightings_.push_back(std::move(*carried));
  return carried.has_value();
}

bool FaceFinder::is_taken(const Box& box, float overlap) const {
  return std::ranges::any_of(sightings_, [&](const Sighting& known) { return iou(known.face.box, box) > overlap; });
}

void FaceFinder::add(const CurrentFrame& frame, const Face& face, bool may_start_track) {
  may_start_track = may_start_track && face.score >= frame.least_new_score;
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
  if (searches_every_frame_) return min_face_.value_or(kSmallestSide);
  const auto short_side = static_cast<float>(std::min(image.width, image.height));
  return min_face_.value_or(std::clamp(short_side * kMinFaceShare, kSmallestSide, kDefaultMinFace));
}

std::vector<Face> FaceFinder::search_level(const ImageView& image, const Box& region) {
  float scale = kSmallestSide / min_face(image);
  std::vector<Face> faces = detector_.detect_region(image, region, scale, kHintScore);
  // A close-up is too large for the pass before.
  while (std::min(region.width, region.height) * scale > kLargestSide) {
    scale /= kCloseUpStep;
    for (const Face& face : detector_.detect_region(image, region, scale, kHintScore)) {
      if (face.box.side() * scale * kCloseUpStep > kLargestSide / 2) faces.push_back(face);
    }
    keep_best_of_each(faces);
  }
  std::erase_if(faces, [&](const Face& face) { return face.box.side() < kMinFaceTolerance * min_face(image); });
  return faces;
}

// Searches are few, so a face that falls just short in one may not meet another.
Face FaceFinder::with_second_chance(const CurrentFrame& frame, const Face& face, std::span<const Box> known) {
  const auto is_known = [&](const Box& box) { return iou(box, face.box) > kTouchingOverlap; };
  if (face.score >= kFaceScore || face.score < kNearMissScore || std::ranges::any_of(known, is_known)) return face;
  const std::optional<Face> closer =
      times_.measure(Stage::follow, [&] { return look_again(detector_, frame.image, face, kFollowing, 0); });
  return closer && closer->score >= kSecondChanceScore ? *closer : face;
}

void FaceFinder::search(const CurrentFrame& frame, std::span<const Box> regions, std::span<const Box> known) {
  for (const Box& region : regions) {
    for (const Face& face : times_.measure(Stage::search, [&] { return search_level(frame.image, region); })) {
      const auto is_part_of = [&](const Box& box) {
        return covered_share(face.box, box) > kSameBoxOverlap &&
               covered_share(intersection(box, frame.whole()), region) < kWholeShare;
      };
      if (std::ranges::any_of(known, is_part_of)) continue;
      if (face.score >= kWeakScore) add(frame, with_second_chance(frame, face, known), true);
      if (face.score < kFaceScore) hints_.push_back(face);
    }
  }
}

void FaceFinder::search_turned(const CurrentFrame& frame, const SearchSchedule::Sideways& where) {
  std::vector<Face> faces;
  for (const Sighting& sighting : sightings_) {
    if (sighting.face.score >= kFaceScore) faces.push_back(sighting.face);
  }
  const auto find_all = [&] {
    const auto& [region, roll] = where;
    std::vector<Face> hints =
        detector_.detect_region(frame.image, Box::around(region.centre(), region.height, region.width),
                                kSmallestSide / min_face(frame.image) / kTurnedStep, kWeakScore, roll);
    hints.insert(hints.end(), hints_.begin(), hints_.end());
    std::erase_if(failed_hints_, [&](const FailedHint& it) { return std::abs(frame.time - it.time) > kHintRestTime; });
    if (frame.is_cut || searches_every_frame_) failed_hints_.clear();
    std::erase_if(hints, [&](const Face& hint) {
      return std::ranges::any_of(failed_hints_, [&](const FailedHint& it) { return is_same_face(it.box, hint.box); });
    });
    return follow_hints(detector_, frame.image, std::move(hints), kHintsASearch, faces,
                        [&](const Face& hint) { failed_hints_.push_back({hint.box, frame.time}); });
  };
  for (const Face& face : times_.measure(Stage::search, find_all, 0)) {
    std::erase_if(sightings_,
                  [&](const Sighting& known) { return known.face.score < kFaceScore && covers(face, known.face); });
    if (face.box.side() >= kMinFaceTolerance * min_face(frame.image)) add(frame, face, true);
  }
}

void FaceFinder::follow(const CurrentFrame& frame, const FaceTrack& track, float roll) {
  const Box expected = track.motion().predict(frame.time);
  const auto look = [&] { return detector_.look_around(frame.image, expected, kFollowing, roll); };
  for (const Face& face : times_.measure(Stage::follow, look)) add(frame, face, false);
}

std::vector<Face> FaceFinder::faint_faces(const CurrentFrame& frame, std::span<const Sighting> sightings) const {
  std::vector<Face> faces;
  std::ranges::copy_if(hints_, std::back_inserter(faces), [&](const Face& hint) {
    const float share = std::sqrt(hint.box.area() / frame.whole().area());
    return hint.score >= std::min(kHidingScoreSlope * share, kMostHidingScore) &&
           std::ranges::none_of(sightings, [&](const Sighting& it) { return covers(it.face, hint); });
  });
  keep_best_of_each(faces);
  return faces;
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
