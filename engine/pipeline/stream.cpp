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
/// A stranger who was lost is still hidden this long.
constexpr double kGlimpseTime = 0.5;

float covered_share(const Box& box, const Box& other) { return intersection(box, other).area() / box.area(); }

}  // namespace

Pipeline::Stream::Stream(const FaceModels& models, std::shared_ptr<const Roster> roster, const PipelineOptions& options,
                         Sink sink)
    : options_(options),
      finder_(models, options.min_face),
      embedder_(models),
      namer_(models, std::move(roster), options, times_),
      hindsight_(options, std::move(sink)),
      pair_threshold_(models.pack().pair_threshold) {}

void Pipeline::Stream::push(const ImageView& frame, double time) {
  cut_ = times_.measure(Stage::cuts, [&] { return cuts_.starts_shot(frame); });
  if (can_rest(time)) {
    hindsight_.open_frame(time);
    show_visible();
    hindsight_.close_frame();
    return;
  }
  frame_ = frame;
  interval_ = time - time_;
  time_ = time;
  end_tracks([&](const FaceTrack& track) { return interval_ < 0 || track.unseen_for(time) > kLostTime + interval_; });
  sightings_.clear();
  find_faces();
  process_sightings();
}

bool Pipeline::Stream::can_rest(double time) {
  if (cut_ || cuts_.moved() || time < time_) moved_at_ = time;
  return options_.skip_still && !options_.find_glimpses && time > moved_at_ + kSettleTime && time < time_ + kRestTime;
}

void Pipeline::Stream::finish() {
  end_tracks([](const FaceTrack& /*track*/) { return true; });
  hindsight_.flush();
}

void Pipeline::Stream::end_tracks(const std::function<bool(const FaceTrack&)>& is_over) {
  for (const FaceTrack& track : tracks_) {
    if (!options_.on_track_end || !is_over(track)) continue;
    const tracking::Evidence& evidence = track.identity()->evidence;
    options_.on_track_end({track.identity()->track, evidence.pooled(), evidence.best_quality(),
                           track.views().empty() ? nullptr : &track.views().front().crop});
  }
  std::erase_if(tracks_, is_over);
}

void Pipeline::Stream::push_photo(const ImageView& photo) {
  frame_ = photo;
  is_photo_ = true;
  for (const Face& face : times_.measure(Stage::search, [&] { return finder_.search_photo(photo); }))
    add_sighting(face, true);
  process_sightings();
}

void Pipeline::Stream::process_sightings() {
  hindsight_.open_frame(time_);
  judge_crowding();
  claim_by_motion();
  embed_where_needed();
  claim_by_identity();
  update_tracks();
  settle_twins();
  show_visible();
  if (options_.find_glimpses) show_glimpses();
  hindsight_.close_frame();
}

void Pipeline::Stream::add_sighting(const Face& face, bool may_start_track) {
  if (std::ranges::any_of(sightings_, [&](const Sighting& known) { return iou(known.face.box, face.box) > 0.4F; }))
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
  if (cut_ || options_.find_glimpses || interval_ < 0 || time_ + interval_ > searched_at_ + kSearchInterval) search();
  if (cut_) return;
  for (const FaceTrack& track : tracks_) {
    const Box expected = track.motion().predict(time_);
    const auto is_there = [&](float overlap) {
      return std::ranges::any_of(sightings_,
                                 [&](const Sighting& known) { return iou(known.face.box, expected) > overlap; });
    };
    const double missed_for = track.unseen_for(time_) - interval_;
    if (missed_for > kFollowTime || (searched && is_there(0.4F))) continue;
    const float uncertainty = track.motion().uncertainty(time_);
    for (const Face& face :
         times_.measure(Stage::follow, [&] { return finder_.follow(frame_, expected, uncertainty); })) {
      add_sighting(face, false);
    }
    // A clear face that is gone from one frame to the next has jumped, or the shot has.
    if (!searched && missed_for < interval_ / 2 && track.was_clear() && !is_there(0.1F)) search();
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
    return tracks_[track].thumbprint().likeness(sightings_[sighting].look.thumbprint);
  });

  claims_.clear();
  for (size_t t = 0; t < tracks_.size(); ++t) {
    Doubt doubt = cut_ ? Doubt::cut : Doubt::break_in_continuity;
    if (chosen[t] != kUnassigned && !cut_) {
      const Sighting& sighting = sightings_[chosen[t]];
      const bool contested = std::ranges::any_of(tracks_, [&](const FaceTrack& other) {
        return &other != &tracks_[t] && iou(other.motion().predict(time_), sighting.face.box) > 0.25F;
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
                          tracks_[claim - claims_.begin()].identity()->evidence.count() % 2 == 1;
    Sighting& sighting = *chosen.emplace_back(&sightings_[s]);
    sighting.embedded_landmarks =
        is_photo_ ? sighting.face.landmarks
                  : times_.measure(Stage::follow, [&] { return finder_.refine(frame_, sighting.face); }).landmarks;
    faces.push_back({sighting.embedded_landmarks, mirrored});
  }
  if (faces.empty()) return;
  std::vector<Embedding> embeddings =
      times_.measure(Stage::embed, [&] { return embedder_.embed_all(frame_, faces); }, std::ssize(faces));
  for (size_t i = 0; i < chosen.size(); ++i) chosen[i]->embedding = std::move(embeddings[i]);
}

// Similarities are measured in shares of the way from the pair threshold to 1, which makes packs alike.
float Pipeline::Stream::gain_by_identity(size_t track, int sighting) const {
  const FaceTrack& candidate = tracks_[track];
  const Sighting& seen = sightings_[sighting];
  const Claim& claim = claims_[track];
  if (claim.sighting != kUnassigned || !seen.embedding) return 0;
  const auto scaled = [&](float cosine) { return (cosine - pair_threshold_) / (1 - pair_threshold_); };
  const tracking::Evidence& evidence = candidate.identity()->evidence;
  const float similarity = scaled(evidence.similarity(*seen.embedding));
  const float same_face = scaled(namer_.same_face_threshold());
  if (sighting != claim.by_motion) {
    const Box expected = candidate.motion().predict(time_);
    const float reach = expected.height + 3 * candidate.motion().uncertainty(time_);
    return !cut_ && distance(expected.centre(), seen.face.box.centre()) < reach ? similarity - same_face / 2 : 0;
  }
  // A lookalike would inherit the name for a whole shot, while the same person loses little by a new track.
  if (claim.doubt == Doubt::cut) return similarity - std::lerp(same_face, 1.0F, 0.3F);
  // Motion speaks for this pair, and the poorer the faces, the less a low similarity speaks against it.
  const float quality = std::min(seen.quality(), evidence.best_quality());
  return similarity + 0.3F * std::max(1 - 2 * quality, 0.0F) + (claim.doubt == Doubt::routine ? 0.25F : 0);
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
    if (iou(other.face.box, sighting.face.box) < 0.1F) continue;
    const tracking::Evidence& evidence = tracks_[t].identity()->evidence;
    const float likeness = evidence.count() > 0 ? evidence.similarity(*sighting.embedding)
                                                : similarity(*other.embedding, *sighting.embedding);
    if (likeness >= namer_.same_face_threshold()) return true;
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
      hindsight_.hand_over(tracks_[mistaken].identity(), tracks_[owner].identity(),
                           tracks_[mistaken].suspect_since(sighting, time_));
    }
  }

  for (size_t t = 0; t < tracks_.size(); ++t) {
    if (claims_[t].sighting == kUnassigned) continue;
    const Sighting& sighting = sightings_[claims_[t].sighting];
    tracks_[t].observe(sighting, time_);
    if (!sighting.embedding) continue;
    namer_.name(*tracks_[t].identity());
    if (options_.keep_views)
      tracks_[t].offer_view(sighting, [&] { return crop_face(frame_, sighting.embedded_landmarks); });
  }
  if (cut_) end_tracks([&](const FaceTrack& track) { return track.unseen_for(time_) != 0; });
}

void Pipeline::Stream::settle_twins() {
  std::vector<Identity*> visible;
  for (const FaceTrack& track : tracks_) {
    if (track.unseen_for(time_) == 0) visible.push_back(track.identity().get());
  }
  namer_.settle_twins(visible);
}

void Pipeline::Stream::show_visible() {
  for (const FaceTrack& track : tracks_) {
    if (track.unseen_for(time_) == 0) hindsight_.add(track.identity(), track.motion().predict(time_));
  }
}

void Pipeline::Stream::show_glimpses() {
  for (int s = 0; s < std::ssize(sightings_); ++s) {
    if (std::ranges::count(claims_, s, &Claim::sighting) == 0) hindsight_.add_glimpse(sightings_[s].face.box);
  }
  for (const FaceTrack& track : tracks_) {
    const double unseen = track.unseen_for(time_);
    if (unseen > 0 && unseen <= kGlimpseTime && !track.identity()->named())
      hindsight_.add_glimpse(track.motion().predict(time_));
  }
}

const FaceTrack* Pipeline::Stream::find_track(int64_t id) const {
  const auto found = std::ranges::find(tracks_, id, [](const FaceTrack& track) { return track.identity()->track; });
  return found == tracks_.end() ? nullptr : &*found;
}

void Pipeline::Stream::name_all() {
  for (const FaceTrack& track : tracks_) {
    track.identity()->shown_as = Index::kNoId;
    namer_.name(*track.identity());
  }
  settle_twins();
}

void Pipeline::Stream::set_roster(std::shared_ptr<const Roster> roster) {
  if (namer_.set_roster(std::move(roster))) name_all();
}

void Pipeline::Stream::set_false_alarm(float share) {
  namer_.set_false_alarm(share);
  name_all();
}

void Pipeline::Stream::reject_name(int64_t track) {
  const FaceTrack* found = find_track(track);
  if (found == nullptr || !found->identity()->named()) return;
  Identity& identity = *found->identity();
  identity.member->rejected.push_back({identity.person, identity.score});
  identity.known_as = Index::kNoId;
  namer_.name(identity);
}

std::vector<FaceView> Pipeline::Stream::best_views(int64_t track) const {
  const FaceTrack* found = find_track(track);
  return found == nullptr ? std::vector<FaceView>{} : found->views();
}

}  // namespace l1face
