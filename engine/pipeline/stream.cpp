#include "engine/pipeline/stream.h"

#include <algorithm>
#include <cmath>

#include "tracking/association.h"

namespace l1face {
namespace {

using tracking::kUnassigned;

/// A new face is found within this many seconds.
constexpr double kSearchInterval = 0.25;
/// A face that was missed is still looked for in its own region this long, and its track waits this long.
constexpr double kFollowTime = 0.2;
constexpr double kLostTime = 1.5;

/// After this long without motion, every face has been found and judged. The picture is then looked at this seldom.
constexpr double kSettleTime = 1;
constexpr double kRestTime = 2;
/// A face that was lost may still be there this long. Longer hides more of a turning head, and more of the scenery.
constexpr double kPossibleFaceTime = 0.5;

// Overlaps, as intersection over union.
/// Two boxes are one face from here on. Less would merge heads that are side by side.
constexpr float kSameBoxOverlap = 0.4F;
/// Another track could claim a face from here on. Less costs embeddings in a crowd, and more lets tracks swap.
constexpr float kContestedOverlap = 0.25F;
/// Boxes that overlap less have nothing to do with each other.
constexpr float kTouchingOverlap = 0.1F;

// Similarities, in shares of the way from the pair threshold to 1. Higher bars break more tracks, and lower ones hand
// more names to strangers.
/// A cut is crossed from this share of the way from a sure match to 1 on. A lookalike would inherit the name for a
/// whole shot, while the same person loses little by a new track.
constexpr float kCutCaution = 0.3F;
/// What motion counts for where both faces are of no quality, since a low similarity then says little.
constexpr float kPoorFaceAllowance = 0.3F;
/// What it counts for besides where nothing had cast doubt on the track.
constexpr float kRoutineAllowance = 0.25F;
/// How far a track reaches for a face that matches it: its own height, and so many deviations of its motion.
constexpr float kReachDeviations = 3;

float covered_share(const Box& box, const Box& other) { return intersection(box, other).area() / box.area(); }

}  // namespace

Pipeline::Stream::Stream(const FaceModels& models, float same_face, const PipelineOptions& options, Sink sink)
    : options_(options),
      finder_(models, options.min_face),
      embedder_(models),
      hindsight_(options.hindsight, std::move(sink)),
      pair_threshold_(models.pack().pair_threshold),
      same_face_(same_face) {}

void Pipeline::Stream::push(const ImageView& frame, double time, std::optional<int64_t> number) {
  cut_ = times_.measure(Stage::cuts, [&] { return cuts_.starts_shot(frame); });
  if (can_rest(time)) {
    hindsight_.open_frame(time, number);
    show_visible();
    hindsight_.close_frame();
    return;
  }
  frame_ = frame;
  interval_ = time - time_;
  time_ = time;
  end_tracks([&](const FaceTrack& track) { return interval_ < 0 || track.unseen_for(time) > kLostTime + interval_; });
  is_photo_ = false;
  sightings_.clear();
  find_faces();
  process_sightings(number);
}

bool Pipeline::Stream::can_rest(double time) {
  if (cut_ || cuts_.moved() || time < time_) moved_at_ = time;
  return options_.skip_still && !options_.find_possible_faces && time > moved_at_ + kSettleTime &&
         time < time_ + kRestTime;
}

void Pipeline::Stream::finish() {
  end_tracks([](const FaceTrack& /*track*/) { return true; });
  hindsight_.flush();
  cuts_ = {};
}

void Pipeline::Stream::end_tracks(const std::function<bool(const FaceTrack&)>& is_over) {
  for (const FaceTrack& track : tracks_) {
    if (options_.on_track_end && is_over(track))
      options_.on_track_end(*track.state(), track.views().empty() ? nullptr : &track.views().front().crop);
  }
  std::erase_if(tracks_, is_over);
}

void Pipeline::Stream::push_photo(const ImageView& photo) {
  frame_ = photo;
  is_photo_ = true;
  sightings_.clear();
  for (const Face& face : times_.measure(Stage::search, [&] { return finder_.search_photo(photo); }))
    add_sighting(face, true);
  process_sightings({});
}

void Pipeline::Stream::process_sightings(std::optional<int64_t> number) {
  judge_crowding();
  claim_by_motion();
  embed_where_needed();
  claim_by_identity();
  hindsight_.open_frame(time_, number);
  update_tracks();
  show_visible();
  if (options_.find_possible_faces) show_possible_faces();
  hindsight_.close_frame();
}

void Pipeline::Stream::add_sighting(const Face& face, bool may_start_track) {
  if (std::ranges::any_of(sightings_,
                          [&](const Sighting& known) { return iou(known.face.box, face.box) > kSameBoxOverlap; }))
    return;
  sightings_.push_back({face, times_.measure(Stage::quality, [&] { return look_at(frame_, face); }),
                        may_start_track && face.score >= Detector::kDefaultMinScore});
}

void Pipeline::Stream::find_faces() {
  bool searched = false;
  const auto search = [&] {
    for (const Face& face : times_.measure(Stage::search, [&] { return finder_.search(frame_); }))
      add_sighting(face, true);
    searched_at_ = time_;
    searched = true;
  };
  if (cut_ || options_.find_possible_faces || interval_ < 0 || time_ + interval_ > searched_at_ + kSearchInterval)
    search();
  if (cut_) return;
  for (const FaceTrack& track : tracks_) {
    const Box expected = track.motion().predict(time_);
    const auto is_there = [&](float overlap) {
      return std::ranges::any_of(sightings_,
                                 [&](const Sighting& known) { return iou(known.face.box, expected) > overlap; });
    };
    const double missed_for = track.unseen_for(time_) - interval_;
    if (missed_for > kFollowTime || (searched && is_there(kSameBoxOverlap))) continue;
    const float uncertainty = track.motion().uncertainty(time_);
    for (const Face& face :
         times_.measure(Stage::follow, [&] { return finder_.follow(frame_, expected, uncertainty); })) {
      add_sighting(face, false);
    }
    // A clear face that is gone from one frame to the next has jumped, or the shot has.
    if (!searched && missed_for < interval_ / 2 && track.was_clear() && !is_there(kTouchingOverlap)) search();
  }
}

void Pipeline::Stream::judge_crowding() {
  for (Sighting& sighting : sightings_) {
    for (const Sighting& other : sightings_) {
      if (&other != &sighting)
        sighting.crowding = std::max(sighting.crowding, covered_share(sighting.face.box, other.face.box));
    }
  }
}

void Pipeline::Stream::claim_by_motion() {
  std::vector<const tracking::Motion*> motions(tracks_.size());
  std::ranges::transform(tracks_, motions.begin(), [](const FaceTrack& track) { return &track.motion(); });
  std::vector<tracking::Detection> detections(sightings_.size());
  std::ranges::transform(sightings_, detections.begin(), [](const Sighting& sighting) {
    return tracking::Detection{sighting.face.box, sighting.face.score >= Detector::kDefaultMinScore};
  });
  const std::vector<int> chosen = tracking::associate(motions, detections, time_, [&](size_t track, size_t sighting) {
    return tracks_[track].thumbnail().likeness(sightings_[sighting].look.thumbnail);
  });

  claims_.clear();
  for (size_t t = 0; t < tracks_.size(); ++t) {
    Doubt doubt = cut_ ? Doubt::cut : Doubt::break_in_continuity;
    if (chosen[t] != kUnassigned && !cut_) {
      const Sighting& sighting = sightings_[chosen[t]];
      const bool contested = std::ranges::any_of(tracks_, [&](const FaceTrack& other) {
        return &other != &tracks_[t] && iou(other.motion().predict(time_), sighting.face.box) > kContestedOverlap;
      });
      doubt = tracks_[t].doubt(sighting, time_, contested);
    }
    claims_.push_back({chosen[t], doubt, doubt == Doubt::none ? chosen[t] : kUnassigned});
  }
}

void Pipeline::Stream::embed_where_needed() {
  std::vector<Sighting*> chosen;
  std::vector<FaceToEmbed> faces;
  for (int s = 0; s < std::ssize(sightings_); ++s) {
    const auto claim = std::ranges::find(claims_, s, &Claim::by_motion);
    if (claim == claims_.end() ? !sightings_[s].may_start_track : claim->doubt == Doubt::none) continue;
    // Every other routine look is at the mirror image, which makes the pool steadier at no cost.
    const bool mirrored = claim != claims_.end() && claim->doubt == Doubt::routine &&
                          tracks_[claim - claims_.begin()].evidence().count() % 2 == 1;
    Sighting& sighting = *chosen.emplace_back(&sightings_[s]);
    sighting.embedded_landmarks =
        is_photo_ ? sighting.face.landmarks
                  : times_.measure(Stage::follow, [&] { return finder_.refine(frame_, sighting.face); }).landmarks;
    faces.push_back({frame_, sighting.embedded_landmarks, mirrored});
  }
  if (faces.empty()) return;
  std::vector<Embedding> embeddings =
      times_.measure(Stage::embed, [&] { return embedder_.embed_all(faces); }, std::ssize(faces));
  for (size_t i = 0; i < chosen.size(); ++i) chosen[i]->embedding = std::move(embeddings[i]);
}

// Similarities are measured in shares of the way from the pair threshold to 1, which makes packs alike.
float Pipeline::Stream::gain_by_identity(size_t track, int sighting) const {
  const FaceTrack& candidate = tracks_[track];
  const Sighting& seen = sightings_[sighting];
  const Claim& claim = claims_[track];
  if (claim.sighting != kUnassigned || !seen.embedding) return 0;
  const auto scaled = [&](float cosine) { return (cosine - pair_threshold_) / (1 - pair_threshold_); };
  const tracking::Evidence& evidence = candidate.evidence();
  const float similarity = scaled(evidence.similarity(*seen.embedding));
  const float same_face = scaled(same_face_);
  if (sighting != claim.by_motion) {
    const Box expected = candidate.motion().predict(time_);
    const float reach = expected.height + kReachDeviations * candidate.motion().uncertainty(time_);
    return !cut_ && distance(expected.centre(), seen.face.box.centre()) < reach ? similarity - same_face / 2 : 0;
  }
  if (claim.doubt == Doubt::cut) return similarity - std::lerp(same_face, 1.0F, kCutCaution);
  const float quality = std::min(seen.quality(), evidence.best_quality());
  return similarity + kPoorFaceAllowance * std::max(1 - 2 * quality, 0.0F) +
         (claim.doubt == Doubt::routine ? kRoutineAllowance : 0);
}

void Pipeline::Stream::claim_by_identity() {
  const int count = static_cast<int>(sightings_.size());
  std::vector<float> gains(tracks_.size() * count);
  for (size_t i = 0; i < gains.size(); ++i) gains[i] = gain_by_identity(i / count, static_cast<int>(i % count));
  const std::vector<int> chosen = tracking::assign(gains, tracks_.size(), count);
  for (size_t t = 0; t < tracks_.size(); ++t) {
    if (chosen[t] != kUnassigned) claims_[t].sighting = chosen[t];
  }
}

// A profile can be detected twice, in boxes that only partly overlap.
bool Pipeline::Stream::repeats_a_track(const Sighting& sighting) const {
  for (size_t t = 0; t < tracks_.size(); ++t) {
    if (claims_[t].sighting == kUnassigned) continue;
    const Sighting& other = sightings_[claims_[t].sighting];
    if (iou(other.face.box, sighting.face.box) < kTouchingOverlap) continue;
    const tracking::Evidence& evidence = tracks_[t].evidence();
    const float likeness =
        evidence.count() > 0 ? evidence.similarity(*sighting.embedding) : dot(*other.embedding, *sighting.embedding);
    if (likeness >= same_face_) return true;
  }
  return false;
}

void Pipeline::Stream::update_tracks() {
  for (int s = 0; s < std::ssize(sightings_); ++s) {
    const Sighting& sighting = sightings_[s];
    const size_t owner = std::ranges::find(claims_, s, &Claim::sighting) - claims_.begin();
    if (owner == claims_.size()) {
      if (!sighting.embedding || sighting.face.score < Detector::kDefaultMinScore || repeats_a_track(sighting))
        continue;
      tracks_.emplace_back(++track_count_, sighting, time_);
      claims_.push_back({kUnassigned, Doubt::none, s});
    }
    const size_t mistaken = std::ranges::find(claims_, s, &Claim::by_motion) - claims_.begin();
    if (mistaken != claims_.size() && mistaken != owner && !cut_) {
      hindsight_.hand_over(tracks_[mistaken].state(), tracks_[owner].state(),
                           tracks_[mistaken].suspect_since(sighting, time_));
    }
  }

  for (size_t t = 0; t < tracks_.size(); ++t) {
    if (claims_[t].sighting == kUnassigned) continue;
    const Sighting& sighting = sightings_[claims_[t].sighting];
    tracks_[t].observe(sighting, time_);
    if (sighting.embedding && options_.keep_views)
      tracks_[t].offer_view(sighting, [&] { return crop_face(frame_, sighting.embedded_landmarks); });
  }
  if (cut_) end_tracks([&](const FaceTrack& track) { return track.unseen_for(time_) != 0; });
}

void Pipeline::Stream::show_visible() {
  for (const FaceTrack& track : tracks_) {
    if (track.unseen_for(time_) == 0) hindsight_.add(track.face());
  }
}

void Pipeline::Stream::show_possible_faces() {
  for (int s = 0; s < std::ssize(sightings_); ++s) {
    if (std::ranges::count(claims_, s, &Claim::sighting) == 0) hindsight_.add(PossibleFace{sightings_[s].face.box});
  }
  for (const FaceTrack& track : tracks_) {
    const double unseen = track.unseen_for(time_);
    if (unseen > 0 && unseen <= kPossibleFaceTime)
      hindsight_.add(PossibleFace{track.motion().predict(time_), track.id()});
  }
}

FaceTrack* Pipeline::Stream::find_track(int64_t id) {
  const auto found = std::ranges::find(tracks_, id, &FaceTrack::id);
  return found == tracks_.end() ? nullptr : &*found;
}

}  // namespace l1face
