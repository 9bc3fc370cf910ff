#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/api/internals.h"
#include "engine/archive/reading/recorder.h"
#include "samples/cli/bench.h"
#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/interrupt.h"

namespace l1face::cli {
namespace {

struct Options {
  std::filesystem::path video;
  std::string preset = "full";
  bool json = false;
};

struct Row {
  const char* stage;
  StageTimes::Total total;
};

std::vector<Row> rows_of(const ScanResult& result, double seconds) {
  std::vector<Row> rows{{"decode", {seconds, result.frames}}};  // With the little that no stage books.
  for (size_t i = 0; i < kStageNames.size(); ++i) {
    rows.push_back({kStageNames[i], result.times.stages[i]});
    rows[0].total.seconds -= result.times.stages[i].seconds;
  }
  return rows;
}

std::string report(const ScanResult& result, double seconds, bool json) {
  const auto frames = static_cast<double>(result.frames);
  std::vector<std::vector<std::string>> table{{"STAGE", "SHARE", "MS A FRAME", "CALLS", "MS A CALL"}};
  std::vector<std::string> objects;
  for (const auto& [stage, total] : rows_of(result, seconds)) {
    table.push_back(
        {stage, as_percentage(total.seconds / seconds), fmt::format("{:.3f}", 1e3 * total.seconds / frames),
         fmt::to_string(total.calls),
         fmt::format("{:.3f}", 1e3 * total.seconds / static_cast<double>(std::max<int64_t>(total.calls, 1)))});
    objects.push_back(
        fmt::format(R"("{}": {{"share": {:.4f}, "calls": {}}})", stage, total.seconds / seconds, total.calls));
  }
  if (json) {
    return fmt::format("{{\"frames\": {}, \"fps\": {:.1f}, \"stages\": {{{}}}}}\n", result.frames, frames / seconds,
                       fmt::join(objects, ", "));
  }
  return fmt::format("{} frames at {:.1f} frames/s, on one core\n\n", result.frames, frames / seconds) +
         format_table(table);
}

}  // namespace

void add_bench_scan(Command& bench) {
  Command& verb = bench.verb("scan", "Frames a second on a video, and each stage's share of the time");
  auto& options = verb.storage<Options>();
  verb.argument("VIDEO", options.video, "The video to scan");
  verb.choice("--preset", options.preset, {"full", "fast"}, "As for scan");
  verb.flag("--json", options.json, "Print JSON");
  verb.on_run([&options](Context& context) {
    const FaceModels& models = Internals::networks(context.models());
    const ScanSettings settings{options.preset == "fast" ? Preset::fast : Preset::full};
    const auto start = std::chrono::steady_clock::now();
    const ScanResult result = record_stretch(options.video, models, {settings}, read_options(settings),
                                             [](double) { throw_if_interrupted(); });
    print(
        report(result, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), options.json));
    const std::string& damage = result.stretch.record.summary.damage;
    if (!damage.empty()) warn(options.video.string() + ": " + damage);
    return damage.empty() ? Exit::done : Exit::failed;
  });
}

}  // namespace l1face::cli
