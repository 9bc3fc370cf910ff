#include <l1face/history.h>

#include "engine/api/internals.h"
#include "engine/live/visit_log.h"
#include "engine/people/enroller.h"

namespace l1face {

struct History::State {
  State(const Gallery& people, const std::filesystem::path& file, HistoryOptions options)
      : gallery(people),
        log(file, Internals::networks(people.models()), Internals::people(people), std::move(options)) {}

  Gallery gallery;
  VisitLog log;
};

VisitLog& Internals::log(const History& history) { return history.state_->log; }

History History::in_memory(const Gallery& gallery, HistoryOptions options) {
  return History(std::make_shared<State>(gallery, "", std::move(options)));
}

History::History(const Gallery& gallery, const std::filesystem::path& file, HistoryOptions options) {
  if (file.empty()) throw Error(Errc::invalid_argument, "a history's file needs a name");
  state_ = std::make_shared<State>(gallery, file, std::move(options));
}

const Gallery& History::gallery() const { return state_->gallery; }
std::optional<double> History::days() const { return state_->log.days(); }
Visits History::visits(const VisitQuery& query) const { return state_->log.visits(query); }

std::string History::picture(int64_t visit) const {
  for (FaceSample& view : state_->log.views(visit)) {
    if (view.crop) return std::move(view.crop->jpeg);
  }
  return {};
}

Enrolment History::enroll(int64_t visit, std::string_view name, const EnrollOptions& options) {
  const Candidate visitor{state_->log.views(visit)};
  if (visitor.samples.empty()) throw Error(Errc::no_usable_face, "no face was kept of that visit");
  Enrolment done =
      Enroller(Internals::stills(gallery().models()), Internals::people(gallery()), options).enroll(name, {visitor});
  state_->log.confirm(visit, done.name);
  return done;
}

void History::erase(int64_t visit) { state_->log.erase(visit); }
size_t History::forget(std::string_view name) { return state_->log.forget(name); }

}  // namespace l1face
