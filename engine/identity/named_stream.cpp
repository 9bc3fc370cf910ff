#include "engine/identity/named_stream.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "engine/identity/thresholds.h"

namespace l1face {
namespace {

/// Without hindsight, a stranger waits this long for a label: a name or an earlier label may still come.
constexpr double kLabelWait = 0.6;
/// Without hindsight, a borderline score waits for so many looks, or so many seconds if the face gives no more.
constexpr int kLooksToTrust = 4;
constexpr double kLongestNameWait = 1.5;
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
      naming_(naming),
      options_(options),
      sink_(std::move(sink)),
      linker_(models.dim(), same_face_threshold(pack_)),
      pipeline_(models, same_face_threshold(pack_), options, [this](const TrackedFrame& frame) { take(frame); }) {
  start_over();
}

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
  namer_ = {NameThreshold(pack_, *roster_, naming_), pack_.pair_threshold};
  for (auto& [id, track] : tracks_) {
    track.matched_at = 0;
    track.identity.person = Index::kNoId;
  }
}

// A new roster may come from another file, in which the same id is someone else. Lasting ids say who is who.
void NamedStream::translate_ids(const Roster& from, const Roster& to) {
  const auto translate = [&](int64_t& id) { id = to.owner_of(from.lasting_id(id)); };
  std::set<Cluster*> clusters;
  for (const auto& [id, linked] : linker_.tracks()) clusters.insert(whole_of(linked.cluster).get());
  for (auto& [id, track] : tracks_) {
    clusters.insert(track.identity.cluster.get());
    if (track.identity.own_cluster) clusters.insert(track.identity.own_cluster.get());
    std::ranges::for_each(track.identity.outranked_for, translate);
  }
  for (Cluster* cluster : clusters) {
    translate(cluster->person);
    std::ranges::for_each(cluster->rejected, translate, &Match::id);
  }
}

void NamedStream::reject_name(int64_t track) {
  const auto found = tracks_.find(track);
  if (found == tracks_.end() || !found->second.identity.named()) return;
  const TrackIdentity& identity = found->second.identity;
  identity.cluster->rejected.push_back({identity.person, identity.nearest.score});
  identity.cluster->person = Index::kNoId;
  found->second.matched_at = 0;
}

Nearest NamedStream::match(const TrackState& track, const Cluster& cluster) const {
  const auto is_rejected = [&](const Match& match) {
    return std::ranges::any_of(cluster.rejected, [&](const Match& rejected) { return is_ruled_out(match, rejected); });
  };
  return nearest_person(*roster_, track.evidence.pooled(), naming_.search_mode, cluster.rejected.size(), is_rejected);
}

TrackIdentity& NamedStream::identity_of(const std::shared_ptr<const TrackState>& track, const TrackedFrame& frame) {
  Followed& followed = tracks_.try_emplace(track->id, Followed{track, 0, {track->id}}).first->second;
  TrackIdentity& identity = followed.identity;
  const bool is_provisional = options_.hindsight == 0 && !frame.is_photo && track->evidence.count() < kLooksToTrust &&
                              frame.time < track->first_seen + kLongestNameWait;
  if (std::exchange(identity.is_provisional, is_provisional) != is_provisional) identity.is_decided = false;
  if (followed.matched_at != track->evidence.revision()) {
    followed.matched_at = track->evidence.revision();
    identity.is_pooled = !frame.is_photo;
    identity.traits = traits_of(*track);
    identity.nearest = pipeline_.times().measure(Stage::match, [&] {
      linker_.link(identity, track->evidence.pooled(), track->first_seen);
      return match(*track, *identity.cluster);
    });
    identity.is_decided = false;
    pipeline_.times().compares += static_cast<int64_t>(templates_ + linker_.tracks().size());
    if (options_.hindsight == 0) pipeline_.set_wants_more_looks(track->id, namer_.is_in_doubt(identity));
  }
  identity.cluster->last_seen = track->last_seen;
  identity.cluster->last_track = track->id;
  return identity;
}

TrackedFace NamedStream::show(const FaceOnTrack& face, const TrackIdentity& identity, double time) {
  TrackedFace shown{.track = identity.track,
                    .box = face.face.box,
                    .score = identity.nearest.score,
                    .landmarks = face.face.landmarks,
                    .confidence = face.face.score,
                    .quality = face.quality,
                    .embedding = face.track->evidence.pooled()};
  if (identity.named()) {
    shown.name = roster_->name(identity.person);
    return shown;
  }
  int64_t& label = identity.cluster->label;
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
  std::vector<TrackIdentity*> in_view(frame.faces.size());
  // Older tracks come first, so a new one finds the clusters of those in view taken.
  std::ranges::transform(frame.faces, in_view.begin(),
                         [&](const FaceOnTrack& face) { return &identity_of(face.track, frame); });
  namer_.name(in_view);

  FrameResult result{frame.number, frame.time};
  for (size_t i = 0; i < in_view.size(); ++i) {
    if (in_view[i]->named() || !frame.faces[i].is_doubtful) {
      result.faces.push_back(show(frame.faces[i], *in_view[i], frame.time));
    } else if (options_.find_possible_faces) {
      result.glimpses.push_back(frame.faces[i].face.box);
    }
  }
  for (const auto& [box, track] : frame.possible_faces) {
    const auto lost = tracks_.find(track);
    if (lost == tracks_.end() || !lost->second.identity.named()) result.glimpses.push_back(box);
  }
  std::erase_if(tracks_, [](const auto& entry) { return entry.second.state.expired(); });
  sink_(std::move(result));
}

}  // namespace l1face
