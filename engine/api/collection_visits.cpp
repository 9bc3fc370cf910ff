// What a Collection does with the visits of a history.
#include "engine/api/collection_state.h"

namespace l1face {

std::vector<Profile> Collection::likeliest(const History& history, int64_t visit, size_t count) const {
  const auto overview = state_->mirror.overview();
  const auto is_shown = [&](int64_t id) { return overview->has({false, id}) && !overview->is_hidden({false, id}); };
  std::vector<Profile> people;
  for (const int64_t id : Internals::log(history)->likeliest(visit, count, is_shown))
    people.push_back(overview->profile({false, id}));
  return people;
}

Change Collection::name_visit(const History& history, int64_t visit, std::string_view name) {
  return state_->make([&](Editor& editor) { return editor.name_visits(Internals::log(history), {&visit, 1}, name); });
}

Change Collection::name_visitor(const History& history, int64_t unknown, std::string_view name) {
  return state_->make([&](Editor& editor) {
    std::vector<int64_t> visits;
    for (const Visit& visit : history.visits({.unknown = unknown}).items) visits.push_back(visit.id);
    if (visits.empty() || unknown == 0) throw Error(Errc::not_found, "there is no visit of " + label_of({}, unknown));
    return editor.name_visits(Internals::log(history), visits, name);
  });
}

Change Collection::reject_visit(const History& history, int64_t visit) {
  return state_->make([&](Editor& editor) { return editor.reject_visit(Internals::log(history), visit); });
}

Change Collection::dismiss_visit(const History& history, int64_t visit) {
  return state_->make([&](Editor& editor) { return editor.dismiss_visit(Internals::log(history), visit); });
}

}  // namespace l1face
