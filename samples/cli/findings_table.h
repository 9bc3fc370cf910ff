// What `scan` and `find` share in showing their answers.
#pragma once

#include <l1face/findings.h>

#include <span>

namespace l1face::cli {

/// A row for each appearance, or `if_none` if there is none.
void print_appearances(std::span<const Appearance> appearances, const std::string& if_none, bool shows_maybe = false);
void print_appearances(const Findings& findings, const std::string& if_none);
/// A row for each subject.
void print_summary(const Findings& findings, const std::string& if_none);
/// Says so if the answer rests on scans that are older.
void note_older(size_t scans);
/// "-" stands for standard output.
std::filesystem::path file_or_standard_output(const std::filesystem::path& option);

}  // namespace l1face::cli
