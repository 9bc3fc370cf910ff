#include "engine/jobs/scan/index_edits.h"

#include "engine/core/files.h"
#include "engine/gallery/person_name.h"
#include "engine/jobs/scan/scan_index.h"
#include "engine/jobs/scan/track_namer.h"
#include "engine/jobs/stored_faces.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;

void for_each_named(ScanIndex& index, std::span<const int64_t> scans, const FaceModels& models,
                    const std::shared_ptr<const Roster>& roster, const std::string& name,
                    const std::function<void(const TrackRecord&, int64_t person)>& visit) {
  const std::string stored_name = canonical_name(name);
  const float usual = TrackNamer(models, roster, {}).threshold();
  TrackNamer namer(models, roster, {.threshold = std::min(usual, index.last_threshold())});
  for (const int64_t scan : scans) {
    const std::vector<TrackRecord> tracks = index.tracks(scan);
    const std::vector<Identity> identities = namer.name(tracks);
    for (size_t i = 0; i < tracks.size(); ++i) {
      if (identities[i].name == stored_name) visit(tracks[i], identities[i].person);
    }
  }
}

}  // namespace

size_t reject_in_index(const fs::path& index_file, const FaceModels& models,
                       const std::shared_ptr<const Roster>& roster, const std::string& name, const fs::path& media,
                       std::optional<double> time) {
  ScanIndex index = ScanIndex::open(index_file, embedder_of(models));
  sqlite::Transaction change = index.change();
  const std::vector<int64_t> scans = index.scans(index.fingerprint(media));
  if (scans.empty())
    throw file_error(Errc::not_found, media, "is not in " + index_file.string() + ", or has changed since");
  size_t count = 0;
  for_each_named(index, scans, models, roster, name, [&](const TrackRecord& track, int64_t person) {
    if (time && (*time < track.extent().from || *time > track.extent().to)) return;
    for (const int64_t mark : roster->marks_of(person)) index.reject(track.id, mark);
    ++count;
  });
  change.commit();
  return count;
}

size_t forget_in_index(const fs::path& index_file, const FaceModels& models,
                       const std::shared_ptr<const Roster>& roster, const std::string& name) {
  ScanIndex index = ScanIndex::open(index_file, embedder_of(models));
  size_t count = 0;
  {
    sqlite::Transaction change = index.change();
    for_each_named(index, index.scans(), models, roster, name, [&](const TrackRecord& track, int64_t /*person*/) {
      index.erase(track.id);
      ++count;
    });
    change.commit();
  }
  index.compact();
  return count;
}

}  // namespace l1face
