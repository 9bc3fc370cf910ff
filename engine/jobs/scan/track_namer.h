// Names the recorded tracks of a file by the rules that a pipeline follows, with the whole file as hindsight.
#pragma once

#include "engine/jobs/scan/scan_record.h"
#include "engine/pipeline/namer.h"

namespace l1face {

class TrackNamer {
 public:
  TrackNamer(const FaceModels& models, std::shared_ptr<const Roster> roster, const PipelineOptions& options)
      : roster_(std::move(roster)), namer_(models, roster_, options, times_) {}

  float threshold() const { return namer_.threshold(); }

  /// One identity for each track. Tracks that seem to show one person share their `member`.
  std::vector<Identity> name(std::span<const TrackRecord> tracks);

 private:
  std::shared_ptr<const Roster> roster_;
  StageTimes times_;
  Namer namer_;
};

}  // namespace l1face
