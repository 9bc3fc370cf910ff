#include "engine/jobs/scan.h"

#include <fmt/format.h>

#include "engine/core/files.h"
#include "engine/io/media_kind.h"
#include "engine/io/timecode.h"
#include "engine/jobs/annotated_video.h"
#include "engine/jobs/json_lines.h"
#include "engine/jobs/outputs.h"
#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/interrupt.h"
#include "samples/cli/recognition_options.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {
namespace fs = std::filesystem;

struct ScanArguments {
  std::vector<fs::path> inputs;
  fs::path jsonl;
  fs::path video;
  bool blur_unknown = false;
  RecognitionOptions recognition;
};

class ScanRun {
 public:
  ScanRun(const ScanArguments& arguments, Context& context)
      : arguments_(arguments), context_(context), pipeline_(arguments.recognition.pipeline()) {
    if (arguments.blur_unknown && arguments.video.empty()) throw UsageError("--blur-unknown needs --video");
    pipeline_.find_glimpses = arguments.blur_unknown;
    if (!arguments.video.empty()) open_video();
    if (!arguments.jsonl.empty() && !jsonl_is_printed()) open_jsonl();
    roster_ = context.roster();
  }

  Exit run() {
    bool all_read = true;
    for (const fs::path& input : arguments_.inputs) all_read &= scan(input);
    if (scanned_ == 0) return Exit::failed;
    if (video_) video_->commit();
    if (jsonl_) jsonl_->commit();
    if (!jsonl_is_printed()) print(table_.size() > 1 ? format_table(table_) : "No faces were found.\n");
    if (table_.size() > 1 && roster_->names.empty()) note("Nobody is enrolled yet; `l1face enroll` gives faces names.");
    return all_read ? Exit::done : Exit::failed;
  }

 private:
  bool jsonl_is_printed() const { return arguments_.jsonl == "-"; }

  void open_video() {
    if (arguments_.inputs.size() != 1) throw UsageError("--video takes one input at a time");
    const fs::path& input = arguments_.inputs.front();
    if (media_kind(input) == MediaKind::photo) throw UsageError(input.string() + ": is a photo; --video needs a video");
    context_.check_output(arguments_.video, arguments_.inputs);
    refuse_to_overwrite(arguments_.video, std::array{arguments_.jsonl});
    video_.emplace(input, arguments_.video, arguments_.blur_unknown, context_.threads(), warn);
  }

  void open_jsonl() {
    context_.check_output(arguments_.jsonl, arguments_.inputs);
    refuse_to_overwrite_media(arguments_.jsonl);
    jsonl_.emplace(arguments_.jsonl);
  }

  /// Returns whether all of `input` was read. A bad input does not stop the others, but a failed output does.
  bool scan(const fs::path& input) {
    Progress bar(input.string());
    bool writing = false;
    const auto on_frame = [&](const FrameResult& frame) {
      writing = true;
      write(input, frame);
      writing = false;
    };
    const auto progress = [&](double done, double total) {
      throw_if_interrupted();
      bar.update(done, total);
    };
    try {
      const ScanResult result = scan_file(input, context_.models(), roster_, {pipeline_, on_frame, progress});
      add_to_table(input, result);
      ++scanned_;
      if (result.damage) warn(*result.damage);
      return !result.damage;
    } catch (const Error& error) {
      if (writing || interrupted()) throw;
      report_error(error.what());
      return false;
    }
  }

  void write(const fs::path& input, const FrameResult& frame) {
    throw_if_interrupted();
    if (jsonl_is_printed()) print(json_line(input, frame));
    if (jsonl_) jsonl_->write(json_line(input, frame));
    if (video_) video_->add(frame);
  }

  void add_to_table(const fs::path& input, const ScanResult& result) {
    const auto time = [&](double seconds) { return result.is_photo ? "-" : timecode(seconds); };
    for (const Appearance& seen : result.appearances) {
      table_.push_back({input, who(seen.name, seen.unknown), time(seen.from), time(seen.to),
                        seen.name ? fmt::format("{:.3f}", seen.score) : "-"});
    }
  }

  const ScanArguments& arguments_;
  Context& context_;
  PipelineOptions pipeline_;
  std::shared_ptr<const Roster> roster_;
  std::optional<AnnotatedVideo> video_;
  std::optional<AtomicFile> jsonl_;
  std::vector<std::vector<std::string>> table_{{"FILE", "WHO", "FROM", "TO", "SCORE"}};
  size_t scanned_ = 0;
};

}  // namespace

void add_scan(Command& program) {
  Command& verb = program.verb("scan", "Say who is in videos or photos, and when");
  auto& arguments = verb.storage<ScanArguments>();
  verb.argument("INPUT", arguments.inputs, "Videos and photos");
  verb.option("--jsonl", "FILE", arguments.jsonl,
              "Write every frame's faces as JSON Lines; - prints them instead of the table");
  verb.option("--video", "FILE", arguments.video, "Write a copy with boxes and names (.mp4, .mov or .mkv)");
  verb.flag("--blur-unknown", arguments.blur_unknown, "In that copy, hide every face that has no name");
  arguments.recognition.add_to(verb);
  verb.footer(
      "Prints a row for each appearance. People who are not enrolled are \"unknown 1\", \"unknown 2\" and so on.\n\n"
      "Examples:\n"
      "  l1face scan party.mp4 --video named.mp4\n"
      "  l1face scan *.mp4 *.jpg --jsonl faces.jsonl");
  verb.on_run([&arguments](Context& context) { return ScanRun(arguments, context).run(); });
}

}  // namespace l1face::cli
