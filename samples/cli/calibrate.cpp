#include "engine/jobs/people/calibrate.h"

#include <fmt/format.h>

#include "engine/core/files.h"
#include "engine/jobs/people/embed_photos.h"
#include "engine/jobs/people/enroll.h"
#include "engine/jobs/people/error_curves.h"
#include "engine/jobs/results/outputs.h"
#include "models/pack_file.h"
#include "models/user_settings.h"
#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/interrupt.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {
namespace fs = std::filesystem;

struct CalibrateArguments {
  fs::path folder;
  fs::path curves;
};

struct LabelledPhotos {
  std::vector<fs::path> photos;  ///< One for each face.
  std::vector<LabelledFace> faces;
  size_t unread = 0;
};

LabelledPhotos embed_people(std::span<const PersonFiles> people, Context& context) {
  std::vector<fs::path> photos;
  std::vector<size_t> owners;
  for (size_t person = 0; person < people.size(); ++person) {
    photos.insert(photos.end(), people[person].files.begin(), people[person].files.end());
    owners.resize(photos.size(), person);
  }
  LabelledPhotos found;
  const FaceModels& models = context.models();
  Progress bar("Embedding");
  embed_photos(photos, models, FaceChoice::central, context.threads(), [&](size_t i, const PhotoEmbedding& result) {
    throw_if_interrupted();
    bar.update(static_cast<double>(i + 1), static_cast<double>(photos.size()));
    if (result.error) {
      report_error(result.error->what());
      ++found.unread;
    } else if (result.faces == 0) {
      warn(photos[i].string() + ": no face was found, so it is left out");
    } else {
      found.photos.push_back(photos[i]);
      found.faces.push_back({owners[i], result.vector});
    }
  });
  return found;
}

PairScores compare_all(std::span<const LabelledFace> faces) {
  Progress bar("Comparing");
  return score_pairs(faces, [&](double share) {
    throw_if_interrupted();
    bar.update(share, 1);
  });
}

std::string summarise(const PairScores& scores, const Thresholds& thresholds) {
  std::vector<std::vector<std::string>> rows{{"TEMPLATES", "THRESHOLD", "OWN PHOTOS MATCHED", "BASIS"}};
  // At 1%, one template needs the first cosine, and ten times as many the next.
  size_t templates = 1;
  for (size_t row = 0; row <= 6; ++row, templates *= 10) {
    const float threshold = thresholds.for_templates(templates, Thresholds::kDefaultFalseAlarm);
    rows.push_back(
        {std::to_string(templates), fmt::format("{:.3f}", threshold),
         scores.same_person.empty() ? "-" : fmt::format("{:.1f}%", 100 * scores.same_person.share_from(threshold)),
         row < measurable_cosines(scores.people) ? "measured" : "extrapolated"});
  }
  return fmt::format("{} photos of {} people. To name about 1% of strangers:\n\n{}\n", scores.faces, scores.people,
                     format_table(rows));
}

Exit run_calibrate(const CalibrateArguments& arguments, Context& context) {
  const std::vector<PersonFiles> people = people_in(arguments.folder);
  if (people.size() < kMinPeopleToCalibrate) {
    throw file_error(Errc::invalid_argument, arguments.folder,
                     fmt::format("calibrating needs at least {} people, a sub-folder each, and it holds {}",
                                 kMinPeopleToCalibrate, people.size()));
  }
  const Pack& pack = context.models().pack();
  const fs::path file = user_calibration_file(pack);
  std::optional<AtomicFile> curves;  // A bad place for the user's file shows before the work.
  if (!arguments.curves.empty()) {
    context.check_output(arguments.curves, {&file, 1});
    refuse_to_destroy(arguments.curves);
    curves.emplace(arguments.curves);
  }

  const LabelledPhotos found = embed_people(people, context);
  const PairScores scores = compare_all(found.faces);
  Calibration calibration;
  try {
    calibration = calibrate(scores);
  } catch (const Error& error) {
    throw file_error(error.code(), arguments.folder, error.what());
  }
  const Thresholds thresholds(calibration, pack.pair_threshold);
  save_calibration(file, calibration);
  const fs::path curves_file = curves ? arguments.curves : fs::path(file).replace_extension(".svg");
  if (!curves) curves.emplace(curves_file);
  curves->write(draw_error_curves(scores, thresholds));
  curves->commit();

  const FacePair& closest = scores.closest_strangers;
  print(summarise(scores, thresholds));
  print(fmt::format("Most alike, at {:.3f}: {} and {}\nCalibration, used from now on: {}\nError curves: {}\n",
                    closest.cosine, printable(found.photos[closest.first].native()),
                    printable(found.photos[closest.second].native()), printable(file.native()),
                    printable(curves_file.native())));
  context.try_int8(found.photos, false);
  return found.unread == 0 ? Exit::done : Exit::failed;
}

}  // namespace

void add_calibrate(Command& program) {
  Command& verb = program.verb("calibrate", "Measure the pack on labelled photos, to set its thresholds");
  auto& arguments = verb.storage<CalibrateArguments>();
  verb.argument("DIR", arguments.folder, "Photos of at least 100 people, a sub-folder each");
  verb.option("--curves", "FILE.svg", arguments.curves, "Where to draw the error curves (default: by the calibration)");
  verb.footer(
      "Takes the face nearest the centre of each photo, and enrols nobody. The result is kept in your data folder\n"
      "and used with this embedder from then on; delete that file to go back.\n\n"
      "Example:\n"
      "  l1face calibrate labelled/ --curves errors.svg");
  verb.on_run([&arguments](Context& context) { return run_calibrate(arguments, context); });
}

}  // namespace l1face::cli
