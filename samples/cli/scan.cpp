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
  fs::path index, jsonl, csv, vtt, video, report, reel, edl, blurred, copy_to;
  std::string from, to;
  std::vector<std::string> people, exclude;
  std::string preset = "full";
  std::optional<float> fps;
  bool blur_unknown = false;
  bool refresh = false;
  bool together = false;
  bool maybe = false;
  bool summary = false;
  bool xmp = false;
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
                        .for_hiding = arguments.blur_unknown || !arguments.blurred.empty()};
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
        "--preset, --fps, --from, --to, --min-face, --blur-unknown and --blurred say how to read an INPUT, and there "
        "is none");
  if (arguments.copy_to == "-") throw UsageError("--copy-to takes a folder");
  if (!arguments.copy_to.empty() &&
      (arguments.copy_to / "").lexically_normal() == (arguments.blurred / "").lexically_normal())
    throw UsageError("--copy-to would put the sharp originals among the blurred copies; give it another folder");
  if (arguments.refresh && arguments.index.empty()) throw UsageError("--refresh needs --index");
  if (arguments.blur_unknown && arguments.video.empty()) throw UsageError("--blur-unknown needs --video");
  if (arguments.together && arguments.people.size() < 2) throw UsageError("--together needs --person twice or more");
  if (arguments.jsonl == "-" && arguments.csv == "-") throw UsageError("only one of --jsonl and --csv can be -");
  if ((arguments.jsonl == "-" || arguments.csv == "-") + (arguments.edl == "-") + arguments.summary > 1)
    throw UsageError("standard output can take only one of --summary, --csv -, --jsonl - and --edl -");
  if (BlurredCopies{arguments.blurred}.is_one_file() &&
      (arguments.inputs.size() != 1 || is_folder(arguments.inputs.front())))
    throw UsageError("for several inputs, --blurred takes a folder");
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
  const bool needs_boxes = arguments.xmp || !(arguments.jsonl.empty() && arguments.video.empty() &&
                                              arguments.report.empty() && arguments.blurred.empty());
  return Archive::temporary(gallery, arguments.recognition.naming(),
                            {.keep_frames = needs_boxes, .keep_crops = !arguments.report.empty()});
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
        files_(list_inputs()),
        reports_(open_reports()) {
    std::erase(people_, "");
    for (const std::string& person : people_) {
      if (stranger_in(person) == 0) gallery_.templates(person);  // Throws if nobody has that name.
    }
  }

  Exit run() {
    const AddResult added = read();
    if (arguments_.inputs.empty() || !added.files.empty())
      answer(
          {.files = added_files(added), .people = people_, .together = arguments_.together, .maybe = arguments_.maybe});
    return summarise(added);
  }

 private:
  void pass_over(const Error& problem) {
    warn(problem.what());
    is_incomplete_ = true;
  }

  /// Copies from an earlier run are no input, unless their folder is.
  std::vector<fs::path> list_inputs() {
    std::vector<fs::path> files = archive_.files_in(
        arguments_.inputs, [this](const Error& problem) { pass_over(problem); }, {arguments_.exclude, warn});
    for (const fs::path& copies : {arguments_.blurred, arguments_.copy_to}) {
      const auto holds_copies = [&](const fs::path& folder) {
        std::error_code ignored;
        return fs::equivalent(folder, copies, ignored);
      };
      if (!is_folder(copies) || std::ranges::any_of(arguments_.inputs, holds_copies)) continue;
      std::erase_if(files, [&](const fs::path& file) {
        return holds_copies(file.parent_path()) && std::ranges::count(arguments_.inputs, file) == 0;
      });
    }
    return files;
  }

  bool writes_files() const {
    return arguments_.xmp || std::ranges::any_of(outputs(), [](const fs::path& output) { return !output.empty(); });
  }

  std::array<fs::path, 9> outputs() const {
    return {arguments_.jsonl, arguments_.csv, arguments_.vtt,     arguments_.report, arguments_.video,
            arguments_.reel,  arguments_.edl, arguments_.blurred, arguments_.copy_to};
  }

  Reports open_reports() {
    std::vector<fs::path> keep = context_.files_to_keep(files_);
    if (!arguments_.index.empty()) {
      refuse_to_overwrite(arguments_.index, keep);
      keep.push_back(arguments_.index);
    }
    ReportFiles files{.csv = file_or_standard_output(arguments_.csv),
                      .json_lines = file_or_standard_output(arguments_.jsonl),
                      .subtitles = file_or_standard_output(arguments_.vtt),
                      .page = file_or_standard_output(arguments_.report),
                      .index = arguments_.index,
                      .reel = arguments_.reel,
                      .edl = file_or_standard_output(arguments_.edl),
                      .xmp = arguments_.xmp,
                      .threads = context_.options.threads,
                      .warn = warn,
                      .passed_over = [this](const Error& problem) { pass_over(problem); },
                      .originals = arguments_.copy_to};
    if (!arguments_.video.empty()) {
      files.video = {arguments_.inputs.front(), arguments_.video, settings_, context_.options.threads, warn};
      files.video->settings.for_hiding = arguments_.blur_unknown;
    }
    if (!arguments_.blurred.empty()) files.blurred = {arguments_.blurred, settings_};
    return Reports(files, std::move(keep));
  }

  AddResult read() {
    Progress bar("Scanning");
    if (!arguments_.inputs.empty())
      return archive_.add(arguments_.inputs, {.settings = settings_,
                                              .refresh = arguments_.refresh,
                                              .threads = context_.options.threads,
                                              .progress = bar.sink(),
                                              .folders = {arguments_.exclude},
                                              .files = files_});
    if (arguments_.refresh) return archive_.refresh(context_.options.threads, bar.sink());
    return {.older = archive_.count_older(bar.sink())};
  }

  std::vector<fs::path> added_files(const AddResult& added) const {
    return arguments_.inputs.empty() ? std::vector<fs::path>() : added.files;
  }

  void answer(Query query) {
    std::optional<Progress> bar(std::in_place, "Naming");
    query.progress = bar->sink();
    const std::string if_none = words_for_none();
    if (arguments_.inputs.empty() && !people_.empty() && !writes_files() && !arguments_.summary) {
      const std::vector<Appearance> rows = archive_.appearances(query);  // It need not list the other files.
      bar.reset();
      return print_appearances(rows, if_none, arguments_.maybe);
    }
    const Findings findings = archive_.findings(query);
    reports_.write(findings, bar.emplace("Writing").sink());
    bar.reset();
    for (const FileFindings& file : findings.files) {
      if (!file.is_photo && file.duration == 0) warn(file.path.string() + ": has no frame between --from and --to");
    }
    has_faces_ = !findings.subjects.empty();
    if (std::ranges::count(outputs(), "-") > 0) return;
    arguments_.summary ? print_summary(findings, if_none) : print_appearances(findings, if_none);
    const auto doubtful =
        std::ranges::count_if(findings.subjects, [](const Profile& it) { return it.maybe.has_value(); });
    if (doubtful > 0 && !arguments_.maybe)
      note(fmt::format("{} may be someone enrolled; --maybe says who.", counted(doubtful, "stranger")));
  }

  std::string words_for_none() const {
    if (people_.empty()) return "No faces were found.";
    if (people_.size() > 1) return arguments_.together ? "They were not found together." : "None of them was found.";
    const int64_t stranger = stranger_in(people_.front());
    return (stranger != 0 ? label_of({}, stranger) : printable(people_.front())) + " was not found.";
  }

  Exit summarise(const AddResult& added) const {
    for (const Error& folder : added.away) warn(folder.what());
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
  std::vector<std::string> people_ = arguments_.people;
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
  verb.repeated("--exclude", "GLOB", arguments.exclude,
                "In folders, leave out what has such a name or path. May be repeated");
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
  verb.option("--blurred", "FILE|DIR", arguments.blurred,
              "Write copies of videos and photos that hide every face without a name, and draw nothing");
  verb.option("--copy-to", "DIR", arguments.copy_to, "Copy the originals of the rows into this folder");
  verb.option("--reel", "FILE", arguments.reel, "Cut the appearances into one video, with their sound");
  verb.option("--edl", "FILE", arguments.edl, "List the same cuts for an editing program, in CMX 3600");
  verb.flag("--xmp", arguments.xmp, "Write each photo's names to a sidecar beside it, for photo managers");
  verb.choice("--preset", arguments.preset, {"full", "fast"},
              "fast looks at 5 frames a second, and in photos only for larger faces");
  verb.number("--fps", arguments.fps, 0.001F, 1000, "Look at no more frames a second than this");
  verb.option("--from", "TIME", arguments.from, "Start here in each video: seconds, or 1:02:03.5");
  verb.option("--to", "TIME", arguments.to, "Stop here");
  verb.repeated("--person", "NAME", arguments.people,
                "Report only this person, or the stranger with this number. May be repeated");
  verb.flag("--together", arguments.together, "Report only the time in which all of them are on screen");
  verb.flag("--maybe", arguments.maybe, "Also list doubtful matches, marked as such");
  verb.flag("--summary", arguments.summary,
            "Print each person's time on screen, videos and photos, in place of the rows");
  arguments.recognition.add_to(verb);
  verb.footer(
      "Prints a row for each appearance. People who are not enrolled are \"unknown 1\", \"unknown 2\" and so on.\n\n"
      "Examples:\n"
      "  l1face scan party.mp4 --video named.mp4\n"
      "  l1face scan ~/Videos --index videos.l1x --report videos.html\n"
      "  l1face scan --index videos.l1x --person Ada --person Bob --together --reel both.mp4");
  verb.on_run([&arguments](Context& context) { return scan(arguments, context); });
}

}  // namespace l1face::cli
