#include "engine/people/admission.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/people/stored_faces.h"
#include "engine/vision/quality.h"

namespace l1face {
namespace {

constexpr float kSubjectLead = 2;  // The subject is this many times as prominent as anyone else.
/// In pixels. At 37 a face still matches its person three times in four, and at 25 once in four.
constexpr float kMinFaceHeight = 32;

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

// A poor template misses its own person and draws other poor faces, for as long as it is in the gallery.
std::string flaw_of(const FaceSample& sample) {
  if (sample.height < kMinFaceHeight) {
    return fmt::format("the face is too small: {} pixels high, where {} are needed", static_cast<int>(sample.height),
                       kMinFaceHeight);
  }
  return sample.quality < kUsableQuality ? fmt::format("the face is {}", sample.weakness) : "";
}

float Candidate::similarity_to(std::span<const float> vector) const {
  float best = -1;
  for (const FaceSample& sample : samples) best = std::max(best, dot(sample.vector, vector));
  return best;
}

std::vector<Template> admit_subject(std::span<const Candidate> candidates, std::span<const Embedding> known,
                                    float pair_threshold, const std::string& source) {
  const Candidate& subject = choose_subject(candidates, known, pair_threshold);
  std::vector<Template> templates;
  for (const FaceSample& sample : subject.samples) {
    if (!flaw_of(sample).empty() || templates.size() == kMaxTemplatesASource) continue;
    const std::string numbered = templates.empty() ? source : fmt::format("{}#{}", source, templates.size());
    templates.push_back({sample.vector, source.empty() ? source_of(sample.vector) : numbered, sample.crop});
  }
  if (templates.empty()) throw Error(Errc::no_usable_face, flaw_of(subject.samples.front()));
  return templates;
}

}  // namespace l1face
