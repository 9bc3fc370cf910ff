#include "samples/cli/findings_table.h"

#include <fmt/format.h>
#include <l1face/archive.h>
#include <l1face/atomic_file.h>
#include <l1face/timecode.h>

#include <algorithm>
#include <array>
#include <utility>

#include "samples/cli/console.h"

namespace l1face::cli {
namespace {

using Row = std::array<std::string, 5>;

std::string who_in(const std::string& label, const std::optional<std::string>& maybe, bool shows_maybe) {
  return maybe && shows_maybe ? fmt::format("{} (maybe {})", label, *maybe) : label;
}

Row row_of(const Appearance& seen, bool shows_maybe) {
  const auto time = [is_photo = seen.end == 0](double seconds) { return is_photo ? "-" : timecode(seconds); };
  return {seen.file, who_in(seen.person(), seen.maybe, shows_maybe), time(seen.start), time(seen.end),
          seen.name || (seen.maybe && shows_maybe) ? fmt::format("{:.3f}", seen.score) : "-"};
}

/// Goes through the appearances twice, since a million rows of text would take more memory than all else.
template <class ForEach>
void print_table(ForEach for_each, const std::string& if_none, bool shows_maybe) {
  constexpr size_t kBytesAWrite = 1 << 16;
  const Row header{"FILE", "WHO", "FROM", "TO", "SCORE"};
  Columns columns;
  columns.fit(header);
  bool is_empty = true;
  for_each([&](const Appearance& seen) {
    columns.fit(row_of(seen, shows_maybe));
    is_empty = false;
  });
  if (is_empty) return print(if_none + "\n");
  std::string text;
  columns.append(header, text);
  for_each([&](const Appearance& seen) {
    columns.append(row_of(seen, shows_maybe), text);
    if (text.size() >= kBytesAWrite) print(std::exchange(text, {}));
  });
  print(text);
}

}  // namespace

void print_appearances(std::span<const Appearance> appearances, const std::string& if_none, bool shows_maybe) {
  print_table([&](const auto& visit) { std::ranges::for_each(appearances, visit); }, if_none, shows_maybe);
}

void print_appearances(const Findings& findings, const std::string& if_none) {
  print_table([&](const auto& visit) { for_each_appearance(findings, visit); }, if_none, findings.shows_maybe);
}

void print_summary(const Findings& findings, const std::string& if_none) {
  if (findings.subjects.empty()) return print(if_none + "\n");
  std::vector<std::vector<std::string>> rows{{"WHO", "ON SCREEN", "VIDEOS", "PHOTOS"}};
  for (const Profile& subject : findings.subjects) {
    const size_t videos = subject.files - subject.photos;
    rows.push_back({who_in(subject.label(), subject.maybe, findings.shows_maybe),
                    videos > 0 ? timecode(subject.seconds) : "-", std::to_string(videos),
                    std::to_string(subject.photos)});
  }
  print(format_table(rows));
}

void note_older(size_t scans) {
  if (scans == 0) return;
  note(
      fmt::format("{} {} older: another detector, precision or version of l1face made {}. `l1face scan --refresh` "
                  "reads such files again.",
                  counted(scans, "stored scan"), scans == 1 ? "is" : "are", scans == 1 ? "it" : "them"));
}

std::filesystem::path file_or_standard_output(const std::filesystem::path& option) {
  return option == "-" ? AtomicFile::kStandardOutput : option;
}

}  // namespace l1face::cli
