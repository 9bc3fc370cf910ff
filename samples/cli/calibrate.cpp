#include <fmt/format.h>

#include <l1face/outputs.h>

#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {
namespace fs = std::filesystem;

struct CalibrateArguments {
  fs::path folder;
  fs::path curves;
};

std::string summarise(const CalibrationResult& result) {
  std::vector<std::vector<std::string>> rows{{"TEMPLATES", "THRESHOLD", "OWN PHOTOS MATCHED", "BASIS"}};
  for (const auto& [templates, threshold, matched, is_measured] : result.thresholds) {
    rows.push_back({std::to_string(templates), fmt::format("{:.3f}", threshold),
                    matched ? fmt::format("{:.1f}%", 100 * *matched) : "-", is_measured ? "measured" : "extrapolated"});
  }
  return fmt::format("{} photos of {} people. To name about {:g}% of strangers:\n\n{}\n", result.photos.size(),
                     result.people, 100 * kDefaultFalseAlarm, format_table(rows)) +
         fmt::format("Most alike, at {:.3f}: {} and {}\nCalibration, used from now on: {}\nError curves: {}\n",
                     result.most_alike_cosine, printable(result.most_alike[0].native()),
                     printable(result.most_alike[1].native()), printable(result.file.native()),
                     printable(result.curves.native()));
}

Exit run_calibrate(const CalibrateArguments& arguments, Context& context) {
  const Models& models = context.models();
  if (!arguments.curves.empty()) refuse_to_overwrite(arguments.curves, context.files_to_keep({}));
  Exit exit = Exit::done;
  const auto left_out = [&](const Error& error) {
    if (error.code() == Errc::no_usable_face) return warn(error.what());
    report_error(error.what());
    exit = Exit::failed;
  };
  Progress bar("Calibrating");
  const CalibrationResult result =
      calibrate(models, arguments.folder, {arguments.curves, context.options.threads, bar.sink(), left_out});
  print(summarise(result));
  note_precision(models.try_int8(result.photos));
  return exit;
}

}  // namespace

void add_calibrate(Command& program) {
  Command& verb = program.verb("calibrate", "Measure the pack on labelled photos, to set its thresholds");
  auto& arguments = verb.storage<CalibrateArguments>();
  verb.argument("DIR", arguments.folder, "Photos of at least 100 people, a sub-folder each");
  verb.option("--curves", "FILE.svg", arguments.curves,
              "Where to draw the error curves (default: beside the calibration's file)");
  verb.footer(
      "Takes the face nearest the centre of each photo, and enrols nobody. The result is kept in your data folder\n"
      "and used with this embedder from then on; delete that file to go back.\n\n"
      "Example:\n"
      "  l1face calibrate labelled/ --curves errors.svg");
  verb.on_run([&arguments](Context& context) { return run_calibrate(arguments, context); });
}

}  // namespace l1face::cli
