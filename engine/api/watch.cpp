#include <l1face/watch.h>

#include "engine/api/internals.h"
#include "engine/live/live_session.h"
#include "engine/people/enroller.h"
#include "engine/people/stored_faces.h"

namespace l1face {
namespace {

/// Longer waits would overflow the clock.
constexpr double kLongestWait = 1e6;

std::chrono::duration<double> wait_of(double seconds) {
  if (!(seconds >= 0)) throw Error(Errc::invalid_argument, "a wait cannot be negative");
  return std::chrono::duration<double>(std::min(seconds, kLongestWait));
}

std::vector<SourceAddress> parse_all(const std::vector<std::string>& sources) {
  std::vector<SourceAddress> addresses(sources.size());
  std::ranges::transform(sources, addresses.begin(), SourceAddress::parse);
  return addresses;
}

}  // namespace

struct Watch::State {
  State(const std::vector<std::string>& sources, const Gallery& people, std::optional<History> visits,
        WatchOptions options)
      : gallery(people),
        history(std::move(visits)),
        session(Internals::networks(people.models()), Internals::people(people), parse_all(sources), std::move(options),
                history ? &Internals::log(*history) : nullptr) {}

  Gallery gallery;
  std::optional<History> history;
  LiveSession session;
};

Watch::Watch(const std::vector<std::string>& sources, const Gallery& gallery, WatchOptions options)
    : state_(std::make_unique<State>(sources, gallery, std::nullopt, std::move(options))) {}

Watch::Watch(const std::vector<std::string>& sources, const History& history, WatchOptions options)
    : state_(std::make_unique<State>(sources, history.gallery(), history, std::move(options))) {}

Watch::Watch(Watch&&) noexcept = default;
Watch& Watch::operator=(Watch&&) noexcept = default;
Watch::~Watch() = default;

std::optional<Event> Watch::next(std::optional<double> seconds) {
  return state_->session.next_event(seconds ? std::optional(wait_of(*seconds)) : std::nullopt);
}

std::vector<Event> Watch::recent_arrivals() const { return state_->session.recent_arrivals(); }
size_t Watch::source_count() const { return state_->session.source_count(); }
SourceSnapshot Watch::snapshot(size_t source) const { return state_->session.worker(source).snapshot(); }
const CameraOptions& Watch::camera(size_t source) const { return state_->session.camera(source); }

std::vector<std::string> Watch::titles() const {
  std::vector<std::string> all(source_count());
  for (size_t source = 0; source < all.size(); ++source) all[source] = snapshot(source).title;
  return all;
}

SourceSnapshot Watch::next_snapshot(size_t source, int64_t serial, double seconds) const {
  return state_->session.next_snapshot(source, serial, wait_of(seconds));
}

Enrolment Watch::enroll(size_t source, int64_t track, std::string_view name, const EnrollOptions& options) {
  Candidate face;
  for (const FaceView& view : state_->session.worker(source).best_views(track))
    face.samples.emplace_back(sample_of(view)).crop = stored_crop(view.crop);
  if (face.samples.empty()) throw Error(Errc::no_usable_face, "that face is no longer in view");
  return Enroller(Internals::stills(state_->gallery.models()), Internals::people(state_->gallery), options)
      .enroll(name, {face});
}

void Watch::reject_name(size_t source, int64_t track) { state_->session.worker(source).reject_name(track); }
std::optional<float> Watch::false_alarm() const { return state_->session.false_alarm(); }
void Watch::set_false_alarm(float share) { state_->session.set_false_alarm(share); }
bool Watch::paused() const { return state_->session.paused(); }
void Watch::set_paused(bool paused) { state_->session.set_paused(paused); }
bool Watch::ended() const { return state_->session.ended(); }

void Watch::stop() {
  if (const std::exception_ptr failure = state_->session.stop()) std::rethrow_exception(failure);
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
