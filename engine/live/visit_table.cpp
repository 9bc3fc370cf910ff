#include "engine/live/visit_table.h"

#include <algorithm>

#include <ranges>

namespace l1face {
namespace {

/// Enough for the matcher to reuse what it has loaded, and few enough that their copies stay in the cache.
constexpr size_t kVisitsASearch = 512;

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

void VisitTable::follow(const Roster& roster) {
  if (const uint64_t digest = roster.digest(); std::exchange(digest_, digest) == digest && namer_) return;
  namer_.emplace(NameThreshold(pack_, roster, naming_), pack_.pair_threshold);
  for (auto& [id, row] : rows) row.is_matched = false;
}

// Whom the camera took them for counts as it did then: as a name that an earlier track has earned.
void VisitTable::name(Row& row, const Nearest& nearest, const Roster& roster) {
  const StoredVisit& visit = row.stored;
  TrackIdentity identity{.track = 1,
                         .traits = {visit.clarity, visit.has_clear_face},
                         .nearest = nearest,
                         .is_pooled = true,
                         .cluster = std::make_shared<Cluster>(Cluster{.person = roster.owner_of(visit.named)})};
  if (const int64_t rejected = roster.owner_of(visit.rejected); rejected != Index::kNoId) {
    identity.nearest = nearest_person(roster, visit.vector, naming_.search_mode, 1,
                                      [&](const Match& match) { return match.id == rejected; });
  }
  namer_.value().name(std::array{&identity});
  row.person = identity.person;
  row.score = identity.nearest.score;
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
    const Rankings found(roster, vectors, 1, naming_.search_mode);
    for (size_t i = 0; i < batch.size(); ++i) name(*batch[i], found.nearest(i), roster);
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
      const bool is_stranger = entry->second.person == Index::kNoId;
      return is_stranger != query.is_stranger.value_or(is_stranger) ||
             (query.name && (is_stranger || entry->second.person != person));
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
    if (row.person != Index::kNoId) visit.name = roster.name(row.person);
    if (!visit.name) visit.unknown = row.unknown;
    if (!row.is_present) visit.left = row.stored.seen;
  }
  return visits;
}

}  // namespace l1face
