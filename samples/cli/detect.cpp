#include <l1face/json_lines.h>
#include <l1face/scan.h>

#include <algorithm>

#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/interrupt.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {

struct DetectArguments {
  std::vector<std::filesystem::path> photos;
  std::optional<float> min_score;
};

Exit detect(const DetectArguments& arguments, Context& context) {
  const Models& models = context.models();
  Progress bar("Detecting");
  Exit exit = Exit::done;
  for (size_t i = 0; i < arguments.photos.size(); ++i) {
    throw_if_interrupted();
    bar.update(static_cast<double>(i), static_cast<double>(arguments.photos.size()));
    const std::filesystem::path& file = arguments.photos[i];
    std::vector<DetectedFace> faces;
    try {
      faces = models.detect(load_photo(file).view(), arguments.min_score.value_or(kDefaultMinConfidence));
      if (!is_photo(file)) warn(file.string() + ": only its first picture is read; `l1face scan` reads all");
    } catch (const Error& error) {
      report_error(Error(error.code(), file, error.cause()).what());
      exit = Exit::failed;
      continue;
    }
    std::ranges::sort(faces, std::greater(), &DetectedFace::confidence);
    print(json_line(file, faces));
  }
  return exit;
}

}  // namespace

void add_detect(Command& program) {
  Command& verb = program.verb("detect", "Find the faces in photos");
  auto& arguments = verb.storage<DetectArguments>();
  verb.argument("PHOTO", arguments.photos, "Photos");
  verb.number("--min-score", arguments.min_score, 0.05F, 1, "The least confidence to report (default: 0.7)");
  verb.footer(
      "Prints a line of JSON for each photo, with every face's box (x, y, width, height), score and five landmarks.\n\n"
      "Example:\n"
      "  l1face detect team.jpg");
  verb.on_run([&arguments](Context& context) { return detect(arguments, context); });
}

}  // namespace l1face::cli
