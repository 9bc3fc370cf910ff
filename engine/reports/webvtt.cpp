#include "engine/reports/webvtt.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/reports/valid_utf8.h"

namespace l1face {
namespace {

int64_t milliseconds(double seconds) { return std::llround(std::max(seconds, 0.0) * 1000); }

std::string timestamp(int64_t ms) {
  return fmt::format("{:02}:{:02}:{:02}.{:03}", ms / 3'600'000, ms / 60'000 % 60, ms / 1000 % 60, ms % 1000);
}

/// One line that holds no tag, no entity and no `-->`.
std::string cue_text(std::string_view name) {
  std::string text;
  for (const char c : valid_utf8(name)) {
    switch (c) {
      case '&':
        text += "&amp;";
        break;
      case '<':
        text += "&lt;";
        break;
      case '>':
        text += "&gt;";
        break;
      default:
        text += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return text;
}

/// Maps each moment at which the people on screen change to their names from then on. The last one has none.
std::map<int64_t, std::string> captions(const Findings& findings, const FileFindings& video) {
  struct Step {
    size_t subject;
    int change;
  };
  std::map<int64_t, std::vector<Step>> steps;
  for (const Segment& appearance : video.segments) {
    steps[milliseconds(appearance.from)].push_back({appearance.subject, +1});
    steps[milliseconds(appearance.to)].push_back({appearance.subject, -1});
  }

  std::map<int64_t, std::string> result;
  std::map<size_t, int> on_screen;
  for (const auto& [time, steps_now] : steps) {
    for (const Step& step : steps_now) on_screen[step.subject] += step.change;
    std::erase_if(on_screen, [](const auto& entry) { return entry.second == 0; });
    std::string names;
    for (const auto& [subject, count] : on_screen) {
      if (!names.empty()) names += " \u00B7 ";
      names += cue_text(findings.subjects.at(subject).label());
    }
    if (result.empty() || result.rbegin()->second != names) result.emplace(time, std::move(names));
  }
  return result;
}

}  // namespace

void write_webvtt(AtomicFile& out, const Findings& findings, const FileFindings& video) {
  std::string text = "WEBVTT\n\n";
  int64_t since = 0;
  std::string showing;
  for (auto& [time, names] : captions(findings, video)) {
    if (!showing.empty()) text += fmt::format("{} --> {}\n{}\n\n", timestamp(since), timestamp(time), showing);
    since = time;
    showing = std::move(names);
  }
  out.write(text);
}

}  // namespace l1face
