#include "engine/archive/questions/likeliest.h"

namespace l1face {
namespace {

constexpr size_t kFacesToCompare = 5;

}  // namespace

std::vector<Who> likeliest_people(const Overview& overview, Who stranger, size_t count, const Pack& pack,
                                  ScanIndex& index) {
  const Roster& roster = *overview.names.roster;
  const std::vector<int64_t> declined = overview.names.groups.ruled_out(stranger.id);
  std::set<int64_t> ruled_out(declined.begin(), declined.end());
  std::vector<ClearFace> faces;
  for (const PlacedFace& face : best_of(overview.faces_of(stranger), kFacesToCompare)) {
    std::vector<float> vector = index.vector_of(face->id);
    if (vector.empty()) continue;
    faces.emplace_back(std::move(vector), face->clarity);
    ruled_out.merge(
        rulings_on(kWholeFile, index.decisions_on(face->id), [&](int64_t id) { return roster.owner_of(id); }).rejected);
  }
  const auto is_wanted = [&](int64_t id) {
    return overview.has({false, id}) && !overview.is_hidden({false, id}) && !ruled_out.contains(id);
  };
  std::vector<Who> people;
  for (const int64_t id : Enrolled(pack, roster, SearchMode::exact).likeliest(faces, count, is_wanted))
    people.push_back({false, id});
  return people;
}

}  // namespace l1face
