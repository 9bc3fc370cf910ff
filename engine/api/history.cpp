#include <l1face/history.h>

#include "engine/api/internals.h"
#include "engine/archive/changes/editor.h"

namespace l1face {

struct History::State {
  State(const Gallery& people, const std::filesystem::path& file, HistoryOptions options)
      : gallery(people),
        naming(options.naming),
        log(file, Internals::stills(people.models()), Internals::people(people), std::move(options)) {}

  static std::shared_ptr<State> open(const Gallery& people, const std::filesystem::path& file, HistoryOptions options) {
    auto state = std::make_shared<State>(people, file, std::move(options));
    Internals::histories(people).add(std::shared_ptr<VisitLog>(state, &state->log));
    return state;
  }

  Gallery gallery;
  NamingOptions naming;
  VisitLog log;
};

void OpenHistories::add(std::weak_ptr<VisitLog> log) {
  const std::lock_guard lock(mutex_);
  std::erase_if(logs_, [](const auto& known) { return known.expired(); });
  logs_.push_back(std::move(log));
}

std::vector<std::shared_ptr<VisitLog>> OpenHistories::all() {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<VisitLog>> open;
  for (const std::weak_ptr<VisitLog>& known : logs_) {
    if (std::shared_ptr<VisitLog> log = known.lock()) open.push_back(std::move(log));
  }
  return open;
}

std::shared_ptr<VisitLog> Internals::log(const History& history) { return {history.state_, &history.state_->log}; }

Enrolment enroll_visits(const History& history, std::span<const int64_t> visits, std::string_view name,
                        const EnrollOptions& options, std::vector<FaceSample> views) {
  const ArchiveSetup setup{Internals::stills(history.gallery().models()), Internals::people(history.gallery())};
  return Editor(setup, nullptr)
      .name_visits(Internals::log(history), visits, name, options, true, std::move(views))
      .enrolment;
}

void reject_visit(const History& history, int64_t visit) {
  const ArchiveSetup setup{Internals::stills(history.gallery().models()), Internals::people(history.gallery())};
  Editor(setup, nullptr).reject_visit(Internals::log(history), visit);
}

History History::in_memory(const Gallery& gallery, HistoryOptions options) {
  return History(State::open(gallery, "", std::move(options)));
}

History::History(const Gallery& gallery, const std::filesystem::path& file, HistoryOptions options) {
  if (file.empty()) throw Error(Errc::invalid_argument, "a history's file needs a name");
  state_ = State::open(gallery, file, std::move(options));
}

const Gallery& History::gallery() const { return state_->gallery; }
std::optional<double> History::days() const { return state_->log.days(); }
Visits History::visits(const VisitQuery& query) const { return state_->log.visits(query); }
std::vector<Visitor> History::visitors() const { return state_->log.visitors(); }
Visit History::visit(int64_t id) const { return state_->log.visit(id); }
std::string History::scene(int64_t visit) const { return state_->log.scene(visit); }

std::string History::picture(int64_t visit) const {
  for (FaceSample& view : state_->log.views(visit)) {
    if (view.crop) return std::move(view.crop->jpeg);
  }
  return {};
}

Enrolment History::enroll(int64_t visit, std::string_view name, const EnrollOptions& options) {
  return enroll_visits(*this, {&visit, 1}, name, options);
}

void History::erase(int64_t visit) { state_->log.erase(visit); }
size_t History::forget(std::string_view name) {
  const int64_t person = Internals::people(gallery()).person(name).id;
  const Sought sought{state_->log.pack(), Internals::fresh_roster(gallery()), person, state_->naming};
  return state_->log.erase(sought, Erasing::for_good).faces;
}

}  // namespace l1face
