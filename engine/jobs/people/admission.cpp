#include "engine/jobs/people/admission.h"

#include <fmt/format.h>

#include <algorithm>

namespace l1face {
namespace {

constexpr float kSubjectLead = 2;  // The subject is this many times as prominent as anyone else.
/// Up to this size an exact search costs far less than the embedding that it follows.
constexpr size_t kMaxExactLookalikes = 100'000;

const Candidate& choose_subject(std::span<const Candidate> candidates, std::span<const Embedding> known,
                                float pair_threshold) {
  if (candidates.empty()) throw Error(Errc::no_usable_face, "no face found");
  const Candidate* match = nullptr;
  float best = pair_threshold;
  for (const Candidate& candidate : candidates) {
    for (const Embedding& vector : known) {
      if (const float score = candidate.similarity_to(vector); score > best) {
        match = &candidate;
        best = score;
      }
    }
  }
  if (match != nullptr) return *match;

  const Candidate& leader = *std::ranges::max_element(candidates, {}, &Candidate::prominence);
  const bool has_rival = std::ranges::any_of(candidates, [&](const Candidate& other) {
    return &other != &leader && other.prominence * kSubjectLead > leader.prominence;
  });
  if (!has_rival) return leader;
  throw Error(Errc::no_usable_face,
              "shows several people, and none is plainly the subject; crop it, or add a photo of the person alone");
}

}  // namespace

std::vector<Embedding> vectors_of(std::vector<Template> templates) {
  std::vector<Embedding> vectors(templates.size());
  std::ranges::transform(templates, vectors.begin(), [](Template& face) { return std::move(face.vector); });
  return vectors;
}

std::vector<Template> admit_subject(std::span<const Candidate> candidates, std::span<const Embedding> known,
                                    float pair_threshold, const std::string& source) {
  const Candidate& subject = choose_subject(candidates, known, pair_threshold);
  std::vector<Template> templates;
  for (const FaceSample& sample : subject.samples) {
    if (!sample.flaw.empty()) continue;
    templates.push_back(
        {sample.vector, templates.empty() ? source : fmt::format("{}#{}", source, templates.size()), sample.crop});
  }
  if (templates.empty()) throw Error(Errc::no_usable_face, subject.samples.front().flaw);
  return templates;
}

std::optional<std::string> find_lookalike(const Roster& roster, const Thresholds& thresholds, const std::string& name,
                                          std::span<const Template> faces) {
  const SearchOptions search{.mode = roster.size() <= kMaxExactLookalikes ? SearchMode::exact : SearchMode::fast,
                             .min_score = thresholds.for_templates(roster.size(), Thresholds::kDefaultFalseAlarm)};
  for (const Template& face : faces) {
    std::array<float, 2> scores{};  // One of the two may be the person's own.
    std::array<int64_t, 2> ids{};
    roster.index().search(face.vector, scores, ids, search);
    for (size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] == Index::kNoId || roster.name(ids[i]) == name) continue;
      return fmt::format("enrolled as {}, but also matches {} (cosine {:.3f}); check that they are two people", name,
                         roster.name(ids[i]), scores[i]);
    }
  }
  return std::nullopt;
}

}  // namespace l1face
