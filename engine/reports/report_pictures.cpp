#include "engine/reports/report_pictures.h"

#include <algorithm>
#include <array>

#include "engine/core/addresses.h"

namespace l1face {
namespace {

/// A guess from the name, which only sets the order: the page finds out by trying.
bool browsers_usually_open(const std::filesystem::path& file) {
  constexpr std::array<std::string_view, 8> kUsual = {".mp4",  ".m4v", ".webm", ".jpg",
                                                      ".jpeg", ".png", ".webp", ".gif"};
  return std::ranges::find(kUsual, lower_case(file.extension().native())) != kUsual.end();
}

}  // namespace

ReportPictures::ReportPictures(const Findings& findings, size_t budget) {
  if (!findings.picture) return;
  const auto half_of_the_rest = [&] { return (spent_ + budget) / 2; };
  const bool all_people = add_portraits(findings, true, budget);
  add_portraits(findings, false, half_of_the_rest());
  const bool all_stills = add_stills(findings, false, budget) && add_stills(findings, true, budget);
  const bool all_strangers = add_portraits(findings, false, budget);  // With what the stills left over.
  incomplete_ = !(all_people && all_stills && all_strangers);
}

size_t ReportPictures::number(int64_t track) const {
  const auto found = numbers_.find(track);
  return found == numbers_.end() ? 0 : found->second;
}

bool ReportPictures::add(const Findings& findings, int64_t track, size_t limit) {
  if (numbers_.contains(track)) return true;
  if (spent_ >= limit) return false;
  const size_t bytes = findings.picture(track).size();
  numbers_[track] = bytes == 0 ? 0 : tracks_.size() + 1;
  spent_ += bytes;
  if (bytes > 0) tracks_.push_back(track);
  return true;
}

bool ReportPictures::add_portraits(const Findings& findings, bool named, size_t limit) {
  for (const Profile& subject : findings.subjects)
    if (subject.name.has_value() == named && !add(findings, subject.best_track, limit)) return false;
  return true;
}

bool ReportPictures::add_stills(const Findings& findings, bool browsers_open, size_t limit) {
  std::vector<const FileFindings*> files;
  for (const FileFindings& file : findings.files)
    if (browsers_usually_open(file.path) == browsers_open) files.push_back(&file);
  for (size_t round = 0; !files.empty(); ++round) {
    std::erase_if(files, [&](const FileFindings* file) { return file->segments.size() <= round; });
    for (const FileFindings* file : files)
      if (!add(findings, file->segments[round].best_track, limit)) return false;
  }
  return true;
}

}  // namespace l1face
