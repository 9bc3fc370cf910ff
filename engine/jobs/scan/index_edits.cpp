#include "engine/jobs/scan/index_edits.h"

#include <algorithm>
#include <set>

#include "engine/core/files.h"
#include "engine/gallery/person_name.h"
#include "engine/jobs/scan/catalogue.h"
#include "engine/jobs/scan/track_namer.h"
#include "engine/jobs/stored_faces.h"
#include "engine/pipeline/thresholds.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;

constexpr int64_t kTemplatesAStranger = 5;

ScanIndex open_index(const fs::path& file, const FaceModels& models) {
  return ScanIndex::open(file, embedder_of(models));
}

/// Calls `visit(track, person)` for each track of `scans` that bears `name`.
template <class Visit>
void for_each_named(ScanIndex& index, std::span<const int64_t> scans, TrackNamer& namer, const std::string& name,
                    Visit visit) {
  const std::string stored_name = canonical_name(name);
  for (const int64_t scan : scans) {
    const std::vector<TrackRecord> tracks = index.tracks(scan);
    const std::vector<Identity> identities = namer.name(tracks);
    for (size_t i = 0; i < tracks.size(); ++i) {
      if (identities[i].name == stored_name) visit(tracks[i], identities[i].person);
    }
  }
}

/// Leaves out a path that is gone if the same content is at another. A disk that is not mounted keeps its files.
std::vector<std::pair<fs::path, std::string>> current_files(ScanIndex& index) {
  auto files = index.known_files();
  std::set<std::string> present;
  std::set<fs::path> gone;
  for (const auto& [path, fingerprint] : files) {
    if (std::error_code ignored; fs::exists(path, ignored)) {
      present.insert(fingerprint);
    } else {
      gone.insert(path);
    }
  }
  std::erase_if(files, [&](const auto& file) { return gone.contains(file.first) && present.contains(file.second); });
  return files;
}

}  // namespace

Findings find_in_index(const fs::path& index_file, const FaceModels& models, std::span<const float> face,
                       const std::string& label, std::optional<float> threshold, float false_alarm) {
  ScanIndex index = open_index(index_file, models);
  const float needed = threshold.value_or(
      Thresholds(models.pack(), Roster(models.dim())).for_templates(index.track_count(), false_alarm));
  Findings findings{{Subject{label}}};
  for (const auto& [path, fingerprint] : current_files(index)) {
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
    if (!file.appearances.empty()) findings.files.push_back(std::move(file));
  }
  return findings;
}

std::vector<Template> templates_of_stranger(const fs::path& index_file, const FaceModels& models, int64_t number) {
  ScanIndex index = open_index(index_file, models);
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

size_t reject_in_index(const fs::path& index_file, const FaceModels& models, std::shared_ptr<const Roster> roster,
                       const std::string& name, const fs::path& media, std::optional<double> time) {
  ScanIndex index = open_index(index_file, models);
  sqlite::Transaction change = index.change();
  const std::vector<int64_t> scans = index.scans(index.fingerprint(media));
  if (scans.empty())
    throw file_error(Errc::not_found, media, "is not in " + index_file.string() + ", or has changed since");
  TrackNamer namer(models, std::move(roster), {});
  size_t count = 0;
  for_each_named(index, scans, namer, name, [&](const TrackRecord& track, int64_t person) {
    if (time && (*time < track.extent().from || *time > track.extent().to)) return;
    index.reject(track.id, person);
    ++count;
  });
  change.commit();
  return count;
}

size_t forget_in_index(const fs::path& index_file, const FaceModels& models, std::shared_ptr<const Roster> roster,
                       const std::string& name) {
  ScanIndex index = open_index(index_file, models);
  TrackNamer namer(models, std::move(roster), {});
  size_t count = 0;
  {
    sqlite::Transaction change = index.change();
    for_each_named(index, index.scans(), namer, name, [&](const TrackRecord& track, int64_t /*person*/) {
      index.erase(track.id);
      ++count;
    });
    change.commit();
  }
  index.compact();
  return count;
}

}  // namespace l1face
