#include "samples/cli/findings_table.h"

#include <fmt/format.h>

#include "engine/io/timecode.h"
#include "samples/cli/console.h"

namespace l1face::cli {

std::string findings_table(const Findings& findings, const std::string& if_none) {
  std::vector<std::vector<std::string>> rows{{"FILE", "WHO", "FROM", "TO", "SCORE"}};
  for (const FileFindings& file : findings.files) {
    const auto time = [&](double seconds) { return file.is_photo ? "-" : timecode(seconds); };
    for (const Appearance& seen : file.appearances) {
      const Subject& subject = findings.subjects[seen.subject];
      rows.push_back({file.path, subject.label(), time(seen.from), time(seen.to),
                      subject.name ? fmt::format("{:.3f}", seen.score) : "-"});
    }
  }
  return rows.size() > 1 ? format_table(rows) : if_none + "\n";
}

}  // namespace l1face::cli
