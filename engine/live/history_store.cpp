#include "engine/live/history_store.h"

#include "engine/core/progress.h"
#include "engine/core/vectors.h"
#include "engine/enrolment/stored_faces.h"
#include "engine/live/visit_table.h"
#include "engine/people/migrate.h"

namespace l1face {

std::map<int64_t, Verdict> HistoryStore::people_of_visits(const Pack& pack, const Roster& roster,
                                                          const NamingOptions& naming) {
  VisitTable table(pack, naming);
  table.read(file_);
  table.name_all(roster);
  std::map<int64_t, Verdict> people;
  for (const auto& [id, row] : table.rows) people[id] = row.verdict;
  return people;
}

void HistoryStore::erase_visits(std::span<const int64_t> ids) {
  if (ids.empty()) return;
  file_.write([&] {
    for (const int64_t id : ids) file_.erase(id);
  });
}

StoreReport HistoryStore::erase(const Sought& sought, Erasing erasing, const ProgressSink& /*progress*/) {
  std::vector<int64_t> ids;
  size_t doubtful = 0;
  for (const auto& [visit, verdict] : people_of_visits(sought.pack, *sought.roster, sought.naming)) {
    if (verdict.sure() == sought.person) ids.push_back(visit);
    if (verdict.maybe() == sought.person) ++doubtful;
  }
  if (erasing == Erasing::for_good) erase_visits(ids);
  return {.is_history = true, .faces = ids.size(), .maybe = doubtful};
}

void HistoryStore::erase_known_as(const std::set<int64_t>& ids) {
  std::vector<int64_t> visits;
  constexpr const char* kPeople = R"(
    SELECT visit, person FROM rulings WHERE kind = 'is' UNION
    SELECT id, person FROM visits WHERE NOT EXISTS (
      SELECT 1 FROM rulings WHERE visit = id AND (kind = 'is' OR (kind = 'is not' AND rulings.person = visits.person))))";
  sqlite::Statement(database(), kPeople).for_each_row([&](const sqlite::Statement& row) {
    if (ids.contains(row.integer(1))) visits.push_back(row.integer(0));
  });
  erase_visits(visits);
}

void HistoryStore::note_people(const Pack& pack, const Roster& roster) {
  const auto digest = static_cast<int64_t>(roster.digest());
  if (!file_.is_writable() || database().integer("SELECT roster FROM about") == digest) return;
  const std::map<int64_t, Verdict> people = people_of_visits(pack, roster, {});
  file_.write([&] {
    sqlite::Statement note(database(), "UPDATE visits SET person = ? WHERE id = ?");
    for (const auto& [visit, verdict] : people) note.with(roster.lasting_id(verdict.sure()), visit).run();
    sqlite::Statement(database(), "UPDATE about SET roster = ?").with(digest).run();
  });
}

size_t HistoryStore::migrate(Stills& stills, int threads, const ProgressSink& progress) {
  database().require_writable();
  const size_t dim = stills.models().dim();
  // By visit and edition, since a camera may still be adding to the file.
  std::map<std::pair<int64_t, int64_t>, std::vector<Embedding>> embedded;
  const auto vectors_of = [&](int64_t id, int64_t edition) -> std::vector<Embedding>& {
    const auto [entry, is_new] = embedded.try_emplace({id, edition});
    if (!is_new) return entry->second;
    std::vector<StoredCrop> crops;
    for (const FaceSample& view : file_.views(id)) crops.push_back(view.crop.value_or(StoredCrop{}));
    return entry->second = embed_crops(stills, crops, threads);
  };
  std::map<int64_t, int64_t> editions = file_.editions();
  for (Steps step(progress, editions.size()); const auto& [id, edition] : editions) {
    step();
    vectors_of(id, edition);
  }
  file_.write([&] {
    editions = file_.editions();
    for (const auto& [id, edition] : editions) {
      StoredVisit visit = file_.visit(id);
      std::vector<FaceSample> views = file_.views(id);
      Embedding sum(dim);
      for (size_t i = 0; i < views.size(); ++i) {
        const Embedding& vector = vectors_of(id, edition).at(i);
        for (size_t k = 0; k < vector.size(); ++k) sum[k] += vector[k];
        views[i].vector = vector.empty() ? matchless_vector(dim, id) : vector;
      }
      const bool has_face = length_of(sum) > 0;
      visit.vector = has_face ? unit_vector(sum) : matchless_vector(dim, id);
      if (!has_face) visit.clarity = 0;
      file_.update(id, visit, views);
    }
    file_.set_embedder(embedder_of(stills.models()));
  });
  return editions.size();
}

}  // namespace l1face
