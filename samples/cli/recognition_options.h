// The options that say how faces are found and named, for every verb that runs a pipeline.
#pragma once

#include "engine/pipeline/pipeline.h"
#include "samples/cli/command.h"

namespace l1face::cli {

class RecognitionOptions {
 public:
  /// Gives `verb` --threshold, --false-alarm, --min-face and --match, which parse into this object.
  void add_to(Command& verb);
  /// What the user asked for, and defaults for the rest.
  PipelineOptions pipeline() const;

 private:
  std::optional<float> threshold_;
  std::optional<float> false_alarm_;
  std::optional<float> min_face_;
  std::string match_ = "exact";
};

}  // namespace l1face::cli
