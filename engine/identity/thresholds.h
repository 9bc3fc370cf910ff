// How rare a cosine is between strangers. Every template is another chance for one to match.
//
//   const Thresholds thresholds(pack, roster);
//   const float threshold = thresholds.for_templates(1000, kDefaultFalseAlarm);
//
// Any number of threads may share one.
#pragma once

#include <l1face/naming.h>

#include "engine/gallery/roster.h"
#include "models/pack.h"

namespace l1face {

/// Continues a calibration that ends before 1 in 100,000, as cautiously as an estimate does. Its own last step rests on
/// too few pairs to be followed. `median` is the middle cosine between strangers.
void extend_tail(Calibration& calibration, float median);

class Thresholds {
 public:
  /// Takes the pack's calibration, or else the built-in one for its embedder, or else estimates one from the pair
  /// threshold and the roster's sample. It keeps neither argument, and is cheap enough to make for every file.
  Thresholds(const Pack& pack, const Roster& roster);
  Thresholds(Calibration calibration, float pair_threshold);

  /// The cosine that the share `false_alarm` of strangers reach with one of so many templates, but at least the pair
  /// threshold. A person's templates count as independent, which errs towards fewer names.
  /// Throws Errc::invalid_argument unless 0 < false_alarm < 1.
  float for_templates(size_t templates, float false_alarm) const;

  /// The roster's templates, of which near-duplicates are no further chances.
  size_t chances_in(const Roster& roster) const;
  /// The cosine that this share of pairs of strangers reach, for shares too large for a calibration to list.
  float reached_by(double share) const;

  bool is_estimate() const { return is_estimate_; }
  const Calibration& calibration() const { return calibration_; }

 private:
  Calibration calibration_;
  float pair_threshold_;
  bool is_estimate_ = false;
};

/// So many earlier faces are compared with a new one in a stream, which keeps a camera's memory flat.
inline constexpr size_t kRememberedTracks = 4096;
/// The cosine from which a look continues a track, whatever came between. It depends on no gallery.
float same_face_threshold(const Pack& pack);

}  // namespace l1face
