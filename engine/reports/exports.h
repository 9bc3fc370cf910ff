// What findings become for other programs and other people. Each reads the files again, and hands one that has changed,
// is gone or cannot be written to `passed_over`.
#pragma once

#include <l1face/atomic_file.h>
#include <l1face/reports.h>

#include "engine/media/video/reel.h"

namespace l1face {

/// A stretch of a video in which any of the subjects is on screen.
struct NamedCut : Cut {
  std::vector<std::string> names{};
};

/// Photos give none. Throws Errc::not_found, naming `output`, if there are none at all.
std::vector<NamedCut> cuts_in(const Findings& findings, const std::filesystem::path& output,
                              const ErrorSink& passed_over);
/// CMX 3600. A list has one frame rate and 999 events at most, so `file` may be followed by FILE-2.edl and so on, of
/// which `warn` hears. The caller commits `out`.
void write_edl(AtomicFile& out, const std::filesystem::path& file, std::span<const NamedCut> cuts,
               const WarningSink& warn);
void write_sidecars(const Findings& findings, const ErrorSink& passed_over, const ProgressSink& progress);
void write_blurred_copies(const Findings& findings, const ReportFiles& files, const ErrorSink& passed_over,
                          const ProgressSink& progress);
void copy_originals(const Findings& findings, const std::filesystem::path& folder, const ErrorSink& passed_over,
                    const ProgressSink& progress);

/// With its parents, unless it is there.
void make_folder(const std::filesystem::path& folder);
/// Calls `work` with the place of each file that `is_wanted`, unless it has changed since its scan.
void for_each_unchanged(const Findings& findings, const std::function<bool(const FileFindings&)>& is_wanted,
                        const ErrorSink& passed_over, const std::function<void(size_t)>& work);

}  // namespace l1face
