// The score from which a face gets a name. It rises with the gallery, since every template is another chance for a
// stranger to match.
//
//   const Thresholds thresholds(pack, roster);
//   const float threshold = thresholds.for_roster(roster, kDefaultFalseAlarm);
//
// Any number of threads may share one.
#pragma once

#include <l1face/naming.h>

#include "engine/gallery/roster.h"
#include "models/pack.h"

namespace l1face {

/// How far above its mean this share of a normal distribution lies.
double deviations_for(double share);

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

  /// The same for a roster's templates, of which near-duplicates are no further chances.
  float for_roster(const Roster& roster, float false_alarm) const {
    return for_templates(chances_in(roster), false_alarm);
  }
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

/// What `options` say, or else what their false-alarm share comes to for this roster.
float naming_threshold(const Pack& pack, const Roster& roster, const NamingOptions& options = {});

/// So many earlier faces are compared with a new one in a stream, which keeps a camera's memory flat.
inline constexpr size_t kRememberedTracks = 4096;
/// The cosine from which two faces in the footage are one person's, among so many. It depends on no gallery. Faces from
/// one archive are more alike than strangers' photos, so even a few count as kRememberedTracks.
float same_face_threshold(const Pack& pack, size_t among = kRememberedTracks);

}  // namespace l1face
