#include "engine/identity/rejections.h"

#include "engine/core/vectors.h"

namespace l1face {

std::vector<int64_t> ruled_out_by(std::span<const Rejection> rejections, std::span<const float> face,
                                  const Enrolled& enrolled) {
  const Roster& roster = enrolled.roster();
  std::map<int64_t, float> nearest;
  for (const Rejection& rejection : rejections) {
    const float cosine = dot(face, rejection.face);
    if (enrolled.likeness().for_cosine(cosine) < 0) continue;  // Any two strangers may be that alike.
    if (const int64_t person = roster.owner_of(rejection.person); person != roster.owner_of(rejection.instead))
      nearest[person] = std::max(nearest[person], cosine);
  }
  std::vector<int64_t> people;
  for (const auto& entry : nearest) {
    const auto is_nearer = [&](const std::vector<float>& own) { return dot(face, own) > entry.second; };
    if (std::ranges::none_of(roster.templates_of(entry.first), is_nearer)) people.push_back(entry.first);
  }
  return people;
}

}  // namespace l1face
