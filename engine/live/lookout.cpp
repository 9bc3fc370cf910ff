#include "engine/live/lookout.h"

#include <algorithm>

namespace l1face {
namespace {

/// What has not moved needs this score once to be someone. Lower announces more curtains and shadows, and higher misses
/// more of those who stand in the dark.
constexpr float kVisitorScore = 0.8F;

/// A zone that touches an edge goes on beyond it, where the centre of a face that is cut off may be.
bool lies_in(const Box& zone, Point share) {
  const float x = std::clamp(share.x, 0.001F, 0.999F), y = std::clamp(share.y, 0.001F, 0.999F);
  return x >= zone.x && x <= zone.right() && y >= zone.y && y <= zone.bottom();
}

}  // namespace

Lookout::Lookout(const std::string& title, double leave_after, const FaceModels& models, const WatchOptions& options,
                 std::shared_ptr<const Roster> roster, VisitLog& log)
    : log_(log),
      settings_{std::move(roster), options.naming.false_alarm},
      lessons_(std::make_shared<Lessons>()),
      stream_(models, settings_.roster, options.naming,
              {.min_face = options.min_face,
               .hindsight = 0,
               .find_possible_faces = options.for_hiding,
               .find_turned_away = true,
               .keep_views = true},
              [this](FrameResult result) { result_ = std::move(result); }),
      scenery_(title, same_face_threshold(models.pack())),
      presence_(title, leave_after) {
  stream_.set_ignored([this](const FaceOnTrack& face) { return ignores(face); });
}

bool Lookout::adopt(Settings settings) {
  const size_t templates = settings.roster->size();
  const bool has_new_roster = std::exchange(templates_, templates) != templates || settings.roster != settings_.roster;
  const bool has_new_share = settings.false_alarm != settings_.false_alarm;
  settings_ = std::move(settings);
  stream_.set_roster(settings_.roster);
  if (has_new_share) stream_.set_false_alarm(settings_.false_alarm);
  const std::shared_ptr<const Lessons> earlier = std::exchange(lessons_, log_.lessons());
  if (lessons_ != earlier) stream_.set_rejections(lessons_->rejections);
  return has_new_roster || has_new_share || lessons_ != earlier;
}

const VisitRulings& Lookout::rulings_on(int64_t track) const {
  static const VisitRulings kNone;
  const auto visit = visits_.find(track);
  const auto found = lessons_->rulings.find(visit != visits_.end() ? visit->second : 0);
  return found != lessons_->rulings.end() ? found->second : kNone;
}

bool Lookout::ignores(const FaceOnTrack& face) {
  const int64_t track = face.track->id;
  const Box& place = places_[track] = shares_of(face.face.box, picture_);
  const bool is_scenery = scenery_.holds(*face.track, place, lessons_->things);
  if (rulings_on(track).is_no_face) return true;
  if (is_scenery && face.track->last_seen >= face.track->changed_at + Scenery::kStillSeconds)
    recorder_.note_scenery(track);
  return is_scenery ||
         std::ranges::any_of(settings_.zones, [&](const Box& zone) { return lies_in(zone, place.centre()); });
}

void Lookout::apply_rulings(TrackedFace& face) const {
  const Roster& roster = *settings_.roster;
  // Whoever loses their name to their own photo is no stranger.
  if (const int64_t match = stream_.match_of(face.track).person; !face.name && match != Index::kNoId)
    face.maybe = roster.name(match);
  const VisitRulings& rulings = rulings_on(face.track);
  for (const int64_t id : rulings.rejected) {
    const std::string_view name = roster.name(roster.owner_of(id));
    if (face.name == name) face.name.reset();
    if (face.maybe == name) face.maybe.reset();
  }
  if (const int64_t person = roster.owner_of(rulings.confirmed); person != Index::kNoId) {
    face.name = roster.name(person);
    face.maybe.reset();
  }
}

Sight Lookout::sight_of(const TrackedFace& face, double interval) const {
  using enum Identity::Standing;
  const std::shared_ptr<const TrackState> state = stream_.state_of(face.track);
  Identity identity{state->has_plain_look ? stranger : unclear};
  if (face.maybe) identity = {maybe, *face.maybe};
  if (face.name) identity = {named, *face.name};
  const bool is_someone =
      !state->is_brief(interval) && (state->best_score >= kVisitorScore || scenery_.has_moved(face.track));
  return {face.track,
          stream_.cluster_of(face.track),
          std::move(identity),
          is_someone,
          face.score,
          face.box,
          face.maybe && stream_.awaits_name(face.track)};
}

Scene Lookout::scene_of(const Sight& sight, const std::shared_ptr<LiveFrame>& frame) const {
  Scene scene{.visitor = places_.at(sight.track), .zones = settings_.zones};
  if (log_.days()) scene.picture = {frame, &frame->image};
  for (const auto& [track, place] : places_) {
    if (track != sight.track) scene.others.push_back(place);
  }
  return scene;
}

void Lookout::show(LiveFrame& frame) {
  frame.result = result_;
  for (TrackedFace& face : frame.result.faces) {
    const VisitRecorder::Told told = recorder_.told_of(face.track);
    face.unknown = face.name ? 0 : told.unknown;
    if (told.id != 0) frame.visits[face.track] = visits_[face.track] = told.id;
  }
  std::erase_if(visits_, [&](const auto& entry) { return !stream_.state_of(entry.first); });
}

void Lookout::see(const std::shared_ptr<LiveFrame>& frame, double time, std::chrono::system_clock::time_point clock) {
  const double interval = time - std::exchange(last_time_, time).value_or(time);
  picture_ = frame->image.view();
  places_.clear();
  stream_.pipeline().push(picture_, time);
  std::vector<Sight> sights;
  for (TrackedFace& face : result_.faces) {
    apply_rulings(face);
    sights.push_back(sight_of(face, interval));
  }
  std::vector<Event> events = presence_.update(sights, time, clock, stream_.turned_away());
  recorder_.see(sights, clock, [&](const Sight& sight) { return scene_of(sight, frame); });
  recorder_.record(std::move(events));
  show(*frame);
}

void Lookout::send_everyone_away() {
  recorder_.record(presence_.clear());
  last_time_.reset();
}

void Lookout::name_again(LiveFrame& frame) {
  stream_.name_again();
  for (TrackedFace& face : result_.faces) apply_rulings(face);
  show(frame);
}

}  // namespace l1face
