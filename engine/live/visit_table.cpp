#include "engine/live/visit_table.h"

#include <algorithm>
#include <ranges>

#include "engine/core/vectors.h"
#include "engine/vision/clarity.h"

namespace l1face {
namespace {

/// Enough for the matcher to reuse what it has loaded, and few enough that their copies stay in the cache.
constexpr size_t kVisitsASearch = 512;
/// The cohort is picked again, and all are named again, once the visits have grown by this factor.
constexpr size_t kCohortGrowth = 2;
/// A face is held against the strangers of so many of the nearest visits, and against so many of the latest visits of
/// each. The nearest by cosine is not always the likest.
constexpr size_t kNearestVisits = 8;
constexpr size_t kVisitsAStranger = 32;
/// Two faces that are less clear may be alike only in their blur, and so share no number.
constexpr float kClarityForANumber = 0.5F;

using Row = VisitTable::Row;

bool can_be_compared(const StoredVisit& visit) { return visit.clarity >= kComparableClarity; }

bool fits_time_and_place(const Row& row, const VisitQuery& query) {
  return !row.stored.rulings.is_no_face && row.is_present == query.is_present.value_or(row.is_present) &&
         row.stored.stranger == query.unknown.value_or(row.stored.stranger) &&
         (!query.camera || row.stored.camera == *query.camera) &&
         (!query.from || row.is_present || row.stored.seen >= *query.from) &&
         (!query.to || row.stored.arrived <= *query.to);
}

bool were_together(const Row& row, const StoredVisit& visit) {
  return row.stored.camera == visit.camera && row.stored.arrived <= visit.seen &&
         (row.is_present || row.stored.seen >= visit.arrived);
}

std::vector<int64_t> rejected_in(const StoredVisit& visit, const Roster& roster) {
  std::vector<int64_t> people;
  for (const int64_t id : visit.rulings.rejected) {
    if (const int64_t person = roster.owner_of(id); person != Index::kNoId) people.push_back(person);
  }
  return people;
}

Visit visit_in(int64_t id, const Row& row, const Roster& roster) {
  Visit visit{id, row.stored.camera, {}, 0, row.score, row.stored.arrived};
  if (row.verdict.sure() != Index::kNoId) visit.name = roster.name(row.verdict.person);
  if (row.verdict.maybe() != Index::kNoId) visit.maybe = roster.name(row.verdict.person);
  if (!visit.name) visit.unknown = row.stored.stranger;
  if (!row.is_present) visit.left = row.stored.seen;
  visit.is_unclear = !visit.name && !visit.maybe && !row.stored.has_plain_look;
  visit.is_confirmed = visit.name && std::isinf(row.verdict.margin);
  return visit;
}

}  // namespace

void VisitTable::read(HistoryFile& file) {
  file.read([&] {
    const std::map<int64_t, int64_t> editions = file.editions();
    std::erase_if(rows, [&](const Entry& entry) { return !editions.contains(entry.first); });
    for (const auto& [id, edition] : editions) {
      const auto known = rows.find(id);
      if (known == rows.end() || known->second.edition != edition)
        rows[id] = {file.visit(id), edition, known != rows.end() && known->second.is_present};
    }
    learn(file);
  });
}

void VisitTable::learn(HistoryFile& file) {
  auto fresh = std::make_shared<Lessons>();
  for (const auto& [id, row] : rows) {
    const StoredVisit& visit = row.stored;
    if (!teaches(visit)) continue;
    fresh->rulings[id] = visit.rulings;
    if (visit.is_scenery || visit.rulings.is_no_face)
      fresh->things.push_back({visit.camera, file.place(id), visit.vector});
    for (const int64_t person : visit.rulings.rejected) {
      if (can_be_compared(visit)) fresh->rejections.push_back({person, visit.vector, visit.rulings.confirmed});
    }
  }
  if (fresh->rejections != lessons_->rejections) namer_.reset();
  lessons_ = std::move(fresh);
}

void VisitTable::set_false_alarm(float share) {
  naming_ = {share, std::nullopt, naming_.search_mode};
  namer_.reset();
}

Cohort VisitTable::cohort() const {
  std::vector<const StoredVisit*> clear;
  for (const auto& [id, row] : rows) {
    if (can_be_compared(row.stored)) clear.push_back(&row.stored);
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
  std::vector<int64_t> ruled_out = rejected_in(visit, roster);
  std::ranges::copy(ruled_out_by(lessons_->rejections, visit.vector, namer.enrolled()), std::back_inserter(ruled_out));
  const auto is_ruled_out = [&](int64_t person) { return std::ranges::count(ruled_out, person) > 0; };
  const Nearest nearest = is_ruled_out(match.id) ? namer.enrolled().nearest(visit.vector, visit.clarity, ruled_out)
                                                 : namer.enrolled().rate(match, visit.vector, visit.clarity);
  row.verdict = namer.by_itself(nearest, visit.clarity);
  const int64_t named = roster.owner_of(visit.named), confirmed = roster.owner_of(visit.rulings.confirmed);
  const bool agrees = !visit.has_plain_look || row.verdict.maybe() == named;
  if (row.verdict.sure() == Index::kNoId && named != Index::kNoId && !is_ruled_out(named) && agrees)
    row.verdict = {named, 0};
  const int64_t maybe = roster.owner_of(visit.maybe);
  if (row.verdict.person == Index::kNoId && maybe != Index::kNoId && !is_ruled_out(maybe))
    row.verdict = {maybe, -kWorthOffering};
  if (confirmed != Index::kNoId) row.verdict = Verdict::confirmed(confirmed);
  row.score = nearest.score;
  row.is_matched = true;
}

void VisitTable::match(std::span<Entry* const> entries, const Roster& roster) {
  follow(roster);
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

std::vector<VisitTable::Entry*> VisitTable::latest_first(const std::function<bool(const Entry&)>& is_wanted) {
  std::vector<Entry*> found;
  for (Entry& entry : std::views::reverse(rows)) {
    if (is_wanted(entry)) found.push_back(&entry);
  }
  return found;
}

void VisitTable::name_all(const Roster& roster) {
  follow(roster);
  match(latest_first([](const Entry& entry) { return !entry.second.is_matched; }), roster);
}

Visits VisitTable::find(const VisitQuery& query, const Roster& roster, int64_t person) {
  std::vector<Entry*> found = latest_first([&](const Entry& it) { return fits_time_and_place(it.second, query); });
  if (query.name || query.is_stranger || query.unknown) {
    match(found, roster);
    std::erase_if(found, [&](const Entry* entry) {
      const bool is_stranger = entry->second.verdict.sure() == Index::kNoId;
      return is_stranger != query.is_stranger.value_or(is_stranger) || (query.unknown && !is_stranger) ||
             (query.name && (is_stranger || entry->second.verdict.sure() != person));
    });
  }
  const size_t first = std::min(query.offset, found.size());
  const std::span page = std::span(found).subspan(first, std::min(query.limit, found.size() - first));
  std::ranges::partial_sort(found, found.begin() + static_cast<ptrdiff_t>(first + page.size()), std::greater(),
                            [](const Entry* entry) { return std::pair(entry->second.stored.arrived, entry->first); });
  match(page, roster);

  Visits visits{found.size()};
  for (const Entry* entry : page) visits.items.push_back(visit_in(entry->first, entry->second, roster));
  return visits;
}

Visit VisitTable::visit(int64_t id, const Roster& roster) {
  match(std::array{&*rows.find(id)}, roster);
  return visit_in(id, rows.at(id), roster);
}

std::vector<int64_t> VisitTable::likeliest(int64_t id, size_t count, const std::function<bool(int64_t)>& is_wanted,
                                           const Roster& roster) {
  follow(roster);
  const StoredVisit& visit = rows.at(id).stored;
  const std::vector<int64_t> rejected = rejected_in(visit, roster);
  return namer_.value().enrolled().likeliest(
      std::array{ClearFace(visit.vector, visit.clarity)}, count,
      [&](int64_t person) { return is_wanted(person) && std::ranges::count(rejected, person) == 0; });
}

std::vector<Visitor> VisitTable::visitors(const Roster& roster) {
  name_all(roster);
  std::map<int64_t, Visitor> by_number;
  for (const auto& [id, row] : rows) {
    if (!row.is_unnamed() || row.stored.stranger == 0) continue;
    Visitor& visitor = by_number[row.stored.stranger];
    ++visitor.visits;
    if (row.stored.has_plain_look && row.stored.arrived >= visitor.latest.arrived)
      visitor.latest = visit_in(id, row, roster);
  }
  std::vector<Visitor> found;
  for (auto& [number, visitor] : by_number) {
    if (visitor.latest.id != 0) found.push_back(std::move(visitor));
  }
  std::ranges::sort(found, std::greater(), [](const Visitor& it) { return std::pair(it.visits, it.latest.arrived); });
  return found;
}

int64_t VisitTable::stranger_like(int64_t id, const StoredVisit& visit, const Roster& roster) {
  if (visit.clarity < kClarityForANumber) return 0;
  name_all(roster);
  const std::vector<Entry*> known = latest_first([&](const Entry& entry) {
    const Row& row = entry.second;
    return entry.first != id && row.stored.stranger != 0 && row.is_unnamed() &&
           row.stored.clarity >= kClarityForANumber;
  });
  std::vector<std::pair<float, int64_t>> nearest(known.size());
  std::ranges::transform(known, nearest.begin(), [&](const Entry* it) {
    return std::pair(dot(visit.vector, it->second.stored.vector), it->second.stored.stranger);
  });
  const std::span few = std::span(nearest).first(std::min(nearest.size(), kNearestVisits));
  std::ranges::partial_sort(nearest, nearest.begin() + std::ssize(few), std::greater());

  const Enrolled& enrolled = namer_.value().enrolled();
  const Likeness& likeness = enrolled.likeness();
  std::map<int64_t, FaceSet> strangers;
  for (const auto& [cosine, number] : few) strangers[number];
  for (const Entry* entry : known) {
    const Row& row = entry->second;
    const auto theirs = strangers.find(row.stored.stranger);
    if (theirs == strangers.end()) continue;
    if (were_together(row, visit)) {
      strangers.erase(theirs);
    } else if (theirs->second.count < kVisitsAStranger) {
      theirs->second.add(likeness.face(row.stored.vector, row.stored.clarity));
    }
  }
  FaceSet face = likeness.face(visit.vector, visit.clarity);
  enrolled.apply_cohorts(face);
  std::pair<float, int64_t> best{std::max(likeness.group_bar(), likeness.bar(known.size() + 1)), 0};
  for (auto& [number, faces] : strangers) {
    enrolled.apply_cohorts(faces);
    best = std::max(best, {likeness(face, faces), number});
  }
  return best.second;
}

}  // namespace l1face
