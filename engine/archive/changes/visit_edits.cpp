// The Editor's changes to the visits of a history.
#include <fmt/format.h>

#include "engine/archive/changes/editor.h"
#include "engine/enrolment/stored_faces.h"
#include "engine/identity/thresholds.h"

namespace l1face {
namespace {

/// A stranger is enrolled from so many of their latest visits.
constexpr size_t kVisitsToEnrol = 12;
/// Whoever has a visit's templates is among its nearest few.
constexpr size_t kSuspects = 3;

/// Or all of its source, if it has none.
std::string mark_in(const Template& face) {
  const size_t mark = face.source.find('@');
  return face.source.substr(mark == std::string::npos ? 0 : mark);
}

}  // namespace

VisitRulings& Editor::rulings_on(const std::shared_ptr<VisitLog>& log, int64_t visit) {
  deed_.visits.log = log;
  const VisitRulings& before = deed_.visits.before[visit] = log->stored(visit).rulings;
  return deed_.visits.after.try_emplace(visit, before).first->second;
}

// They show this visit's face and not the person's, by the templates that came from elsewhere. Without any of those,
// they may just as well show the person, and this visit a lookalike.
std::vector<int64_t> Editor::misnamed_like(VisitLog& log, int64_t visit, const Person& person) const {
  const Pack& pack = setup_.stills.models().pack();
  const float same_face = same_face_threshold(pack);
  const Embedding face = log.stored(visit).vector;
  std::map<int64_t, Embedding> alike;
  std::set<std::string> marks{log.mark_of(visit)};
  for (const auto lessons = log.lessons(); const auto& [id, rulings] : lessons->rulings) {
    if (id == visit || rulings.is_no_face || setup_.gallery.roster()->owner_of(rulings.confirmed) != person.id)
      continue;
    Embedding other = log.stored(id).vector;
    if (dot(face, other) < same_face) continue;
    alike[id] = std::move(other);
    marks.insert(log.mark_of(id));
  }
  std::vector<Template> others;
  setup_.gallery.read([&](const GalleryDatabase& file) { others = file.templates(person.name); });
  std::erase_if(others, [&](const Template& it) { return marks.contains(mark_in(it)); });
  std::vector<int64_t> misnamed;
  for (const auto& entry : alike) {
    const auto matches = [&](const Template& it) {
      return dot(unit_vector(it.vector), entry.second) >= pack.pair_threshold;
    };
    if (!others.empty() && std::ranges::none_of(others, matches)) misnamed.push_back(entry.first);
  }
  return misnamed;
}

std::vector<int64_t> Editor::rule_out(const std::shared_ptr<VisitLog>& log, int64_t visit, const std::string& name) {
  const Person person = setup_.gallery.person(name);
  std::vector<int64_t> visits = misnamed_like(*log, visit, person);
  if (const size_t count = visits.size(); count > 0) {
    deed_.change.warnings.push_back(fmt::format("this also corrects {} of the same face that had been named {}",
                                                count == 1 ? "a visit" : fmt::format("{} visits", count), name));
  }
  visits.push_back(visit);
  for (const int64_t id : visits) {
    VisitRulings& rulings = rulings_on(log, id);
    rulings.rejected.insert(setup_.gallery.roster()->lasting_id(person.id));
    rulings.confirmed = 0;
  }
  return visits;
}

// Those of the stranger's other visits go too, or they would go on keeping the name from that face.
void Editor::take_back_rejections(const std::shared_ptr<VisitLog>& log, int64_t visit, int64_t person) {
  const auto is_theirs = [&](int64_t id) { return setup_.gallery.roster()->owner_of(id) == person; };
  const int64_t stranger = log->visit(visit).unknown;
  for (const auto lessons = log->lessons(); const auto& [id, rulings] : lessons->rulings) {
    if (rulings.is_no_face || std::ranges::none_of(rulings.rejected, is_theirs)) continue;
    if (id == visit || (stranger != 0 && log->visit(id).unknown == stranger))
      std::erase_if(rulings_on(log, id).rejected, is_theirs);
  }
}

// An earlier version marked no template, but one then still has the vector of a view.
void Editor::remove_templates_from(VisitLog& log, std::span<const int64_t> visits, std::optional<Who> but) {
  std::set<int64_t> suspects;
  std::set<std::string> marks;
  for (const int64_t visit : visits) {
    std::ranges::copy(log.likeliest(visit, kSuspects), std::inserter(suspects, suspects.end()));
    suspects.insert(setup_.gallery.roster()->owner_of(log.stored(visit).rulings.confirmed));
    marks.insert(log.mark_of(visit));
    for (const FaceSample& view : log.views(visit)) marks.insert(source_of(view.vector));
  }
  const auto is_marked = [&](const Template& face) { return marks.contains(mark_in(face)); };
  for (const int64_t person : suspects) {
    if (person != Index::kNoId && but != Who{false, person}) remove_templates_of(person, is_marked);
  }
}

Deed Editor::name_visits(const std::shared_ptr<VisitLog>& log, std::span<const int64_t> visits, std::string_view name,
                         const EnrollOptions& options, bool must_enroll, std::vector<FaceSample> views) {
  const int64_t lasting_id = meet(canonical_name(name));
  const std::optional<Who> known = deed_.change.subject;
  const std::span latest = visits.first(std::min(visits.size(), kVisitsToEnrol));
  std::vector<int64_t> corrected(latest.begin(), latest.end());
  const std::optional<std::string> shown = visits.empty() ? std::nullopt : log->visit(visits.front()).name;
  const bool was_theirs = shown == subject_name_;
  if (shown && !was_theirs) corrected = rule_out(log, visits.front(), *shown);
  if (known && !visits.empty()) take_back_rejections(log, visits.front(), known->id);
  for (const int64_t id : shown ? std::span<const int64_t>(corrected) : visits)
    rulings_on(log, id).confirmed = lasting_id;
  remove_templates_from(*log, corrected, known);

  std::map<Embedding, int64_t> origins;
  for (const int64_t id : views.empty() ? latest : latest.first(0)) {
    for (FaceSample& view : log->views(id)) origins[views.emplace_back(std::move(view)).vector] = id;
  }
  if (views.empty()) throw Error(Errc::no_usable_face, "no face was kept of that visit");
  std::ranges::sort(views, std::greater(), [](const FaceSample& it) { return it.quality * it.clarity; });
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
  const std::optional<std::string>& shown = visit.name ? visit.name : visit.maybe;
  if (!shown) throw Error(Errc::invalid_argument, "that visit bears no name");
  remove_templates_from(*log, rule_out(log, id, *shown));
  return commit("Noted that the visit is not " + *shown);
}

Deed Editor::dismiss_visit(const std::shared_ptr<VisitLog>& log, int64_t id) {
  rulings_on(log, id).is_no_face = true;
  remove_templates_from(*log, {&id, 1});
  return commit("Marked the visit as not a face");
}

}  // namespace l1face
