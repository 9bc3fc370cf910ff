#include "engine/reports/csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/reports/valid_utf8.h"

namespace l1face {
namespace {

constexpr size_t kWriteBytes = 1 << 16;

/// Spreadsheets skip blanks and quotes before the sign, and East Asian ones accept its full-width form.
bool starts_formula(std::string_view text) {
  constexpr std::array<std::string_view, 8> kSigns = {"=", "+", "-", "@", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"};
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n\""), text.size()));
  return std::ranges::any_of(kSigns, [&](std::string_view sign) { return text.starts_with(sign); });
}

std::string cell(std::string_view bytes) {
  // Where the decimal mark is a comma, spreadsheets split at semicolons instead, and then miss our quotes.
  constexpr std::string_view kMayEndCell = ";\t\r\n";
  const std::string text = valid_utf8(bytes);
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool may_start_cell = i == 0 || kMayEndCell.find(text[i - 1]) != std::string_view::npos;
    if (may_start_cell && starts_formula(std::string_view(text).substr(i))) result += '\'';
    if (text[i] == '"') result += '"';
    result += text[i];
  }
  return text.find_first_of(",\";\t\r\n") == std::string::npos ? result : '"' + result + '"';
}

}  // namespace

void write_csv(AtomicFile& out, const Findings& findings) {
  std::string rows = findings.shows_maybe ? "file,person,start,end,score,maybe\r\n" : "file,person,start,end,score\r\n";
  for (const FileFindings& file : findings.files) {
    const std::string path = cell(file.path.native());
    for (const Segment& appearance : file.segments) {
      const Profile& subject = findings.subjects.at(appearance.subject);
      fmt::format_to(std::back_inserter(rows), "{},{},{:.3f},{:.3f},{:.3f}{}\r\n", path, cell(subject.label()),
                     appearance.from, appearance.to, appearance.score,
                     findings.shows_maybe ? ',' + cell(subject.maybe.value_or("")) : "");
      if (rows.size() < kWriteBytes) continue;
      out.write(rows);
      rows.clear();
    }
  }
  out.write(rows);
}

}  // namespace l1face
