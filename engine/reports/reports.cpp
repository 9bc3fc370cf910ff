#include <l1face/json_lines.h>
#include <l1face/outputs.h>
#include <l1face/reports.h>

#include "engine/reports/annotated_video.h"
#include "engine/reports/csv.h"
#include "engine/reports/report.h"
#include "engine/reports/webvtt.h"

namespace l1face {

struct Reports::State {
  void write_frames(const Findings& findings, const ProgressSink& progress) {
    const double start = files.video ? files.video->settings.from : 0;
    for (size_t i = 0; i < findings.files.size() && (json_lines || video); ++i) {
      const FileFindings& file = findings.files[i];
      findings.replay(i, [&](const FrameResult& frame) {
        const double share = file.duration > start ? (frame.time - start) / (file.duration - start) : 0;
        if (progress) progress((static_cast<double>(i) + share) / static_cast<double>(findings.files.size()));
        if (json_lines) json_lines->write(json_line(file.path, frame));
        if (video) video->add(frame);
      });
    }
  }

  ReportFiles files;
  std::optional<AnnotatedVideo> video;
  std::optional<AtomicFile> json_lines, csv, subtitles, page;
};

Reports::Reports(const ReportFiles& files, std::vector<std::filesystem::path> keep)
    : state_(std::make_unique<State>()) {
  state_->files = files;
  const auto claim = [&](const std::filesystem::path& file, Output kind) {
    refuse_to_overwrite(file, keep);
    refuse_to_destroy(file, kind);
    keep.push_back(file);
  };
  const auto open = [&](std::optional<AtomicFile>& output, const std::filesystem::path& file) {
    if (file.empty()) return;
    if (file != AtomicFile::kStandardOutput) claim(file, Output::data);
    output.emplace(file);
  };
  if (files.video) {
    keep.push_back(files.video->source);
    claim(files.video->target, Output::video);
    state_->video.emplace(*files.video);
  }
  open(state_->json_lines, files.json_lines);
  open(state_->csv, files.csv);
  open(state_->subtitles, files.subtitles);
  open(state_->page, files.page);
}

Reports::Reports(Reports&&) noexcept = default;
Reports& Reports::operator=(Reports&&) noexcept = default;
Reports::~Reports() = default;

void Reports::write(const Findings& findings, const ProgressSink& progress) {
  auto& [files, video, json_lines, csv, subtitles, page] = *state_;
  if ((video || subtitles) && (findings.files.size() != 1 || findings.files.front().is_photo))
    throw Error(Errc::invalid_argument, "subtitles and a copy are of one video at a time");
  if (video && findings.files.front().duration == 0)
    throw Error(Errc::invalid_argument, files.video->source, "has no frame between --from and --to");
  state_->write_frames(findings, progress);
  if (csv) write_csv(*csv, findings);
  if (subtitles) write_webvtt(*subtitles, findings, findings.files.front());
  // A page that is printed links from the working folder.
  if (page) write_report(*page, files.page == AtomicFile::kStandardOutput ? "-" : files.page, findings, files.index);
  if (video) video->commit();
  for (std::optional<AtomicFile>* output : {&json_lines, &csv, &subtitles, &page}) {
    if (*output) (*output)->commit();
  }
}

}  // namespace l1face
