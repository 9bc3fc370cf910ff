#include <l1face/watch.h>

#include "engine/api/internals.h"
#include "engine/enrolment/stored_faces.h"
#include "engine/live/live_session.h"

namespace l1face {
namespace {

/// Longer waits would overflow the clock.
constexpr double kLongestWait = 1e6;
constexpr std::chrono::seconds kLongestWaitForAVisit{3};

std::chrono::duration<double> wait_of(double seconds) {
  if (!(seconds >= 0)) throw Error(Errc::invalid_argument, "a wait cannot be negative");
  return std::chrono::duration<double>(std::min(seconds, kLongestWait));
}

std::vector<SourceAddress> parse_all(const std::vector<std::string>& sources,
                                     const std::vector<CameraOptions>& cameras) {
  std::vector<SourceAddress> addresses;
  std::map<std::string, int> uses;  // Two addresses may differ only in their secrets.
  for (size_t i = 0; i < sources.size(); ++i) {
    std::string& title = addresses.emplace_back(SourceAddress::parse(sources[i])).title;
    if (i < cameras.size() && !cameras[i].name.empty()) title = cameras[i].name;
    if (const int use = ++uses[title]; use > 1) title += " (" + std::to_string(use) + ")";
  }
  return addresses;
}

}  // namespace

struct Watch::State {
  State(const std::vector<std::string>& sources, History visits, const WatchOptions& options)
      : history(std::move(visits)),
        session(Internals::networks(history.gallery().models()), Internals::people(history.gallery()),
                parse_all(sources, options.cameras), options, *Internals::log(history)) {}

  /// None, or the one that the track is on.
  std::vector<int64_t> visits_of(size_t source, int64_t track) {
    const std::shared_ptr<const LiveFrame> frame = session.worker(source).snapshot().frame;
    return frame && frame->visits.contains(track) ? std::vector{frame->visits.at(track)} : std::vector<int64_t>();
  }

  History history;
  LiveSession session;
};

Watch::Watch(const std::vector<std::string>& sources, const Gallery& gallery, const WatchOptions& options)
    : Watch(sources, History::in_memory(gallery, {.naming = options.naming}), options) {}

Watch::Watch(const std::vector<std::string>& sources, const History& history, const WatchOptions& options)
    : state_(std::make_unique<State>(sources, history, options)) {}

Watch::Watch(Watch&&) noexcept = default;
Watch& Watch::operator=(Watch&&) noexcept = default;
Watch::~Watch() = default;

std::optional<Event> Watch::next(std::optional<double> seconds) {
  return state_->session.next_event(seconds ? std::optional(wait_of(*seconds)) : std::nullopt);
}

std::vector<Event> Watch::recent_arrivals() const { return state_->session.recent_arrivals(); }
size_t Watch::source_count() const { return state_->session.source_count(); }
SourceSnapshot Watch::snapshot(size_t source) const { return state_->session.worker(source).snapshot(); }
CameraOptions Watch::camera(size_t source) const { return state_->session.worker(source).camera(); }

void Watch::set_zones(size_t source, std::vector<Box> zones) {
  state_->session.worker(source).set_zones(std::move(zones));
}

std::vector<std::string> Watch::titles() const {
  std::vector<std::string> all(source_count());
  for (size_t source = 0; source < all.size(); ++source) all[source] = snapshot(source).title;
  return all;
}

SourceSnapshot Watch::next_snapshot(size_t source, int64_t serial, double seconds) const {
  return state_->session.next_snapshot(source, serial, wait_of(seconds));
}

Enrolment Watch::enroll(size_t source, int64_t track, std::string_view name, const EnrollOptions& options) {
  std::vector<FaceSample> views;
  for (const FaceView& view : state_->session.worker(source).best_views(track))
    views.emplace_back(sample_of(view)).crop = stored_crop(view.crop);
  if (views.empty()) throw Error(Errc::no_usable_face, "that face is no longer in view");
  return enroll_visits(state_->history, state_->visits_of(source, track), name, options, std::move(views));
}

// A name shows a few frames before its visit has it.
void Watch::reject_name(size_t source, int64_t track) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestWaitForAVisit;
  for (SourceSnapshot now = snapshot(source); now.frame; now = next_snapshot(source, now.serial, 0.1)) {
    const std::vector<TrackedFace>& faces = now.frame->result.faces;
    if (const auto face = std::ranges::find(faces, track, &TrackedFace::track); face == faces.end() || !face->name)
      return;
    for (const int64_t id : state_->visits_of(source, track)) {
      if (state_->history.visit(id).name) return reject_visit(state_->history, id);
    }
    if (std::chrono::steady_clock::now() > deadline) throw Error(Errc::not_found, "that face is on no visit yet");
  }
}

std::optional<float> Watch::false_alarm() const { return state_->session.false_alarm(); }
void Watch::set_false_alarm(float share) { state_->session.set_false_alarm(share); }
bool Watch::paused() const { return state_->session.paused(); }
void Watch::set_paused(bool paused) { state_->session.set_paused(paused); }
bool Watch::ended() const { return state_->session.ended(); }

void Watch::stop() {
  if (const std::exception_ptr failure = state_->session.stop()) std::rethrow_exception(failure);
}

std::vector<std::string> titles_of(const std::vector<std::string>& sources, const std::vector<CameraOptions>& cameras) {
  std::vector<std::string> titles;
  for (SourceAddress& address : parse_all(sources, cameras)) titles.push_back(std::move(address.title));
  return titles;
}

std::vector<std::filesystem::path> files_read_by(const std::vector<std::string>& sources) {
  std::vector<std::filesystem::path> files;
  for (const std::string& source : sources) {
    const SourceAddress address = SourceAddress::parse(source);
    if (address.kind != SourceAddress::Kind::stream) files.emplace_back(address.location);
    if (source.starts_with('@')) files.emplace_back(source.substr(1));
  }
  return files;
}

}  // namespace l1face
