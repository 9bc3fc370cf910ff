#include <fmt/format.h>

#include <algorithm>

#include "engine/core/files.h"
#include "engine/gallery/person_name.h"
#include "engine/io/media_kind.h"
#include "engine/jobs/results/annotated_video.h"
#include "engine/jobs/results/csv.h"
#include "engine/jobs/results/json_lines.h"
#include "engine/jobs/results/outputs.h"
#include "engine/jobs/results/report.h"
#include "engine/jobs/results/webvtt.h"
#include "engine/jobs/scan/catalogue.h"
#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/findings_table.h"
#include "samples/cli/interrupt.h"
#include "samples/cli/recognition_options.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {
namespace fs = std::filesystem;

constexpr double kFastPresetFps = 5;

struct ScanArguments {
  std::vector<fs::path> inputs;
  fs::path index, jsonl, csv, vtt, video, report;
  std::string from, to, person;
  std::string preset = "full";
  std::optional<float> fps;
  bool blur_unknown = false;
  RecognitionOptions recognition;
};

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

RecordOptions scan_options(const ScanArguments& arguments) {
  if (arguments.blur_unknown && arguments.video.empty()) throw UsageError("--blur-unknown needs --video");
  RecordOptions options{.pipeline = arguments.recognition.pipeline(),
                        .keep_frames = !arguments.index.empty() || !arguments.jsonl.empty() || !arguments.video.empty(),
                        .keep_crops = !arguments.index.empty() || !arguments.report.empty()};
  options.pipeline.find_glimpses = arguments.blur_unknown;
  ReadOptions& read = options.read;
  read.quick = arguments.preset == "fast";
  read.fps = arguments.fps.value_or(read.quick ? kFastPresetFps : 0);
  if (!arguments.from.empty()) read.from = parse_time("--from", arguments.from);
  if (!arguments.to.empty()) read.to = parse_time("--to", arguments.to);
  if (read.to <= read.from) throw UsageError("--to must come after --from");
  return options;
}

class ScanRun {
 public:
  /// Everything that can be refused is, before any work.
  ScanRun(const ScanArguments& arguments, Context& context)
      : arguments_(arguments), context_(context), options_(scan_options(arguments)) {
    for (const auto& [option, file] : {std::pair{"--video", &arguments.video}, {"--vtt", &arguments.vtt}}) {
      if (!file->empty()) require_one_video(option);
    }
    if (arguments.jsonl == "-" && arguments.csv == "-") throw UsageError("only one of --jsonl and --csv can be -");
    list_files();
    roster_ = context.roster();
    check_person();
    claim(arguments.index);
    if (!arguments.video.empty()) {
      claim(arguments.video);
      refuse_to_destroy(arguments.video, Output::video);
      video_.emplace(files_.front(), options_.read, arguments.video, arguments.blur_unknown, context.threads(), warn);
    }
    open(jsonl_, arguments.jsonl);
    open(csv_, arguments.csv);
    open(vtt_, arguments.vtt);
    open(report_, arguments.report);
  }

  Exit run() {
    const FaceModels& models = context_.models();
    ScanIndex index = open_index();
    std::optional<Progress> bar(std::in_place, "Scanning");
    const auto progress = [&](double share) {
      throw_if_interrupted();
      bar->update(share, 1);
    };
    const ArchiveScan scanned = scan_archive(files_, models, roster_, options_, context_.threads(), index, progress);
    bar.emplace("Naming");
    const Catalogue catalogue(index, scanned, models, roster_, options_.pipeline, person_, progress);
    bar.reset();
    if (!scanned.files.empty()) write(catalogue);
    return summarise(scanned, catalogue.findings());
  }

 private:
  /// Strangers' faces reach the disk only if the user has asked for a file that holds them.
  ScanIndex open_index() const {
    if (!arguments_.index.empty()) return ScanIndex::open_or_create(arguments_.index, context_.embedder());
    return ScanIndex::temporary(context_.embedder(), report_ ? sqlite::Scratch::disk : sqlite::Scratch::memory);
  }

  void require_one_video(const std::string& option) const {
    const fs::path& input = arguments_.inputs.front();
    if (arguments_.inputs.size() != 1 || is_folder(input)) throw UsageError(option + " takes one video at a time");
    if (media_kind(input) == MediaKind::photo)
      throw UsageError(input.string() + ": is a photo; " + option + " needs a video");
  }

  void list_files() {
    for (const fs::path& input : arguments_.inputs) {
      if (!is_folder(input)) {
        files_.push_back(input);
        continue;
      }
      const std::vector<fs::path> found = find_media(input, [&](const std::string& problem) {
        warn(problem);
        incomplete_ = true;
      });
      if (found.empty()) warn(input.string() + ": holds no video or photo");
      incomplete_ |= found.empty();
      files_.insert(files_.end(), found.begin(), found.end());
    }
  }

  void check_person() {
    if (arguments_.person.empty()) return;
    person_ = canonical_name(arguments_.person);
    if (!roster_->has(person_)) {
      throw unknown_person(context_.gallery_path(), person_);
    }
  }

  void claim(const fs::path& output) {
    if (output.empty()) return;
    context_.check_output(output, files_);
    refuse_to_overwrite(output, outputs_);
    outputs_.push_back(output);
  }

  void open(std::optional<AtomicFile>& output, const fs::path& file) {
    if (file.empty()) return;
    if (file == "-") {
      output.emplace(AtomicFile::kStandardOutput);
      prints_table_ = false;
      return;
    }
    claim(file);
    refuse_to_destroy(file);
    output.emplace(file);
  }

  void write(const Catalogue& catalogue) {
    const Findings& findings = catalogue.findings();
    Progress bar("Writing");
    for (size_t i = 0; i < findings.files.size() && (jsonl_ || video_); ++i) {
      catalogue.replay(i, [&](const FrameResult& frame) {
        throw_if_interrupted();
        if (jsonl_) jsonl_->write(json_line(findings.files[i].path, frame));
        if (!video_) return;
        video_->add(frame);
        bar.update(frame.time - options_.read.from, findings.files[i].duration - options_.read.from);
      });
    }
    if (video_ && findings.files.front().duration == 0)
      throw file_error(Errc::invalid_argument, files_.front(), "has no frame between --from and --to");
    if (csv_) write_csv(*csv_, findings);
    if (vtt_) write_webvtt(*vtt_, findings, findings.files.front());
    if (report_) write_report(*report_, arguments_.report, findings, arguments_.index);
    if (video_) video_->commit();
    for (std::optional<AtomicFile>* output : {&jsonl_, &csv_, &vtt_, &report_}) {
      if (*output) (*output)->commit();
    }
  }

  Exit summarise(const ArchiveScan& scanned, const Findings& findings) const {
    if (prints_table_ && !scanned.files.empty())
      print(
          findings_table(findings, person_.empty() ? "No faces were found." : printable(person_) + " was not found."));
    size_t damaged = 0;
    for (const FileFindings& file : findings.files) {
      if (file.damage) warn(*file.damage);
      damaged += file.damage ? 1 : 0;
      if (!file.is_photo && file.duration == 0) warn(file.path.string() + ": has no frame between --from and --to");
    }
    for (const std::string& failure : findings.failures) report_error(failure);
    if (!findings.subjects.empty() && roster_->people() == 0)
      note("Nobody is enrolled yet; `l1face enroll` gives faces names.");
    if (!files_.empty() && std::ranges::any_of(arguments_.inputs, is_folder)) {
      note(fmt::format("Files: {}. Decoded now: {}. Damaged: {}. Unreadable: {}.", files_.size(), scanned.decoded,
                       damaged, findings.failures.size()));
      if (arguments_.index.empty()) note("With --index FILE, a scan can be resumed, and asked again in seconds.");
    }
    return incomplete_ || damaged > 0 || !findings.failures.empty() ? Exit::failed : Exit::done;
  }

  const ScanArguments& arguments_;
  Context& context_;
  RecordOptions options_;
  std::vector<fs::path> files_;
  std::vector<fs::path> outputs_;
  std::shared_ptr<const Roster> roster_;
  std::string person_;
  std::optional<AnnotatedVideo> video_;
  std::optional<AtomicFile> jsonl_, csv_, vtt_, report_;
  bool prints_table_ = true;
  bool incomplete_ = false;
};

}  // namespace

void add_scan(Command& program) {
  Command& verb = program.verb("scan", "Say who is in videos, photos or folders of them, and when");
  auto& arguments = verb.storage<ScanArguments>();
  verb.argument("INPUT", arguments.inputs, "Videos, photos and folders");
  verb.option("--index", "FILE", arguments.index, "Keep what is found, faces included, so that no file is read twice");
  verb.option("--jsonl", "FILE", arguments.jsonl,
              "Write every frame's faces as JSON Lines; - prints them instead of the table");
  verb.option("--csv", "FILE", arguments.csv, "Write a row for each appearance; - prints them instead of the table");
  verb.option("--vtt", "FILE", arguments.vtt, "Write one video's names as subtitles");
  verb.option("--report", "FILE.html", arguments.report,
              "Write a page with everyone's picture and each video's timeline");
  verb.option("--video", "FILE", arguments.video, "Write a copy with boxes and names (.mp4, .mov or .mkv)");
  verb.flag("--blur-unknown", arguments.blur_unknown, "In that copy, hide every face that has no name");
  verb.choice("--preset", arguments.preset, {"full", "fast"}, "fast looks at 5 frames a second, and decodes roughly");
  verb.number("--fps", arguments.fps, 0.001F, 1000, "Look at no more frames a second than this");
  verb.option("--from", "TIME", arguments.from, "Start here in each video: seconds, or 1:02:03.5");
  verb.option("--to", "TIME", arguments.to, "Stop here");
  verb.option("--person", "NAME", arguments.person, "Report only this person");
  arguments.recognition.add_to(verb);
  verb.footer(
      "Prints a row for each appearance. People who are not enrolled are \"unknown 1\", \"unknown 2\" and so on.\n\n"
      "Examples:\n"
      "  l1face scan party.mp4 --video named.mp4\n"
      "  l1face scan ~/Videos --index videos.l1x --report videos.html");
  verb.on_run([&arguments](Context& context) { return ScanRun(arguments, context).run(); });
}

}  // namespace l1face::cli
