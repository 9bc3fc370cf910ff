#include "engine/live/visit_table.h"

#include <algorithm>
#include <ranges>

#include "engine/vision/clarity.h"

namespace l1face {
namespace {

/// Enough for the matcher to reuse what it has loaded, and few enough that their copies stay in the cache.
constexpr size_t kVisitsASearch = 512;
/// The cohort is picked again, and all are named again, once the visits have grown by this factor.
constexpr size_t kCohortGrowth = 2;

bool fits_time_and_place(const VisitTable::Row& row, const VisitQuery& query) {
  return row.is_present == query.is_present.value_or(row.is_present) &&
         (!query.camera || row.stored.camera == *query.camera) &&
         (!query.from || row.is_present || row.stored.seen >= *query.from) &&
         (!query.to || row.stored.arrived <= *query.to);
}

}  // namespace

void VisitTable::set_false_alarm(float share) {
  naming_ = {share, std::nullopt, naming_.search_mode};
  namer_.reset();
}

Cohort VisitTable::cohort() const {
  std::vector<const StoredVisit*> clear;
  for (const auto& [id, row] : rows) {
    if (row.stored.clarity >= kComparableClarity) clear.push_back(&row.stored);
  }
  const Likeness likeness(pack_);
  FaceSet face;
  return {likeness, clear.size(), [&](size_t i) -> const FaceSet& { return face = likeness.face(clear[i]->vector); }};
}

void VisitTable::follow(const Roster& roster) {
  const uint64_t digest = roster.digest();
  if (namer_ && roster_ == &roster && digest_ == digest && rows.size() <= kCohortGrowth * last_visits_) return;
  std::tie(roster_, digest_, last_visits_) = std::tuple(&roster, digest, rows.size());
  namer_.emplace(pack_, roster, naming_, cohort());
  for (auto& [id, row] : rows) row.is_matched = false;
}

// The camera saw more of them than the visit has kept, so whom it took them for stands unless the face says otherwise.
void VisitTable::name(Row& row, const Neighbour& match, const Roster& roster) {
  const StoredVisit& visit = row.stored;
  const Namer& namer = namer_.value();
  const int64_t rejected = roster.owner_of(visit.rejected), named = roster.owner_of(visit.named);
  const Nearest nearest = match.id != rejected
                              ? namer.enrolled().rate(match, visit.vector, visit.clarity)
                              : namer.enrolled().nearest(visit.vector, visit.clarity, 1,
                                                         [&](const Match& it) { return it.id == rejected; });
  row.verdict = namer.by_itself(nearest, visit.clarity);
  const bool agrees = !visit.has_clear_face || row.verdict.maybe() == named;
  if (row.verdict.sure() == Index::kNoId && named != Index::kNoId && named != rejected && agrees)
    row.verdict = {named, 0};
  row.score = nearest.score;
  row.is_matched = true;
}

void VisitTable::match(std::span<Entry* const> entries, const Roster& roster) {
  std::vector<Row*> batch;
  std::vector<float> vectors;
  for (Entry* const& entry : entries) {
    if (Row& row = entry->second; !row.is_matched) {
      batch.push_back(&row);
      vectors.insert(vectors.end(), row.stored.vector.begin(), row.stored.vector.end());
    }
    if (batch.empty() || (batch.size() < kVisitsASearch && &entry != &entries.back())) continue;
    const std::vector<Neighbour> found = namer_.value().enrolled().search(vectors, 1);
    for (size_t i = 0; i < batch.size(); ++i) name(*batch[i], found[i], roster);
    batch.clear();
    vectors.clear();
  }
}

Visits VisitTable::find(const VisitQuery& query, const Roster& roster, int64_t person) {
  follow(roster);
  std::vector<Entry*> found;
  for (Entry& entry : std::views::reverse(rows)) {
    if (fits_time_and_place(entry.second, query)) found.push_back(&entry);
  }
  if (query.name || query.is_stranger) {
    match(found, roster);
    std::erase_if(found, [&](const Entry* entry) {
      const bool is_stranger = entry->second.verdict.sure() == Index::kNoId;
      return is_stranger != query.is_stranger.value_or(is_stranger) ||
             (query.name && (is_stranger || entry->second.verdict.sure() != person));
    });
  }
  const size_t first = std::min(query.offset, found.size());
  const std::span page = std::span(found).subspan(first, std::min(query.limit, found.size() - first));
  std::ranges::partial_sort(found, found.begin() + static_cast<ptrdiff_t>(first + page.size()), std::greater(),
                            [](const Entry* entry) { return std::pair(entry->second.stored.arrived, entry->first); });
  match(page, roster);

  Visits visits{found.size()};
  for (const Entry* entry : page) {
    const auto& [id, row] = *entry;
    Visit& visit = visits.items.emplace_back(Visit{id, row.stored.camera, {}, 0, row.score, row.stored.arrived});
    if (row.verdict.sure() != Index::kNoId) visit.name = roster.name(row.verdict.person);
    if (row.verdict.maybe() != Index::kNoId) visit.maybe = roster.name(row.verdict.person);
    if (!visit.name) visit.unknown = row.unknown;
    if (!row.is_present) visit.left = row.stored.seen;
  }
  return visits;
}

}  // namespace l1face
