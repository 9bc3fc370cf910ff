#include <l1face/json_lines.h>
#include <l1face/outputs.h>
#include <l1face/reports.h>

#include "engine/core/progress.h"
#include "engine/core/workers.h"
#include "engine/reports/annotated_video.h"
#include "engine/reports/csv.h"
#include "engine/reports/exports.h"
#include "engine/reports/report.h"
#include "engine/reports/webvtt.h"
#include "engine/tags/face_tags.h"

namespace l1face {

struct Reports::State {
  void write_frames(const Findings& findings, const ProgressSink& progress) {
    const double start = files.video ? files.video->settings.from : 0;
    for (size_t i = 0; i < findings.files.size(); ++i) {
      const FileFindings& file = findings.files[i];
      findings.replay(i, [&](const FrameResult& frame) {
        const double share = file.duration > start ? (frame.time - start) / (file.duration - start) : 0;
        if (progress) progress((static_cast<double>(i) + share) / static_cast<double>(findings.files.size()));
        if (json_lines) json_lines->write(json_line(file.path, frame));
        if (video) video->add(frame);
      });
    }
  }

  void write_cuts(const Findings& findings, const ProgressSink& progress) {
    const std::vector<NamedCut> cuts = cuts_in(findings, reel ? files.reel : files.edl, files.passed_over);
    if (edl) {
      write_edl(*edl, files.edl, cuts, files.warn);
      edl->commit();
    }
    if (reel) {
      write_reel(*reel, std::vector<Cut>(cuts.begin(), cuts.end()), progress);
      reel->commit();
    }
  }

  ReportFiles files;
  std::optional<AnnotatedVideo> video;
  std::optional<VideoWriter> reel;
  std::optional<AtomicFile> json_lines, csv, subtitles, page, edl;
};

Reports::Reports(const ReportFiles& files, std::vector<std::filesystem::path> keep)
    : state_(std::make_unique<State>()) {
  state_->files = files;
  const auto claim = [&](const std::filesystem::path& file, Output kind) {
    refuse_to_overwrite(file, keep);
    refuse_to_destroy(file, kind);
    keep.push_back(file);
  };
  const auto open = [&](std::optional<AtomicFile>& output, const std::filesystem::path& file, Output kind) {
    if (file.empty()) return;
    if (file != AtomicFile::kStandardOutput) claim(file, kind);
    output.emplace(file, kind == Output::page ? AtomicFile::kOwnerOnly : AtomicFile::kUsualMode);
  };
  if (files.video) {
    keep.push_back(files.video->source);
    claim(files.video->target, files.video->settings.for_hiding ? Output::hiding_copy : Output::sharp_copy);
    state_->video.emplace(*files.video);
  }
  if (!files.reel.empty()) {
    claim(files.reel, Output::sharp_copy);
    state_->reel.emplace(
        files.reel, VideoWriterOptions{.threads = static_cast<int>(worker_count(files.threads)), .takes_sound = true});
  }
  if (files.blurred && files.blurred->is_one_file()) claim(files.blurred->target, Output::hiding_copy);
  if (files.xmp) require_face_tags();
  if (std::error_code ignored;
      std::filesystem::exists(files.originals, ignored) && !std::filesystem::is_directory(files.originals, ignored))
    throw Error(Errc::invalid_argument, files.originals, "is no folder, so the originals cannot be copied there");
  open(state_->edl, files.edl, Output::edit_list);
  open(state_->json_lines, files.json_lines, Output::json_lines);
  open(state_->csv, files.csv, Output::csv);
  open(state_->subtitles, files.subtitles, Output::subtitles);
  open(state_->page, files.page, Output::page);
}

Reports::Reports(Reports&&) noexcept = default;
Reports& Reports::operator=(Reports&&) noexcept = default;
Reports::~Reports() = default;

void Reports::write(const Findings& findings, const ProgressSink& progress) {
  auto& [files, video, reel, json_lines, csv, subtitles, page, edl] = *state_;
  if ((video || subtitles) && (findings.files.size() != 1 || findings.files.front().is_photo))
    throw Error(Errc::invalid_argument, "subtitles and a copy are of one video at a time");
  if (video && findings.files.front().duration == 0)
    throw Error(Errc::invalid_argument, files.video->source, "has no frame in the time that was asked for");
  const double slow_parts =
      (json_lines || video) + files.xmp + files.blurred.has_value() + reel.has_value() + !files.originals.empty();
  auto next_part = [&, done = 0.0]() mutable {
    ++done;
    return part_of(progress, (done - 1) / slow_parts, done / slow_parts);
  };
  if (json_lines || video) state_->write_frames(findings, next_part());
  if (csv) write_csv(*csv, findings);
  if (subtitles) write_webvtt(*subtitles, findings, findings.files.front());
  // A page that is printed links from the working folder.
  if (page) write_report(*page, files.page == AtomicFile::kStandardOutput ? "-" : files.page, findings, files.index);
  if (video) video->commit();
  for (std::optional<AtomicFile>* output : {&json_lines, &csv, &subtitles, &page}) {
    if (*output) (*output)->commit();
  }
  // These read the files again, and their trouble must not cost the results above.
  if (files.xmp) write_sidecars(findings, files.passed_over, next_part());
  if (files.blurred) write_blurred_copies(findings, files, files.passed_over, next_part());
  if (!files.originals.empty()) copy_originals(findings, files.originals, files.passed_over, next_part());
  if (reel || edl) state_->write_cuts(findings, reel ? next_part() : ProgressSink());
}

}  // namespace l1face
