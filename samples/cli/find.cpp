#include <algorithm>

#include "engine/core/files.h"
#include "engine/io/photo.h"
#include "engine/jobs/results/csv.h"
#include "engine/jobs/results/outputs.h"
#include "engine/jobs/scan/index_queries.h"
#include "engine/pipeline/thresholds.h"
#include "engine/vision/detector.h"
#include "engine/vision/embedder.h"
#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/findings_table.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {

struct FindArguments {
  std::filesystem::path photo, index, csv;
  std::optional<float> threshold, false_alarm;
};

Embedding embed_subject(const std::filesystem::path& file, const FaceModels& models) {
  const Image photo = read_photo(file);
  const std::vector<Face> faces = about_file(file, [&] { return Detector(models).detect(photo.view()); });
  if (faces.empty()) throw file_error(Errc::not_found, file, "no face was found");
  if (faces.size() > 1) warn(file.string() + ": holds several faces; the largest is looked for");
  return Embedder(models).embed(
      photo.view(), std::ranges::max(faces, {}, [](const Face& face) { return face.box.area(); }).landmarks);
}

Exit find(const FindArguments& arguments, Context& context) {
  std::optional<AtomicFile> csv;
  if (arguments.csv == "-") {
    csv.emplace(AtomicFile::kStandardOutput);
  } else if (!arguments.csv.empty()) {
    context.check_output(arguments.csv, std::array{arguments.photo, arguments.index});
    refuse_to_destroy(arguments.csv);
    csv.emplace(arguments.csv);
  }
  const Findings findings = find_in_index(
      arguments.index, context.models(), embed_subject(arguments.photo, context.models()), arguments.photo.stem(),
      arguments.threshold, arguments.false_alarm.value_or(Thresholds::kDefaultFalseAlarm), warn);
  if (csv) {
    write_csv(*csv, findings);
    csv->commit();
  }
  if (arguments.csv != "-") print(findings_table(findings, "That face was not found."));
  return Exit::done;
}

}  // namespace

void add_find(Command& program) {
  Command& verb = program.verb("find", "List where a photo's face appears in what you have scanned");
  auto& arguments = verb.storage<FindArguments>();
  verb.argument("PHOTO", arguments.photo, "A photo of the face");
  verb.option("--index", "FILE", arguments.index, "The index that `scan --index` made", Need::required);
  verb.option("--csv", "FILE", arguments.csv, "Write the rows as CSV; - prints them instead of the table");
  verb.number("--threshold", arguments.threshold, -1, 1, "The least cosine (default: follows from --false-alarm)");
  verb.number("--false-alarm", arguments.false_alarm, 1e-6F, 0.5F, "The chance of any wrong row (default: 0.01)");
  verb.footer("Example:\n  l1face find grandma.jpg --index videos.l1x");
  verb.on_run([&arguments](Context& context) { return find(arguments, context); });
}

}  // namespace l1face::cli
