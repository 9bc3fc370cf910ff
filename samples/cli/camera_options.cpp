#include "samples/cli/camera_options.h"

#include <fmt/format.h>
#include <l1face/outputs.h>

#include <charconv>

#include "samples/cli/console.h"

namespace l1face::cli {
namespace {

/// The `count` numbers of "0.5,1", or nothing.
std::vector<float> numbers_in(std::string_view text, size_t count) {
  std::vector<float> numbers(count);
  for (float& number : numbers) {
    if (&number != numbers.data()) {
      if (!text.starts_with(',')) return {};
      text.remove_prefix(1);
    }
    const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{}) return {};
    text.remove_prefix(static_cast<size_t>(rest - text.data()));
  }
  return text.empty() ? numbers : std::vector<float>();
}

/// A value of the form "[CAMERA=]NUMBERS".
struct CameraValue {
  const char* option;
  const char* expected;  ///< For a complaint.
  size_t count;
  void (*apply)(std::span<const float> numbers, CameraOptions& camera);

  void parse(const std::string& text, std::span<CameraOptions> cameras) const {
    const auto wrong = [&](std::string_view why) { return UsageError(fmt::format("{} {}: {}", option, text, why)); };
    const size_t sign = text.rfind('=');
    if (sign != std::string::npos) {
      const auto named = std::ranges::find(cameras, text.substr(0, sign), &CameraOptions::name);
      if (named == cameras.end() || sign == 0) throw wrong("no camera has that name; give it one with --camera-name");
      cameras = {named, 1};
    }
    const std::vector<float> numbers = numbers_in(std::string_view(text).substr(sign + 1), count);
    if (numbers.empty()) throw wrong(expected);
    try {
      for (CameraOptions& camera : cameras) {
        apply(numbers, camera);
        camera.check();
      }
    } catch (const Error& error) {
      throw wrong(error.what());
    }
  }
};

constexpr CameraValue kZoneValue{"--ignore", "expected X,Y,WIDTH,HEIGHT in shares of the picture, as in 0,0,0.3,1", 4,
                                 [](std::span<const float> box, CameraOptions& camera) {
                                   camera.zones.push_back({box[0], box[1], box[2], box[3]});
                                 }};
constexpr CameraValue kLeaveValue{
    "--leave-after", "expected a number of seconds", 1,
    [](std::span<const float> seconds, CameraOptions& camera) { camera.leave_after = seconds[0]; }};

}  // namespace

void CameraFlags::add_to(Command& verb) {
  verb.repeated("--camera-name", "NAME", names_, "What to call a source. Give one for each, in their order");
  verb.repeated("--ignore", "[NAME=]X,Y,W,H", zones_,
                "Pass over faces in this zone, in shares of the picture. May be repeated");
  verb.repeated("--leave-after", "[NAME=]SECONDS", leave_times_,
                fmt::format("How long someone is out of view before they have left (default: {})", kDefaultLeaveAfter));
  verb.flag("--trust-any-certificate", trusts_any_certificate_,
            "Do not check a camera's certificate, as one that it signed itself");
  verb.repeated("--trust-certificate-of", "NAME", trusted_, "The same for the camera of that name alone");
  verb.option("--history", "FILE", history_, "Keep every visit in this file, with its face, a stranger's too");
  verb.number("--history-days", days_, 1, kMostHistoryDays,
              fmt::format("How long it keeps a visit (default: as before, or {})", kDefaultHistoryDays));
}

std::vector<CameraOptions> CameraFlags::cameras(size_t sources) const {
  if (days_ != 0 && history_.empty()) throw UsageError("--history-days needs --history");
  if (sources == 0 && !(names_.empty() && zones_.empty() && leave_times_.empty()))
    throw UsageError("--camera-name, --ignore and --leave-after need a source");
  if (!names_.empty() && names_.size() != sources) {
    throw UsageError(fmt::format("got {} for {}; give --camera-name once for each, in their order",
                                 counted(names_.size(), "name"), counted(sources, "source")));
  }
  std::vector<CameraOptions> cameras(sources, {.trusts_any_certificate = trusts_any_certificate_});
  for (size_t i = 0; i < names_.size(); ++i) {
    if (names_[i].empty() || std::ranges::count(names_, names_[i]) > 1)
      throw UsageError("--camera-name: each camera needs a name of its own");
    cameras[i].name = names_[i];
    cameras[i].trusts_any_certificate |= std::ranges::count(trusted_, names_[i]) > 0;
    try {
      cameras[i].check();
    } catch (const Error& error) {
      throw UsageError(fmt::format("--camera-name: {}", error.what()));
    }
  }
  for (const std::string& name : trusted_) {
    if (std::ranges::count(names_, name) == 0)
      throw UsageError("--trust-certificate-of " + name + ": no camera has that name");
  }
  for (const std::string& zone : zones_) kZoneValue.parse(zone, cameras);
  for (const bool is_for_one : {false, true}) {  // A camera's own time wins, wherever it stands.
    for (const std::string& time : leave_times_) {
      if ((time.find('=') != std::string::npos) == is_for_one) kLeaveValue.parse(time, cameras);
    }
  }
  return cameras;
}

History CameraFlags::history(const Gallery& gallery, const NamingOptions& naming,
                             std::span<const std::filesystem::path> others, bool has_links) const {
  HistoryOptions options{.naming = naming, .warn = warn};
  if (has_links)
    options.first_visit = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  if (history_.empty()) return History::in_memory(gallery, options);
  if (history_.string().find("://") != std::string::npos) throw UsageError("--history must be a file, not an address");
  refuse_to_overwrite(history_, others);
  if (days_ != 0) options.days = days_;
  History history(gallery, history_, options);
  const double days = history.days().value_or(0);
  note(fmt::format("{}: every visit is kept here for {} {}, with its face", history_.string(), days,
                   days == 1 ? "day" : "days"));
  return history;
}

void SourceReporter::report(const std::string& title, const SourceStatus& status) {
  if (status.message.empty()) {
    if (troubled_.erase(title) > 0 && status.state == SourceState::running) note(title + ": running again");
    return;
  }
  troubled_.insert(title);
  const std::string line = title + ": " + status.line();
  if (status.state != SourceState::ended) return warn(line);
  report_error(line);
  saw_damage_ = true;
}

}  // namespace l1face::cli
