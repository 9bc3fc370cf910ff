#include "samples/cli/findings_table.h"

#include <fmt/format.h>
#include <l1face/atomic_file.h>
#include <l1face/timecode.h>

#include "samples/cli/console.h"

namespace l1face::cli {

std::string appearances_table(std::span<const Appearance> appearances, const std::string& if_none) {
  std::vector<std::vector<std::string>> rows{{"FILE", "WHO", "FROM", "TO", "SCORE"}};
  for (const Appearance& seen : appearances) {
    const auto time = [is_photo = seen.end == 0](double seconds) { return is_photo ? "-" : timecode(seconds); };
    rows.push_back({seen.file, seen.person(), time(seen.start), time(seen.end),
                    seen.name ? fmt::format("{:.3f}", seen.score) : "-"});
  }
  return appearances.empty() ? if_none + "\n" : format_table(rows);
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
