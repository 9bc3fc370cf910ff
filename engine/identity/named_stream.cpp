#include "engine/identity/named_stream.h"

#include <algorithm>
#include <numeric>
#include <set>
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
/// A rejection stands until the score has come more than half of the way to 1, as it does if that face is enrolled
/// after all. The excess keeps the rejection of a perfect score standing.
constexpr float kOverrulingExcess = 0.005F;

bool is_ruled_out(const Match& match, const Match& rejected) {
  return match.id == rejected.id && match.score < std::midpoint(rejected.score, 1.0F) + kOverrulingExcess;
}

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
  if (roster != roster_) translate_ids(*roster_, *roster);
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

// A new roster may come from another file, in which the same id is someone else. Lasting ids say who is who.
void NamedStream::translate_ids(const Roster& from, const Roster& to) {
  const auto translate = [&](int64_t& id) { id = to.owner_of(from.lasting_id(id)); };
  std::set<Cluster*> clusters;
  for (const auto& [id, linked] : linker_.tracks()) {
    clusters.insert(whole_of(linked.cluster).get());
    if (linked.own_cluster) clusters.insert(linked.own_cluster.get());
  }
  for (Cluster* cluster : clusters) std::ranges::for_each(cluster->rejected, translate, &Match::id);
  for (auto& [id, track] : tracks_) std::ranges::for_each(track.outranked_for, translate);
}

void NamedStream::reject_name(int64_t track) {
  const auto found = tracks_.find(track);
  if (found == tracks_.end() || found->second.shown.sure() == Index::kNoId) return;
  Followed& followed = found->second;
  followed.cluster->rejected.push_back({followed.shown.person, followed.nearest.score});
  followed.matched_at = 0;
}

Verdict NamedStream::match(const TrackState& track, Followed& followed) {
  const TrackTraits traits = traits_of(track);
  followed.cluster =
      linker_.link(track.id, traits, track.evidence.pooled(), track.evidence.best_quality(), track.first_seen);
  const Cluster& cluster = *followed.cluster;
  const auto is_rejected = [&](const Match& match) {
    return std::ranges::any_of(cluster.rejected, [&](const Match& rejected) { return is_ruled_out(match, rejected); });
  };
  followed.nearest =
      namer_.enrolled().nearest(track.evidence.pooled(), traits.clarity, cluster.rejected.size(), is_rejected);
  const Verdict own = namer_.by_itself(followed.nearest, traits.clarity);

  const bool has_company = cluster.faces.count > 1 || cluster.first_track != track.id;
  if (!has_company || cluster.faces.empty() || (namer_.goes_by_cosine() && traits.has_clear_face)) return own;
  Subject whole{.faces = cluster.faces};
  for (const Match& rejected : cluster.rejected) whole.is_not.push_back(rejected.id);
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
    const Point centre = face.face.box.centre();
    const bool is_ignored = std::ranges::any_of(ignored_, [&](const Box& zone) {
      return centre.x >= zone.x && centre.x <= zone.right() && centre.y >= zone.y && centre.y <= zone.bottom();
    });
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
