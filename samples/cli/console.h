// Results go to standard output; progress, warnings and errors to standard error. Any thread may call these.
#pragma once

#include <l1face/error.h>

#include <chrono>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace l1face::cli {

/// Writes results. Throws if standard output cannot take them.
void print(std::string_view text);
/// Each of these writes one line to standard error, clear of any progress bar.
void note(const std::string& message);
void warn(const std::string& message);
void report_error(const std::string& message);

/// `text` with its control characters spelt out, so that a name can neither break a line nor steer the terminal.
std::string printable(std::string_view text);
/// "1 template", or "2 templates".
std::string counted(size_t count, std::string_view noun);

/// Lines up rows of printable() cells, by their width on a terminal. Every row is fitted before any is appended.
class Columns {
 public:
  void fit(std::span<const std::string> row);
  void append(std::span<const std::string> row, std::string& table) const;

 private:
  std::vector<size_t> widths_;
};

std::string format_table(const std::vector<std::vector<std::string>>& rows);

/// A bar with the time left, shown only on a terminal and erased at the end of its scope.
class Progress {
 public:
  explicit Progress(std::string_view label);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// A `total` of 0 means that it is unknown. Cheap enough to call for every frame.
  void update(double done, double total);
  /// For a job of the library's: it moves this bar, and stops the job after Ctrl-C.
  ProgressSink sink();

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point drawn_ = started_;
};

}  // namespace l1face::cli
