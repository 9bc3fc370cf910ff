// Which faces may be enrolled: one rule for photos, videos, the window and strangers from an index.
#pragma once

#include <optional>
#include <span>

#include "engine/gallery/gallery_database.h"
#include "engine/vision/clarity.h"

namespace l1face {

/// The most that one video, track or group of strangers gives.
inline constexpr size_t kMaxTemplatesASource = 5;

struct FaceSample {
  Embedding vector;
  std::optional<StoredCrop> crop;
  float quality = 0;
  float height = 0;  ///< Of its box in the picture.
  float clarity = 1;
  Covering covering = Covering::none;
  /// What lowers its quality most, for a message.
  std::string_view weakness = "too small, blurred or dark";
  double time = 0;  ///< Seconds into a video.
  Box box{};        ///< In that frame.
};

/// Why a face is unfit to enrol. Empty if it is fit.
std::string flaw_of(const FaceSample& sample);

/// Someone who is seen in a source.
struct Candidate {
  std::vector<FaceSample> samples;  ///< At least one, the best first.
  float prominence = 0;             ///< Grows with the face's size, its nearness to the centre and its time in view.

  /// The cosine to the nearest sample.
  float similarity_to(std::span<const float> vector) const;
};

struct Admission {
  std::vector<Template> templates;  ///< At least one.
  bool has_dark_glasses = false;    ///< In any of them.
};

/// Takes the candidate who best matches `known`, the person's other faces, or else the one who is plainly the subject,
/// and of their faces the fit ones that agree with the rest. If there are none, throws Errc::no_usable_face. Without
/// a `source`, each face is its own.
Admission admit_subject(std::span<const Candidate> candidates, std::span<const Embedding> known, float pair_threshold,
                        const std::string& source);

}  // namespace l1face
