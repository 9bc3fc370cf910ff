// The Editor's changes to the visits of a history.
#include <fmt/format.h>

#include "engine/archive/changes/editor.h"
#include "engine/people/stored_faces.h"

namespace l1face {
namespace {

/// A stranger is enrolled from so many of their latest visits.
constexpr size_t kVisitsToEnrol = 12;
/// Whoever has a visit's templates is among its nearest few.
constexpr size_t kSuspects = 3;

}  // namespace

VisitRulings& Editor::rulings_on(const std::shared_ptr<VisitLog>& log, int64_t visit) {
  deed_.visits.log = log;
  return deed_.visits.after[visit] = deed_.visits.before[visit] = log->rulings(visit);
}

void Editor::rule_out(const Visit& visit, VisitRulings& rulings) {
  const std::optional<std::string>& shown = visit.name ? visit.name : visit.maybe;
  if (const std::optional<Person> person = shown ? setup_.gallery.find(*shown) : std::nullopt)
    rulings.rejected.insert(setup_.gallery.roster()->lasting_id(person->id));
  rulings.confirmed = 0;
}

// An earlier version marked no template, but one then still has the vector of a view.
void Editor::remove_templates_from(VisitLog& log, std::span<const int64_t> visits, std::optional<Who> but) {
  std::set<int64_t> suspects;
  std::set<std::string> marks;
  for (const int64_t visit : visits) {
    std::ranges::copy(log.likeliest(visit, kSuspects), std::inserter(suspects, suspects.end()));
    suspects.insert(setup_.gallery.roster()->owner_of(log.rulings(visit).confirmed));
    marks.insert(log.mark_of(visit));
    for (const FaceSample& view : log.views(visit)) marks.insert(source_of(view.vector));
  }
  const auto is_marked = [&](const Template& face) {
    const size_t mark = face.source.find('@');
    return marks.contains(face.source.substr(mark == std::string::npos ? 0 : mark));
  };
  for (const int64_t person : suspects) {
    if (person != Index::kNoId && but != Who{false, person}) remove_templates_of(person, is_marked);
  }
}

Deed Editor::name_visits(const std::shared_ptr<VisitLog>& log, std::span<const int64_t> visits, std::string_view name,
                         const EnrollOptions& options, bool must_enroll, std::vector<FaceSample> views) {
  const int64_t lasting_id = meet(canonical_name(name));
  const std::optional<Who> known = deed_.change.subject;
  bool was_theirs = true;
  for (const int64_t id : visits) {
    const Visit visit = log->visit(id);
    VisitRulings& rulings = rulings_on(log, id);
    was_theirs = was_theirs && visit.name == subject_name_;
    if (visit.name) rule_out(visit, rulings);
    std::erase_if(rulings.rejected,
                  [&](int64_t it) { return known && setup_.gallery.roster()->owner_of(it) == known->id; });
    rulings.confirmed = lasting_id;
  }
  const std::span latest = visits.first(std::min(visits.size(), kVisitsToEnrol));
  remove_templates_from(*log, latest, known);

  std::map<Embedding, int64_t> origins;
  for (const int64_t id : views.empty() ? latest : latest.first(0)) {
    for (FaceSample& view : log->views(id)) origins[views.emplace_back(std::move(view)).vector] = id;
  }
  if (views.empty()) throw Error(Errc::no_usable_face, "no face was kept of that visit");
  std::ranges::stable_sort(views, std::greater(), [](const FaceSample& it) { return it.quality * it.clarity; });
  std::vector<Template> templates = admit({std::move(views)}, subject_name_, options, must_enroll);
  for (Template& face : templates) {
    if (!visits.empty()) face.source += log->mark_of(origins.try_emplace(face.vector, visits.front()).first->second);
  }
  add_templates(subject_name_, std::move(templates));
  if (must_enroll && !log->is_writable()) deed_.visits = {};  // The templates will do.
  const std::string what = visits.size() == 1 ? "the visit" : fmt::format("{} visits", visits.size());
  return commit(
      fmt::format("{} {} {}{}", was_theirs ? "Confirmed" : "Named", what, was_theirs ? "as " : "", subject_name_));
}

Deed Editor::reject_visit(const std::shared_ptr<VisitLog>& log, int64_t id) {
  const Visit visit = log->visit(id);
  if (!visit.name && !visit.maybe) throw Error(Errc::invalid_argument, "that visit bears no name");
  rule_out(visit, rulings_on(log, id));
  remove_templates_from(*log, {&id, 1});
  return commit(fmt::format("Noted that the visit is not {}", visit.name.value_or(visit.maybe.value_or(""))));
}

Deed Editor::dismiss_visit(const std::shared_ptr<VisitLog>& log, int64_t id) {
  rulings_on(log, id).is_no_face = true;
  remove_templates_from(*log, {&id, 1});
  return commit("Marked the visit as not a face");
}

}  // namespace l1face
