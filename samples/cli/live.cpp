#include <fmt/format.h>

#include <cstdio>
#include <limits>
#include <thread>

#include <l1face/json_lines.h>
#include <l1face/outputs.h>
#include <l1face/watch.h>

#include "samples/cli/camera_options.h"
#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/interrupt.h"
#include "samples/cli/live_window.h"
#include "samples/cli/notices.h"
#include "samples/cli/recognition_options.h"
#include "samples/cli/verbs.h"
#include "samples/server/drawn_zones.h"

namespace l1face::cli {
namespace {
namespace fs = std::filesystem;

constexpr std::chrono::milliseconds kInterruptInterval{50};

struct LiveArguments {
  std::vector<fs::path> sources;
  bool headless = false;
  fs::path jsonl;
  int frames = 0;
  WindowOptions window;
  RecognitionOptions recognition;
  CameraFlags cameras;
  NoticeFlags notices;
};

/// A file that others can follow while it grows. What it held before stays until there is a first line.
class GrowingFile {
 public:
  explicit GrowingFile(fs::path path) : path_(std::move(path)), file_(std::fopen(path_.c_str(), "ae")) {
    if (!file_) throw system_error(path_, "cannot write");
  }

  void write(std::string_view line) {
    if (std::error_code ignored; !std::exchange(begun_, true)) fs::resize_file(path_, 0, ignored);
    if (std::fwrite(line.data(), 1, line.size(), file_.get()) == line.size() && std::fflush(file_.get()) == 0) return;
    throw system_error(path_, "cannot write");
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  fs::path path_;
  std::unique_ptr<std::FILE, Close> file_;
  bool begun_ = false;
};

class LiveRun {
 public:
  LiveRun(const LiveArguments& arguments, Context& context) : arguments_(arguments), context_(context) {
    check_usage();
    sources_.assign(arguments.sources.begin(), arguments.sources.end());
    if (sources_.empty()) sources_ = {"0"};
    camera_options_ =
        server::with_drawn_zones(arguments.cameras.cameras(sources_.size()), sources_, context.zones_file());
    open_outputs();
  }

  Exit run() {
    const Gallery gallery = context_.gallery();
    History history = arguments_.cameras.history(gallery, arguments_.recognition.naming(), other_files_);
    Notices notices(arguments_.notices, history);
    Watch cameras(sources_, history, options(notices));
    notices.start(cameras.titles());
    if (!context_.options.gallery.empty() && !gallery.exists()) {
      note(context_.options.gallery.string() +
           ": no such gallery yet, so everyone is unknown until someone is enrolled");
    }
    const Exit exit = arguments_.headless ? wait_for(cameras) : show(cameras, history);
    cameras.stop();
    return reporter_.saw_damage() ? Exit::failed : exit;
  }

 private:
  bool jsonl_is_printed() const { return arguments_.jsonl == "-"; }
  bool prints_events() const { return arguments_.headless && !jsonl_is_printed(); }

  void check_usage() const {
    const WindowOptions& window = arguments_.window;
    if (arguments_.headless && (!window.screenshot.empty() || window.blur_unknown || window.renderer != "auto")) {
      throw UsageError("--screenshot, --renderer and --blur-unknown need the window, which --headless leaves out");
    }
    if (arguments_.notices.with_camera_events && !prints_events() && arguments_.notices.webhook.empty())
      throw UsageError("--camera-events needs --webhook, or --headless without --jsonl -");
    for (const fs::path& output : {arguments_.jsonl, window.screenshot}) {
      if (output.string().find("://") != std::string::npos)
        throw UsageError("an output must be a file, not an address");
    }
#if !L1FACE_WITH_WINDOW
    if (!arguments_.headless) throw Error(Errc::unsupported, "this build has no window; add --headless");
#endif
  }

  void open_outputs() {
    std::vector<fs::path> inputs = other_files_ = context_.files_to_keep(files_read_by(sources_));
    if (const fs::path& history = arguments_.cameras.history_file(); !history.empty()) inputs.push_back(history);
    if (const fs::path& screenshot = arguments_.window.screenshot; !screenshot.empty()) {
      refuse_to_overwrite(screenshot, inputs);
      refuse_to_destroy(screenshot, arguments_.window.screenshot_kind());
      inputs.push_back(screenshot);
    }
    if (arguments_.jsonl.empty() || jsonl_is_printed()) return;
    refuse_to_overwrite(arguments_.jsonl, inputs);
    refuse_to_destroy(arguments_.jsonl, Output::json_lines);
    jsonl_.emplace(arguments_.jsonl);
  }

  WatchOptions options(Notices& notices) {
    WatchOptions options{.naming = arguments_.recognition.naming(),
                         .min_face = arguments_.recognition.min_face(),
                         .for_hiding = arguments_.window.blur_unknown,
                         .max_frames = arguments_.frames,
                         .warn = warn,
                         .cameras = camera_options_};
    options.on_status = [this, &notices](const std::string& title, const SourceStatus& status) {
      reporter_.report(title, status);
      notices.tell(title, status);
      if (arguments_.notices.with_camera_events && prints_events()) print(json_line(title, status));
    };
    options.on_event = [this, &notices](const Event& event) {
      notices.tell(event);
      if (prints_events()) print(json_line(event));
    };
    if (jsonl_is_printed()) {
      options.on_frame = [](const std::string& title, const LiveFrame& frame) { print(json_line(title, frame)); };
      return options;
    }
    if (jsonl_)
      options.on_frame = [this](const std::string& title, const LiveFrame& frame) {
        jsonl_->write(json_line(title, frame));
      };
    return options;
  }

  static Exit wait_for(const Watch& cameras) {
    while (!cameras.ended() && !interrupted()) std::this_thread::sleep_for(kInterruptInterval);
    return Exit::done;
  }

  Exit show([[maybe_unused]] Watch& cameras, [[maybe_unused]] History& history) const {
#if L1FACE_WITH_WINDOW
    return run_live_window(cameras, history, arguments_.window);
#else
    return Exit::failed;
#endif
  }

  const LiveArguments& arguments_;
  Context& context_;
  std::vector<std::string> sources_;
  std::vector<CameraOptions> camera_options_;
  std::vector<fs::path> other_files_;  ///< That the history must not be.
  std::optional<GrowingFile> jsonl_;
  SourceReporter reporter_;
};

}  // namespace

void add_live(Command& program) {
  Command& verb = program.verb("live", "Name the people whom cameras see, in a window or as events");
  auto& arguments = verb.storage<LiveArguments>();
  verb.argument("SOURCE", arguments.sources,
                "A camera's number or device (default: 0), an rtsp:// or http:// address, a video, or @FILE that holds "
                "an address",
                Need::optional);
  verb.take_config();
  verb.flag("--headless", arguments.headless, "Open no window, and print arrive and leave events as JSON Lines");
  verb.option("--jsonl", "FILE", arguments.jsonl,
              "Write each recognised frame's faces as JSON Lines; - prints them instead of events");
  verb.number("--frames", arguments.frames, 1, std::numeric_limits<int>::max(),
              "Stop after this many recognised frames of each source");
  verb.option("--screenshot", "FILE", arguments.window.screenshot, "Save the window's last picture");
  verb.choice("--renderer", arguments.window.renderer, {"auto", "cuda", "gl"},
              "What turns video into colours (default: cuda if it works)");
  verb.flag("--blur-unknown", arguments.window.blur_unknown, "Hide every face that has no name");
  arguments.cameras.add_to(verb);
  arguments.notices.add_to(verb);
  arguments.recognition.add_to(verb);
  verb.footer(
      "A lost source is retried while the others go on. Enrolments take effect without a restart.\n"
      "Other users can read a command line, so keep an address with a password in a file.\n\n"
      "Examples:\n"
      "  l1face live\n"
      "  l1face live @door.url @garden.url --headless\n"
      "  l1face live @door.url --camera-name Door --ignore 0,0,0.3,1 --history visits.db");
  verb.on_run([&arguments](Context& context) { return LiveRun(arguments, context).run(); });
}

}  // namespace l1face::cli
