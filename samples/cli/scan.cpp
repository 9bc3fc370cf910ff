#include <fmt/format.h>

#include <algorithm>

#include <l1face/archive.h>
#include <l1face/outputs.h>
#include <l1face/person.h>
#include <l1face/scan.h>

#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/findings_table.h"
#include "samples/cli/recognition_options.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {
namespace fs = std::filesystem;

struct ScanArguments {
  std::vector<fs::path> inputs;
  fs::path index, jsonl, csv, vtt, video, report;
  std::string from, to, person;
  std::string preset = "full";
  std::optional<float> fps;
  bool blur_unknown = false;
  bool refresh = false;
  RecognitionOptions recognition;
};

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

ScanSettings settings_of(const ScanArguments& arguments) {
  ScanSettings settings{.preset = arguments.preset == "fast" ? Preset::fast : Preset::full,
                        .fps = arguments.fps.value_or(0),
                        .min_face = arguments.recognition.min_face(),
                        .for_hiding = arguments.blur_unknown};
  if (!arguments.from.empty()) settings.from = parse_time("--from", arguments.from);
  if (!arguments.to.empty()) settings.to = parse_time("--to", arguments.to);
  if (settings.to <= settings.from) throw UsageError("--to must come after --from");
  return settings;
}

void check_usage(const ScanArguments& arguments, const ScanSettings& settings) {
  if (arguments.inputs.empty() && arguments.index.empty())
    throw UsageError("INPUT is required, or --index to answer from");
  if (arguments.inputs.empty() && settings != ScanSettings())
    throw UsageError(
        "--preset, --fps, --from, --to, --min-face and --blur-unknown say how to read an INPUT, and there is none");
  if (arguments.refresh && arguments.index.empty()) throw UsageError("--refresh needs --index");
  if (arguments.blur_unknown && arguments.video.empty()) throw UsageError("--blur-unknown needs --video");
  if (arguments.jsonl == "-" && arguments.csv == "-") throw UsageError("only one of --jsonl and --csv can be -");
  for (const auto& [option, file] : {std::pair{"--video", &arguments.video}, {"--vtt", &arguments.vtt}}) {
    if (file->empty()) continue;
    if (arguments.inputs.size() != 1 || is_folder(arguments.inputs.front()))
      throw UsageError(option + std::string(" takes one video at a time"));
    if (is_photo(arguments.inputs.front()))
      throw UsageError(fmt::format("{}: is a photo; {} needs a video", arguments.inputs.front().string(), option));
  }
}

Archive open_archive(const ScanArguments& arguments, const Gallery& gallery) {
  if (!arguments.index.empty()) return {arguments.index, gallery, arguments.recognition.naming()};
  return Archive::temporary(
      gallery, arguments.recognition.naming(),
      {.keep_frames = !arguments.jsonl.empty() || !arguments.video.empty(), .keep_crops = !arguments.report.empty()});
}

class ScanRun {
 public:
  /// Everything that can be refused is, before any work.
  ScanRun(const ScanArguments& arguments, const ScanSettings& settings, Context& context)
      : arguments_(arguments),
        settings_(settings),
        context_(context),
        gallery_(context.gallery_to_read()),
        archive_(open_archive(arguments, gallery_)),
        files_(archive_.files_in(arguments.inputs, [this](const Error& problem) { pass_over(problem); })),
        reports_(open_reports()) {
    if (!arguments.person.empty()) gallery_.templates(arguments.person);  // Throws if nobody has that name.
  }

  Exit run() {
    const AddResult added = read();
    if (arguments_.inputs.empty() || !added.files.empty()) answer({arguments_.person, added_files(added)});
    return summarise(added);
  }

 private:
  void pass_over(const Error& problem) {
    warn(problem.what());
    is_incomplete_ = true;
  }

  bool writes_files() const {
    return std::ranges::any_of(outputs(), [](const fs::path& output) { return !output.empty(); });
  }

  std::array<fs::path, 5> outputs() const {
    return {arguments_.jsonl, arguments_.csv, arguments_.vtt, arguments_.report, arguments_.video};
  }

  Reports open_reports() {
    std::vector<fs::path> keep = context_.files_to_keep(files_);
    if (!arguments_.index.empty()) {
      refuse_to_overwrite(arguments_.index, keep);
      keep.push_back(arguments_.index);
    }
    ReportFiles files{file_or_standard_output(arguments_.csv),
                      file_or_standard_output(arguments_.jsonl),
                      file_or_standard_output(arguments_.vtt),
                      file_or_standard_output(arguments_.report),
                      {},
                      arguments_.index};
    if (!arguments_.video.empty())
      files.video = {files_.front(), arguments_.video, settings_, context_.options.threads, warn};
    return Reports(files, std::move(keep));
  }

  AddResult read() {
    Progress bar("Scanning");
    if (!arguments_.inputs.empty())
      return archive_.add(files_, {settings_, arguments_.refresh, context_.options.threads, bar.sink()});
    if (arguments_.refresh) return archive_.refresh(context_.options.threads, bar.sink());
    return {.older = archive_.count_older()};
  }

  std::vector<fs::path> added_files(const AddResult& added) const {
    return arguments_.inputs.empty() ? std::vector<fs::path>() : added.files;
  }

  void answer(Query query) {
    std::optional<Progress> bar(std::in_place, "Naming");
    query.progress = bar->sink();
    const std::string if_none =
        query.person.empty() ? "No faces were found." : printable(query.person) + " was not found.";
    if (arguments_.inputs.empty() && !query.person.empty() && !writes_files()) {
      const std::vector<Appearance> rows = archive_.appearances(query);  // It need not list the other files.
      bar.reset();
      return print_appearances(rows, if_none);
    }
    const Findings findings = archive_.findings(query);
    reports_.write(findings, bar.emplace("Writing").sink());
    bar.reset();
    for (const FileFindings& file : findings.files) {
      if (!file.is_photo && file.duration == 0) warn(file.path.string() + ": has no frame between --from and --to");
    }
    has_faces_ = !findings.subjects.empty();
    if (std::ranges::count(outputs(), "-") == 0) print_appearances(findings, if_none);
  }

  Exit summarise(const AddResult& added) const {
    for (const Error& damage : added.damaged) warn(damage.what());
    for (const Error& failure : added.failures) report_error(failure.what());
    if (has_faces_ && gallery_.empty()) note("Nobody is enrolled yet; `l1face enroll` gives faces names.");
    note_older(added.older);
    if (arguments_.refresh && arguments_.inputs.empty()) {
      note(fmt::format("Read again: {}.", counted(added.decoded, "file")));
    } else if (arguments_.refresh || (!files_.empty() && std::ranges::any_of(arguments_.inputs, is_folder))) {
      note(fmt::format("Files: {}. Decoded now: {}. Damaged: {}. Unreadable: {}.",
                       added.files.size() + added.failures.size(), added.decoded, added.damaged.size(),
                       added.failures.size()));
      if (arguments_.index.empty()) note("With --index FILE, a scan can be resumed, and asked again in seconds.");
    }
    return is_incomplete_ || !added.damaged.empty() || !added.failures.empty() ? Exit::failed : Exit::done;
  }

  const ScanArguments& arguments_;
  const ScanSettings& settings_;
  Context& context_;
  bool is_incomplete_ = false;
  bool has_faces_ = false;
  Gallery gallery_;
  Archive archive_;
  std::vector<fs::path> files_;
  Reports reports_;
};

Exit scan(const ScanArguments& arguments, Context& context) {
  const ScanSettings settings = settings_of(arguments);
  check_usage(arguments, settings);
  return ScanRun(arguments, settings, context).run();
}

}  // namespace

void add_scan(Command& program) {
  Command& verb = program.verb("scan", "Say who is in videos, photos or folders of them, and when");
  auto& arguments = verb.storage<ScanArguments>();
  verb.argument("INPUT", arguments.inputs, "Videos, photos and folders. Without any, the index answers by itself",
                Need::optional);
  verb.option("--index", "FILE", arguments.index, "Keep what is found, faces included, so that no file is read twice");
  verb.flag("--refresh", arguments.refresh,
            "Read files again that an older detector, precision or version has scanned");
  verb.option("--jsonl", "FILE", arguments.jsonl,
              "Write every frame's faces as JSON Lines; - prints them instead of the table");
  verb.option("--csv", "FILE", arguments.csv, "Write a row for each appearance; - prints them instead of the table");
  verb.option("--vtt", "FILE", arguments.vtt, "Write one video's names as subtitles");
  verb.option("--report", "FILE.html", arguments.report,
              "Write a page with everyone's picture and each video's timeline");
  verb.option("--video", "FILE", arguments.video, "Write a copy with boxes and names (.mp4, .mov or .mkv)");
  verb.flag("--blur-unknown", arguments.blur_unknown, "In that copy, hide every face that has no name");
  verb.choice("--preset", arguments.preset, {"full", "fast"},
              "fast looks at 5 frames a second, and in photos only for larger faces");
  verb.number("--fps", arguments.fps, 0.001F, 1000, "Look at no more frames a second than this");
  verb.option("--from", "TIME", arguments.from, "Start here in each video: seconds, or 1:02:03.5");
  verb.option("--to", "TIME", arguments.to, "Stop here");
  verb.option("--person", "NAME", arguments.person, "Report only this person");
  arguments.recognition.add_to(verb);
  verb.footer(
      "Prints a row for each appearance. People who are not enrolled are \"unknown 1\", \"unknown 2\" and so on.\n\n"
      "Examples:\n"
      "  l1face scan party.mp4 --video named.mp4\n"
      "  l1face scan ~/Videos --index videos.l1x --report videos.html\n"
      "  l1face scan --index videos.l1x --person Ada");
  verb.on_run([&arguments](Context& context) { return scan(arguments, context); });
}

}  // namespace l1face::cli
