#include "engine/enrolment/admission.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/enrolment/stored_faces.h"

namespace l1face {
namespace {

constexpr float kSubjectLead = 2;  // The subject is this many times as prominent as anyone else.
/// In pixels. At 37 a face still matches its person three times in four, and at 25 once in four.
constexpr float kMinFaceHeight = 32;

/// Lower lets in templates that draw blurred strangers, and higher refuses more photos that would have served.
constexpr float kMinClarity = 0.35F;
/// A face agrees with the others from this share of the way from the pair threshold to 1 on.
constexpr float kAgreement = 0.1F;

bool is_fit(const FaceSample& sample) { return flaw_of(sample).empty(); }
bool can_be_compared(const Candidate& candidate) {
  return std::ranges::any_of(candidate.samples, [](const FaceSample& it) { return it.clarity >= kComparableClarity; });
}

/// The fit faces that match the one which most others match. The best come first.
std::vector<const FaceSample*> agreeing_faces(const Candidate& subject, float pair_threshold) {
  const float needed = std::lerp(pair_threshold, 1.0F, kAgreement);
  std::vector<const FaceSample*> most;
  for (const FaceSample& centre : subject.samples) {
    std::vector<const FaceSample*> agreeing;
    for (const FaceSample& sample : subject.samples) {
      if (is_fit(centre) && is_fit(sample) && dot(centre.vector, sample.vector) >= needed) agreeing.push_back(&sample);
    }
    if (agreeing.size() > most.size()) most = std::move(agreeing);
  }
  return most;
}

const Candidate& choose_subject(std::span<const Candidate> candidates, std::span<const Embedding> known,
                                float pair_threshold) {
  if (candidates.empty()) throw Error(Errc::no_usable_face, "no face found");
  const Candidate* match = nullptr;
  float best = pair_threshold;
  for (const Candidate& candidate : candidates) {
    for (const Embedding& vector : known) {
      if (const float score = candidate.similarity_to(vector); score > best && can_be_compared(candidate)) {
        match = &candidate;
        best = score;
      }
    }
  }
  if (match != nullptr) return *match;

  const Candidate& leader = *std::ranges::max_element(candidates, {}, &Candidate::prominence);
  const bool has_rival = std::ranges::any_of(candidates, [&](const Candidate& other) {
    return &other != &leader && can_be_compared(other) && other.prominence * kSubjectLead > leader.prominence;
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
  if (sample.covering == Covering::mask) return "the face is masked, and would match strangers who are";
  if (sample.quality < kUsableQuality) return fmt::format("the face is {}", sample.weakness);
  return sample.clarity < kMinClarity ? "the face is too blurred, dark or covered for the embedder to make out" : "";
}

float Candidate::similarity_to(std::span<const float> vector) const {
  float best = -1;
  for (const FaceSample& sample : samples) best = std::max(best, dot(sample.vector, vector));
  return best;
}

Admission admit_subject(std::span<const Candidate> candidates, std::span<const Embedding> known, float pair_threshold,
                        const std::string& source) {
  const Candidate& subject = choose_subject(candidates, known, pair_threshold);
  Admission admitted;
  std::vector<Template>& templates = admitted.templates;
  for (const FaceSample* sample : agreeing_faces(subject, pair_threshold)) {
    const std::string numbered = templates.empty() ? source : fmt::format("{}#{}", source, templates.size());
    templates.push_back({sample->vector, source.empty() ? source_of(sample->vector) : numbered, sample->crop});
    admitted.has_dark_glasses |= sample->covering == Covering::dark_glasses;
    if (templates.size() == kMaxTemplatesASource) break;
  }
  if (templates.empty()) throw Error(Errc::no_usable_face, flaw_of(subject.samples.front()));
  return admitted;
}

}  // namespace l1face
