#include "engine/pipeline/stream.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/vision/clarity.h"
#include "tracking/association.h"

namespace l1face {
namespace {

using tracking::kUnassigned;

/// A face that was lost may still be there this long. Longer hides more of a turning head, and more of the scenery.
constexpr double kPossibleFaceTime = 0.5;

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
/// A good look that matches a track's early ones less is someone else, however slowly the one became the other.
constexpr float kDriftSimilarity = 0.04F;
/// Below this, it may be on the way there.
constexpr float kSuspectSimilarity = 0.12F;
/// In place of the first where nothing else has changed, since a grimace or a pair of glasses can do as much.
constexpr float kLeastSimilarity = -0.13F;

}  // namespace

Pipeline::Stream::Stream(const FaceModels& models, float same_face, const PipelineOptions& options, Sink sink)
    : models_(models),
      options_(options),
      recent_(options.looks_back()),
      finder_(models, options, times_),
      embedder_(models),
      surroundings_(models.pack().pair_threshold),
      hindsight_(options.hindsight, std::move(sink)),
      pair_threshold_(models.pack().pair_threshold),
      same_face_(same_face) {}

void Pipeline::Stream::push(const ImageView& frame, double time, std::optional<int64_t> number, bool is_last) {
  frame_ = {.image = frame,
            .time = time,
            .interval = time - frame_.time,
            .is_last = is_last,
            .least_new_score = std::exchange(options_.takes_over, false) ? kWeakScore : kFaceScore};
  frame_.grey = times_.measure(Stage::cuts, [&] {
    frame_.is_cut = cuts_.starts_shot(frame);
    const size_t in_shot = frame_.is_cut ? cuts_.delay() : SIZE_MAX;
    return &recent_.add(frame, finder_.grey_step(frame), time, frame_.interval < 0 ? 0 : in_shot);
  });
  end_tracks([&](const FaceTrack& track) {
    return frame_.interval < 0 || track.unseen_for(time) > kLostTime + frame_.interval;
  });
  process_frame(number);
}

void Pipeline::Stream::finish() {
  end_tracks([](const FaceTrack& /*track*/) { return true; });
  hindsight_.flush();
  cuts_ = {};
  surroundings_.clear();
  turned_away_.clear();
}

void Pipeline::Stream::end_tracks(const std::function<bool(const FaceTrack&)>& is_over) {
  for (const FaceTrack& track : tracks_) {
    if (options_.on_track_end && is_over(track))
      options_.on_track_end({*track.state(), track.views().empty() ? nullptr : &track.views().front().crop,
                             surroundings_.ends_of(track.id())});
  }
  std::erase_if(tracks_, is_over);
}

void Pipeline::Stream::push_photo(const ImageView& photo, int reduction) {
  frame_ = {.image = photo, .time = frame_.time, .is_photo = true, .reduction = static_cast<float>(reduction)};
  process_frame({});
}

void Pipeline::Stream::process_frame(std::optional<int64_t> number) {
  sightings_ = finder_.find(frame_, tracks_);
  claim_by_motion();
  embed_where_needed();
  claim_by_identity();
  hindsight_.open_frame(frame_.time, number, frame_.is_photo);
  start_tracks();
  update_tracks();
  show_visible();
  if (options_.find_possible_faces) show_possible_faces();
  hindsight_.close_frame();
}

void Pipeline::Stream::claim_by_motion() {
  std::vector<const tracking::Motion*> motions(tracks_.size());
  std::ranges::transform(tracks_, motions.begin(), [](const FaceTrack& track) { return &track.motion(); });
  std::vector<tracking::Detection> detections(sightings_.size());
  std::ranges::transform(sightings_, detections.begin(), [](const Sighting& sighting) {
    return tracking::Detection{sighting.face.box, sighting.face.score >= kFaceScore};
  });
  std::vector<int> chosen = tracking::associate(motions, detections, frame_.time, [&](size_t track, size_t sighting) {
    return tracks_[track].thumbnail().likeness(sightings_[sighting].pixels.thumbnail);
  });

  claims_.clear();
  for (size_t t = 0; t < tracks_.size(); ++t) {
    if (chosen[t] != kUnassigned && sightings_[chosen[t]].carried_for.value_or(tracks_[t].id()) != tracks_[t].id())
      chosen[t] = kUnassigned;
    Recheck doubt = frame_.is_cut ? Recheck::cut : Recheck::break_in_continuity;
    if (chosen[t] != kUnassigned && !frame_.is_cut) {
      const Sighting& sighting = sightings_[chosen[t]];
      doubt = tracks_[t].doubt(sighting, frame_);
      // No later look will tell if it has dissolved into another.
      if (frame_.is_last && tracks_[t].looks_changed(sighting)) doubt = std::max(doubt, Recheck::routine);
    }
    claims_.push_back({chosen[t], doubt, doubt == Recheck::none ? chosen[t] : kUnassigned});
  }
}

void Pipeline::Stream::embed_where_needed() {
  std::vector<Sighting*> chosen;
  std::vector<FaceToEmbed> faces;
  for (int s = 0; s < std::ssize(sightings_); ++s) {
    const auto claim = std::ranges::find(claims_, s, &Claim::by_motion);
    if (claim == claims_.end() ? !sightings_[s].may_start_track : claim->doubt == Recheck::none) continue;
    const FaceTrack* track = claim != claims_.end() ? &tracks_[claim - claims_.begin()] : nullptr;
    // Every other routine look is at the mirror image, which makes the pool steadier at no cost.
    const bool mirrored = track != nullptr && claim->doubt == Recheck::routine && track->evidence().count() % 2 == 1;
    Sighting& sighting = *chosen.emplace_back(&sightings_[s]);
    finder_.align(frame_, sighting, track == nullptr || frame_.is_cut || track->may_have_turned(sighting));
    faces.push_back({frame_.image, sighting.aligned.landmarks, mirrored});
  }
  if (faces.empty()) return;
  std::vector<EmbeddedFace> embedded =
      times_.measure(Stage::embed, [&] { return embedder_.embed_all(faces); }, std::ssize(faces));
  for (size_t i = 0; i < chosen.size(); ++i) {
    Sighting& sighting = *chosen[i];
    const float clarity = models_.clarity().of(embedded[i], sighting.pixels);
    sighting.look = {std::move(embedded[i].vector), sighting.quality(), clarity, frame_.time, embedded[i].length};
    sighting.passes_as_face = clarity >= kComparableClarity || finder_.passes_as_face(frame_, sighting);
  }
}

bool Pipeline::Stream::has_drifted(const FaceTrack& track, const Sighting& seen, float limit) const {
  return track.evidence().first_good() && seen.look->is_good() &&
         share_of(track.evidence().similarity_to_past(*seen.look)) < limit;
}

bool Pipeline::Stream::may_be_another(const FaceTrack& track, const Sighting& seen, float limit) const {
  return has_drifted(track, seen, limit) &&
         !surroundings_.is_unchanged(track.id(), seen.face, frame_, cuts_.backdrop());
}

// A grimace passes, and a dissolve does not, so a small drift must be seen twice.
bool Pipeline::Stream::has_become_another(const FaceTrack& track, const Sighting& seen) const {
  return has_drifted(track, seen, kLeastSimilarity) ||
         ((track.is_suspect() || frame_.is_last) && may_be_another(track, seen, kDriftSimilarity));
}

// Similarities are measured in shares of the way from the pair threshold to 1, which makes packs alike.
float Pipeline::Stream::gain_by_identity(size_t track, int sighting) const {
  const FaceTrack& candidate = tracks_[track];
  const Sighting& seen = sightings_[sighting];
  const Claim& claim = claims_[track];
  if (claim.sighting != kUnassigned || !seen.look) return 0;
  const tracking::Evidence& evidence = candidate.evidence();
  if (has_become_another(candidate, seen)) return 0;
  const float similarity = share_of(evidence.similarity(seen.look->embedding));
  const float same_face = share_of(same_face_);
  // What cannot be compared matches all else that cannot, so only its motion may speak for it.
  const bool is_comparable = std::min(seen.look->clarity, evidence.clarity()) >= kComparableClarity;
  if (!is_comparable && (sighting != claim.by_motion || claim.doubt == Recheck::cut)) return 0;
  if (sighting != claim.by_motion) {
    const Box expected = candidate.motion().predict(frame_.time);
    const float reach = expected.height + kReachDeviations * candidate.motion().uncertainty(frame_.time);
    return !frame_.is_cut && distance(expected.centre(), seen.face.box.centre()) < reach ? similarity - same_face / 2
                                                                                         : 0;
  }
  if (claim.doubt == Recheck::cut) return similarity - std::lerp(same_face, 1.0F, kCutCaution);
  const float quality = std::min(seen.look->worth(), evidence.best_worth());
  return similarity + kPoorFaceAllowance * std::max(1 - 2 * quality, 0.0F) +
         (claim.doubt == Recheck::routine ? kRoutineAllowance : 0);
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
    const Embedding& embedding = sighting.look->embedding;
    const float likeness =
        evidence.count() > 0 ? evidence.similarity(embedding) : dot(other.look->embedding, embedding);
    if (likeness >= same_face_) return true;
  }
  return false;
}

void Pipeline::Stream::start_tracks() {
  for (int s = 0; s < std::ssize(sightings_); ++s) {
    const Sighting& sighting = sightings_[s];
    const size_t owner = std::ranges::find(claims_, s, &Claim::sighting) - claims_.begin();
    if (owner == claims_.size()) {
      if (!sighting.look || sighting.face.score < frame_.least_new_score || repeats_a_track(sighting)) continue;
      tracks_.emplace_back(++track_count_, sighting, frame_.time, options_.find_possible_faces);
      claims_.push_back({kUnassigned, Recheck::none, s});
    }
    const size_t mistaken = std::ranges::find(claims_, s, &Claim::by_motion) - claims_.begin();
    if (mistaken == claims_.size() || mistaken == owner || frame_.is_cut) continue;
    const double since = tracks_[mistaken].disown(sighting, frame_.time);
    surroundings_.disown(tracks_[mistaken].id(), since);
    TrackState& heir = *tracks_[owner].state();
    heir.first_seen = std::min(heir.first_seen, since);
    hindsight_.hand_over(tracks_[mistaken].state(), tracks_[owner].state(), since);
  }
}

// It ends where any face is shown already, which for a track that was not lost is at once.
void Pipeline::Stream::follow_back(FaceTrack& track, const Face& face) {
  const auto is_free = [&](size_t age, const Box& box) { return hindsight_.is_free(age, track.state(), box); };
  const std::vector<Face> earlier =
      times_.measure(Stage::follow, [&] { return recent_.follow_back(finder_.detector(), face, is_free); }, 0);
  TrackState& state = *track.state();
  for (size_t age = earlier.size(); age > 0; --age) {
    state.first_seen = std::min(state.first_seen, hindsight_.add({track.state(), earlier[age - 1]}, age));
    if (earlier[age - 1].score >= kFaceScore) ++state.strong_sightings;
  }
}

void Pipeline::Stream::update_tracks() {
  std::vector<TrackState*> better_known;
  for (size_t t = 0; t < tracks_.size(); ++t) {
    if (claims_[t].sighting == kUnassigned) continue;
    const Sighting& sighting = sightings_[claims_[t].sighting];
    FaceTrack& track = tracks_[t];
    if (sighting.look && sighting.look->is_good())
      track.set_suspect(may_be_another(track, sighting, kSuspectSimilarity));
    if (sighting.look && !frame_.is_photo) follow_back(track, sighting.face);
    track.observe(sighting, frame_);
    if (sighting.look && options_.keep_views)
      track.offer_view(sighting, [&] { return crop_face(frame_.image, sighting.aligned.landmarks); });
    if (frame_.is_photo || sighting.carried_for) continue;
    surroundings_.observe(track.state(), sighting.face, frame_, cuts_.backdrop());
    if (sighting.look) better_known.push_back(track.state().get());
  }
  for (TrackState* track : better_known) track->forerunner = surroundings_.forerunner_of(*track);
  if (!frame_.is_photo && (options_.find_turned_away || options_.find_possible_faces))
    turned_away_ = surroundings_.find_turned_away(frame_);
  if (frame_.is_cut) end_tracks([&](const FaceTrack& track) { return track.unseen_for(frame_.time) != 0; });
}

void Pipeline::Stream::show_visible() {
  for (const FaceTrack& track : tracks_) {
    if (track.unseen_for(frame_.time) != 0) continue;
    FaceOnTrack shown = track.face();
    shown.face = scaled(shown.face, frame_.reduction);
    hindsight_.add(shown);
  }
  hindsight_.set_turned_away(turned_away_);
}

void Pipeline::Stream::show_possible_faces() {
  for (int s = 0; s < std::ssize(sightings_); ++s) {
    if (std::ranges::count(claims_, s, &Claim::sighting) == 0)
      hindsight_.add(PossibleFace{scaled(sightings_[s].face.box, frame_.reduction)});
  }
  for (const Face& faint : finder_.faint_faces(frame_, sightings_))
    hindsight_.add(PossibleFace{scaled(faint.box, frame_.reduction)});
  for (const FaceTrack& track : tracks_) {
    const double unseen = track.unseen_for(frame_.time);
    if (unseen > 0 && unseen <= kPossibleFaceTime && std::ranges::count(turned_away_, track.id()) == 0)
      hindsight_.add(PossibleFace{track.motion().predict(frame_.time), track.id()});
  }
  for (const int64_t track : turned_away_)
    hindsight_.add(PossibleFace{surroundings_.ends_of(track).value().last.face.box, track});
  hindsight_.set_cut(frame_.is_cut);
}

FaceTrack* Pipeline::Stream::find_track(int64_t id) {
  const auto found = std::ranges::find(tracks_, id, &FaceTrack::id);
  return found == tracks_.end() ? nullptr : &*found;
}

}  // namespace l1face
