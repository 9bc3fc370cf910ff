#include "samples/cli/recognition_options.h"

#include <fmt/format.h>
#include <l1face/detected_face.h>

namespace l1face::cli {

void RecognitionOptions::add_to(Command& verb) {
  verb.number("--threshold", threshold_, -1, 1,
              "The cosine from which a face gets a name (default: follows from --false-alarm)");
  verb.number("--false-alarm", false_alarm_, 1e-6F, 0.5F,
              fmt::format("The share of other people's faces that may get a name (default: {})", kDefaultFalseAlarm));
  verb.number("--min-face", min_face_, kSmallestMinFace, 10000,
              "The smallest face to look for, in pixels (default: 40, or less in small frames)");
  verb.choice("--match", match_, {"exact", "fast"}, "fast suits galleries of 100,000 faces and more");
}

NamingOptions RecognitionOptions::naming() const {
  return {false_alarm_.value_or(kDefaultFalseAlarm), threshold_,
          match_ == "fast" ? SearchMode::fast : SearchMode::exact};
}

}  // namespace l1face::cli
