
#include "samples/cli/console.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <mutex>
#include <utility>

#include "samples/cli/hints.h"
#include "samples/cli/interrupt.h"

namespace l1face::cli {
namespace {

constexpr auto kRedrawInterval = std::chrono::milliseconds(100);
constexpr int kBarCells = 24;

std::mutex terminal_mutex;
bool bar_is_showing = false;

/// Requires terminal_mutex.
void erase_bar() {
  if (std::exchange(bar_is_showing, false)) std::fputs("\r\033[K", stderr);
}

/// Cells that `text` takes on a terminal: none for a combining accent, two for a CJK character.
size_t terminal_width(std::string_view text) {
  if (std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; })) return text.size();
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  size_t cells = 0;
  std::mbstate_t state{};
  for (const char byte : text) {
    wchar_t character = 0;
    const size_t status = std::mbrtowc(&character, &byte, 1, &state);
    if (status == static_cast<size_t>(-2)) continue;  // More bytes are to come.
    if (status == static_cast<size_t>(-1)) state = {};
    const int width = status == 1 ? wcwidth(character) : 1;
    cells += width < 0 ? 1 : width;
  }
  uselocale(previous);
  return cells;
}

size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// Drops the start of `text` until it fits, since a path's end says the most.
std::string_view last_cells(std::string_view text, size_t cells) {
  while (!text.empty() && (terminal_width(text) > cells || (text.front() & 0xC0) == 0x80)) text.remove_prefix(1);
  return text;
}

std::string bar_with_time_left(double share, double elapsed) {
  std::string bar;
  for (int cell = 0; cell < kBarCells; ++cell) bar += cell < share * kBarCells ? "█" : "░";
  const auto left = static_cast<int64_t>(elapsed * (1 - share) / share + 1);
  return fmt::format("{} {:3.0f}%  {}:{:02} left", bar, 100 * share, left / 60, left % 60);
}

}  // namespace

void print(std::string_view text) {
  const std::lock_guard lock(terminal_mutex);
  static const bool shares_terminal = isatty(STDOUT_FILENO) != 0;
  if (shares_terminal) erase_bar();
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  throw_if_interrupted();  // A reader that has gone away is no error of ours.
  throw system_error("standard output", "cannot write");
}

void note(const std::string& message) {
  const std::lock_guard lock(terminal_mutex);
  erase_bar();
  std::fputs((printable(with_hints(message)) + "\n").c_str(), stderr);
}

void warn(const std::string& message) { note("l1face: warning: " + message); }
void report_error(const std::string& message) { note("l1face: " + message); }

std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    if (code < 0x20 || code == 0x7F) {
      shown += fmt::format("\\x{:02x}", code);
    } else {
      shown += byte;
    }
  }
  return shown;
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void Columns::fit(std::span<const std::string> row) {
  widths_.resize(std::max(widths_.size(), row.size()));
  for (size_t i = 0; i < row.size(); ++i) widths_[i] = std::max(widths_[i], terminal_width(printable(row[i])));
}

void Columns::append(std::span<const std::string> row, std::string& table) const {
  for (size_t i = 0; i < row.size(); ++i) {
    const std::string cell = printable(row[i]);
    table += cell;
    if (i + 1 < row.size()) table.append(widths_[i] - terminal_width(cell) + 2, ' ');
  }
  table += '\n';
}

std::string format_table(const std::vector<std::vector<std::string>>& rows) {
  Columns columns;
  for (const auto& row : rows) columns.fit(row);
  std::string table;
  for (const auto& row : rows) columns.append(row, table);
  return table;
}

Progress::Progress(std::string_view label) : label_(printable(label)) {}

Progress::~Progress() {
  const std::lock_guard lock(terminal_mutex);
  erase_bar();
}

ProgressSink Progress::sink() {
  return [this](double share) {
    throw_if_interrupted();
    update(share, 1);
  };
}

void Progress::update(double done, double total) {
  static const bool on_terminal = isatty(STDERR_FILENO) != 0;
  if (!on_terminal) return;
  const std::lock_guard lock(terminal_mutex);
  const auto now = Clock::now();
  if (now - drawn_ < kRedrawInterval) return;
  drawn_ = now;

  const double elapsed = std::chrono::duration<double>(now - started_).count();
  const std::string status = total > 0 && done > 0 ? bar_with_time_left(std::min(done / total, 1.0), elapsed)
                                                   : fmt::format("{:.0f} s so far", elapsed);
  const size_t columns = terminal_columns();
  const size_t taken = std::min(columns, terminal_width(status) + 3);
  const std::string line = fmt::format("{}  {}", last_cells(label_, columns - taken), status);
  std::fputs(fmt::format("\r{}\033[K", last_cells(line, columns - 1)).c_str(), stderr);
  bar_is_showing = true;
}

}  // namespace l1face::cli
