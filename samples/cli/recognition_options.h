// The options that say how faces are found and named, for `scan`, `live` and `serve`.
#pragma once

#include <l1face/naming.h>

#include "samples/cli/command.h"

namespace l1face::cli {

class RecognitionOptions {
 public:
  /// Gives `verb` --threshold, --false-alarm, --min-face and --match, which parse into this object.
  void add_to(Command& verb);
  NamingOptions naming() const;
  std::optional<float> min_face() const { return min_face_; }

 private:
  std::optional<float> threshold_;
  std::optional<float> false_alarm_;
  std::optional<float> min_face_;
  std::string match_ = "exact";
};

}  // namespace l1face::cli
