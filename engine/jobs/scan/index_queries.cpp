#include "engine/jobs/scan/index_queries.h"

#include <set>

#include "engine/core/files.h"
#include "engine/jobs/scan/catalogue.h"
#include "engine/jobs/stored_faces.h"
#include "engine/pipeline/namer.h"
#include "engine/pipeline/thresholds.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;

constexpr int64_t kTemplatesAStranger = 5;

enum class FileState { unchanged, changed, gone };

FileState state_of(const KnownFile& file) {
  try {
    return ScanIndex::stamp_of(file.path) == file.stamp ? FileState::unchanged : FileState::changed;
  } catch (const Error&) {
    return FileState::gone;
  }
}

/// Every path at which a content still is, or else one at which it was: a disk that is not mounted keeps its files.
std::vector<KnownFile> current_files(ScanIndex& index) {
  std::vector<KnownFile> files = index.known_files();
  std::set<std::string> listed;
  std::set<fs::path> present;
  for (const KnownFile& file : files) {
    if (state_of(file) != FileState::unchanged) continue;
    listed.insert(file.fingerprint);
    present.insert(file.path);
  }
  std::erase_if(files, [&](const KnownFile& file) {
    return !present.contains(file.path) && !listed.insert(file.fingerprint).second;
  });
  return files;
}

}  // namespace

Findings find_in_index(const fs::path& index_file, const FaceModels& models, std::span<const float> face,
                       const std::string& label, std::optional<float> threshold, float false_alarm,
                       const WarningSink& warn) {
  ScanIndex index = ScanIndex::open(index_file, embedder_of(models));
  const float needed = threshold.value_or(
      Thresholds(models.pack(), Roster(models.dim())).for_templates(index.track_count(), false_alarm));
  Findings findings{{Subject{label}}};
  for (const auto& [path, stamp, fingerprint] : current_files(index)) {
    FileFindings file{path};
    for (const int64_t scan : index.scans(fingerprint)) {
      for (const TrackRecord& track : index.tracks(scan)) {
        const float score = similarity(face, track.vector);
        if (score < needed) continue;
        file.is_photo = index.summary(scan).is_photo;
        for (const Span& span : track.spans) file.appearances.push_back({0, span.from, span.to, score, track.id});
      }
    }
    join_appearances(file.appearances);
    if (file.appearances.empty()) continue;
    const FileState state = state_of({path, stamp});
    if (state == FileState::changed)
      warn(path.string() + ": has changed since it was scanned, and is left out; scan it again");
    if (state == FileState::gone) warn(path.string() + ": is no longer there; if it has moved, scan its new folder");
    if (state != FileState::changed) findings.files.push_back(std::move(file));
  }
  return findings;
}

std::vector<Template> templates_of_stranger(const fs::path& index_file, const FaceModels& models, int64_t number) {
  ScanIndex index = ScanIndex::open(index_file, embedder_of(models));
  std::vector<Template> templates;
  for (const TrackRecord& track : index.tracks_of_stranger(number, kTemplatesAStranger)) {
    if (track.quality < Namer::kUsableQuality) continue;
    templates.push_back({track.vector, source_of(track.vector), index.crop(track.id)});
  }
  if (!templates.empty()) return templates;
  const std::string label = Subject{std::nullopt, number}.label();
  if (index.tracks_of_stranger(number, 1).empty()) throw file_error(Errc::not_found, index_file, "it has no " + label);
  throw file_error(Errc::invalid_argument, index_file,
                   "every view of " + label + " is too small, blurred or dark to enrol");
}

}  // namespace l1face
