#include "samples/cli/recognition_options.h"

namespace l1face::cli {

void RecognitionOptions::add_to(Command& verb) {
  verb.number("--threshold", threshold_, -1, 1,
              "The cosine from which a face gets a name (default: follows from --false-alarm)");
  verb.number("--false-alarm", false_alarm_, 1e-6F, 0.5F, "The share of strangers who get a name (default: 0.01)");
  verb.number("--min-face", min_face_, kSmallestMinFace, 10000,
              "The smallest face to look for, in pixels (default: 40, or less in small frames)");
  verb.choice("--match", match_, {"exact", "fast"}, "fast suits galleries of 100,000 faces and more");
}

PipelineOptions RecognitionOptions::pipeline() const {
  PipelineOptions options{.threshold = threshold_, .min_face = min_face_};
  if (false_alarm_) options.false_alarm = *false_alarm_;
  if (match_ == "fast") options.search_mode = SearchMode::fast;
  return options;
}

}  // namespace l1face::cli
