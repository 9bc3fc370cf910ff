#include "engine/identity/named_stream.h"

#include <algorithm>
#include <utility>

#include "engine/pipeline/heads.h"

namespace l1face {
namespace {

/// Without hindsight, a stranger waits this long for a label: a name or an earlier label may still come.
constexpr double kLabelWait = 0.6;
/// Without hindsight, a match this near its bar is worth more looks. It waits for so many, or for so many seconds if
/// the face gives no more. Wider costs embeddings, and delays names.
constexpr float kBorderline = 0.08F;
constexpr int kLooksToTrust = 4;
constexpr double kLongestNameWait = 1.5;
/// How far a match may sink again before its name goes. Wider flickers less, and holds a wrong name longer.
constexpr float kHoldMargin = 0.04F;

}  // namespace

TrackTraits traits_of(const TrackState& track) {
  return {track.evidence.clarity(), track.has_clear_face(), track.forerunner};
}

NamedStream::NamedStream(const FaceModels& models, std::shared_ptr<const Roster> roster, const NamingOptions& naming,
                         const PipelineOptions& options, Sink sink)
    : pack_(models.pack()),
      roster_(std::move(roster)),
      templates_(roster_->size()),
      naming_(naming),
      options_(options),
      sink_(std::move(sink)),
      namer_(pack_, *roster_, naming),
      linker_(pack_, models.dim()),
      pipeline_(models, same_face_threshold(pack_), options, [this](const TrackedFrame& frame) { take(frame); }) {}

void NamedStream::finish() {
  pipeline_.finish();
  linker_.clear();
  tracks_.clear();
  last_frame_ = {};
}

std::shared_ptr<const TrackState> NamedStream::state_of(int64_t track) const {
  const auto found = tracks_.find(track);
  return found == tracks_.end() ? nullptr : found->second.state.lock();
}

void NamedStream::set_roster(std::shared_ptr<const Roster> roster) {
  if (roster == roster_ && roster->size() == templates_) return;
  // It may come from another file, in which the same id is someone else. Lasting ids say who is who.
  for (auto& [id, track] : tracks_) {
    for (int64_t& person : track.outranked_for) person = roster->owner_of(roster_->lasting_id(person));
  }
  roster_ = std::move(roster);
  start_over();
}

void NamedStream::set_false_alarm(float share) {
  NamingOptions{share}.check();
  naming_ = {share, std::nullopt, naming_.search_mode};
  start_over();
}

void NamedStream::start_over() {
  templates_ = roster_->size();
  namer_ = {pack_, *roster_, naming_};
  for (auto& [id, track] : tracks_) {
    track.matched_at = 0;
    track.shown = {};
  }
}

void NamedStream::set_rejections(std::vector<Rejection> rejections) {
  if (rejections == rejections_) return;
  rejections_ = std::move(rejections);
  for (auto& [id, track] : tracks_) track.matched_at = 0;
}

Verdict NamedStream::match(const TrackState& track, Followed& followed) {
  const TrackTraits traits = traits_of(track);
  followed.cluster =
      linker_.link(track.id, traits, track.evidence.pooled(), track.evidence.best_quality(), track.first_seen);
  const Cluster& cluster = *followed.cluster;
  const std::vector<int64_t> ruled_out = ruled_out_by(rejections_, track.evidence.pooled(), namer_.enrolled());
  followed.nearest = namer_.enrolled().nearest(track.evidence.pooled(), traits.clarity, ruled_out);
  const Verdict own = namer_.by_itself(followed.nearest, traits.clarity);

  const bool has_company = cluster.faces.count > 1 || cluster.first_track != track.id;
  if (!has_company || cluster.faces.empty() || (namer_.goes_by_cosine() && traits.has_clear_face)) return own;
  Subject whole{.faces = cluster.faces, .is_not = ruled_out};
  namer_.name({&whole, 1});
  const bool is_someone_else = own.sure() != Index::kNoId && own.person != whole.verdict.person;
  return is_someone_else || own.margin >= whole.verdict.margin ? own : whole.verdict;
}

NamedStream::Followed& NamedStream::follow(const std::shared_ptr<const TrackState>& track) {
  Followed& followed = tracks_.try_emplace(track->id, Followed{track}).first->second;
  if (std::exchange(followed.matched_at, track->evidence.count()) != track->evidence.count()) {
    followed.matched = pipeline_.times().measure(Stage::match, [&] { return match(*track, followed); });
    pipeline_.times().compares += static_cast<int64_t>(templates_ + linker_.tracks().size());
    if (options_.hindsight == 0)
      pipeline_.set_wants_more_looks(track->id, std::abs(followed.matched.margin) < kBorderline);
  }
  followed.cluster->last_seen = track->last_seen;
  followed.cluster->last_track = track->id;
  return followed;
}

Verdict NamedStream::claim_of(const TrackState& track, const Followed& followed, const TrackedFrame& frame) const {
  const bool is_provisional = options_.hindsight == 0 && !frame.is_photo && track.evidence.count() < kLooksToTrust &&
                              frame.time < track.first_seen + kLongestNameWait;
  Verdict claim = followed.matched;
  if (claim.margin < kBeyondDoubt && std::ranges::count(followed.outranked_for, claim.person) > 0) return {};
  if (claim.person == followed.shown.sure()) {
    if (claim.margin >= -kHoldMargin) claim.margin = std::max(claim.margin, 0.0F);
  } else if (is_provisional && claim.margin >= 0 && claim.margin < kBorderline) {
    claim.margin -= kBorderline;
  }
  return claim;
}

TrackedFace NamedStream::show(const FaceOnTrack& face, const Followed& followed, double time) {
  TrackedFace shown{.track = face.track->id,
                    .box = face.face.box,
                    .score = followed.nearest.score,
                    .landmarks = face.face.landmarks,
                    .confidence = face.face.score,
                    .quality = face.quality,
                    .embedding = face.track->evidence.pooled()};
  if (followed.shown.sure() != Index::kNoId) {
    shown.name = roster_->name(followed.shown.person);
    return shown;
  }
  if (followed.shown.maybe() != Index::kNoId) shown.maybe = roster_->name(followed.shown.person);
  int64_t& label = followed.cluster->label;
  if (label == 0 && (options_.hindsight > 0 || time >= face.track->first_seen + kLabelWait)) label = ++stranger_count_;
  shown.unknown = label;
  return shown;
}

void NamedStream::take(const TrackedFrame& frame) {
  last_frame_ = frame;
  std::erase_if(last_frame_.faces, [&](const FaceOnTrack& face) {
    const bool is_ignored = is_ignored_ && is_ignored_(face);
    if (is_ignored && options_.find_possible_faces) last_frame_.possible_faces.push_back({face.face.box});
    return is_ignored;
  });
  name(last_frame_);
}

void NamedStream::name(const TrackedFrame& frame) {
  // Older tracks come first, so a new one finds the clusters of those in view taken.
  std::vector<Subject> in_view;
  in_view.reserve(frame.faces.size());
  for (const FaceOnTrack& face : frame.faces) in_view.push_back({claim_of(*face.track, follow(face.track), frame)});
  const std::vector<Subject> claims = in_view;
  namer_.name(in_view);

  FrameResult result{frame.number, frame.time};
  std::vector<Head> heads;
  for (size_t i = 0; i < in_view.size(); ++i) {
    Followed& followed = tracks_.at(frame.faces[i].track->id);
    followed.shown = in_view[i].verdict;
    if (claims[i].verdict.sure() != followed.shown.sure()) followed.outranked_for.push_back(claims[i].verdict.person);
    const bool has_name = followed.shown.sure() != Index::kNoId;
    if (has_name || !frame.faces[i].is_doubtful) result.faces.push_back(show(frame.faces[i], followed, frame.time));
    if (options_.find_possible_faces)
      heads.push_back({frame.faces[i].face.box, frame.faces[i].track->id, false, has_name});
  }
  for (const auto& [box, track] : frame.possible_faces) {
    const auto lost = tracks_.find(track);
    heads.push_back({box, track, true, lost != tracks_.end() && lost->second.shown.sure() != Index::kNoId});
  }
  result.masks = masks_for(heads);
  std::erase_if(tracks_, [](const auto& entry) { return entry.second.state.expired(); });
  sink_(std::move(result));
}

}  // namespace l1face
