#include "engine/archive/questions/likeliest.h"

namespace l1face {
namespace {

constexpr size_t kFacesToCompare = 5;
/// So many more than are wanted come from each face's search by cosine, before their likeness puts them in order.
constexpr size_t kSpareCandidates = 20;

}  // namespace

std::vector<Who> likeliest_people(const Overview& overview, Who stranger, size_t count, const Pack& pack,
                                  ScanIndex& index) {
  const Roster& roster = *overview.names.roster;
  const Enrolled enrolled(pack, roster, SearchMode::exact);
  const std::vector<int64_t> declined = overview.names.groups.ruled_out(stranger.id);
  std::set<int64_t> candidates, ruled_out(declined.begin(), declined.end());
  FaceSet faces;
  for (const PlacedFace& face : best_of(overview.faces_of(stranger), kFacesToCompare)) {
    const std::vector<float> vector = index.vector_of(face->id);
    if (vector.empty()) continue;
    faces.add(enrolled.likeness().face(vector, face->clarity));
    for (const Neighbour& near : enrolled.search(vector, std::min(count, roster.size()) + kSpareCandidates))
      candidates.insert(near.id);
    ruled_out.merge(
        rulings_on(kWholeFile, index.decisions_on(face->id), [&](int64_t id) { return roster.owner_of(id); }).rejected);
  }
  std::set<std::pair<float, Who>, std::greater<>> ranking;
  for (const int64_t id : candidates) {
    const Who person{false, id};
    if (!overview.has(person) || overview.is_hidden(person) || ruled_out.contains(id)) continue;
    FaceSet templates;
    const auto own = enrolled.templates_of(id);
    for (const FaceSet& face : *own) templates.add(face);
    if (!templates.empty()) ranking.emplace(enrolled.likeness()(faces, templates), person);
  }
  std::vector<Who> people;
  for (const auto& [likeness, person] : ranking) {
    if (people.size() < count) people.push_back(person);
  }
  return people;
}

}  // namespace l1face
