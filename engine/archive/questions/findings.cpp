#include "engine/archive/questions/findings.h"

#include "engine/archive/questions/census.h"
#include "engine/archive/questions/similar_faces.h"
#include "engine/archive/store/file_identity.h"
#include "engine/core/progress.h"

namespace l1face {
namespace {

FileFindings findings_of(const ListedFile& listed) {
  const ScanSummary& summary = listed.scan.summary;
  FileFindings file{
      .path = listed.path, .is_photo = summary.is_photo, .duration = summary.duration, .copies = listed.copies};
  if (!summary.damage.empty()) file.damage = Error(Errc::bad_format, listed.path, summary.damage);
  return file;
}

/// Those of the picture's tracks, in all its scans, that show the face.
FileFaces faces_showing(ScanIndex& index, int64_t picture, const SoughtFace& face) {
  std::vector<MatchedTrack> found;
  const sqlite::Transaction snapshot = index.snapshot();
  for (const StoredScan& scan : index.scans_of(picture)) {
    for (TrackRecord& track : index.ungrouped_tracks(scan.id)) {
      const std::optional<float> score = face.score_if_shown(track.vector, track.traits.clarity);
      if (!score || std::ranges::count(track.decisions, Decision::Kind::is_no_face, &Decision::kind) > 0) continue;
      found.push_back({.id = track.id, .nearest = {{0, *score}}, .spans = std::move(track.spans)});
    }
  }
  return FileFaces(found);
}

}  // namespace

std::optional<std::unordered_set<int64_t>> pictures_with(Catalogue& catalogue, const Selection& wanted) {
  if (wanted.subjects.empty() || wanted.subjects.rbegin()->is_stranger) return std::nullopt;
  std::unordered_set<int64_t> pictures;
  for (const Who person : wanted.subjects) pictures.merge(catalogue.pictures_with(person.id, wanted.maybe));
  return pictures;
}

Findings findings_in(Catalogue& catalogue, std::span<const ListedFile> files, const Selection& wanted,
                     const ProgressSink& progress) {
  Findings findings{.shows_maybe = wanted.maybe};
  const auto possible = pictures_with(catalogue, wanted);
  std::vector<int64_t> scans;
  std::vector<size_t> places;
  std::unordered_set<int64_t> listed;
  for (const ListedFile& file : files) {
    if (!possible || possible->contains(file.scan.picture)) {
      scans.push_back(naming_scan(catalogue.index(), file.scan));
      places.push_back(findings.files.size());
    }
    findings.files.emplace_back(findings_of(file)).is_copy = !listed.insert(file.scan.picture).second;
  }
  Census census;
  catalogue.for_each_scan(scans, progress, [&](size_t i, const FileFaces& faces) {
    FileFindings& file = findings.files[places[i]];
    const std::vector<Row> rows = wanted.rows(faces, catalogue.names());
    file.segments.reserve(rows.size());
    for (const Row& row : rows)
      file.segments.push_back(row.segment(file.is_copy ? census.meet(row.who) : census.count(row, i)));
    return true;
  });

  std::vector<size_t> ranks(census.tallies().size());
  findings.subjects.reserve(ranks.size());
  for (const size_t met : census.ranking()) {
    ranks[met] = findings.subjects.size();
    findings.subjects.push_back(census.tallies()[met].profile(catalogue.names()));
  }
  for (FileFindings& file : findings.files) {
    for (Segment& segment : file.segments) segment.subject = ranks[segment.subject];
  }
  return findings;
}

std::vector<Appearance> appearances_in(Catalogue& catalogue, std::span<const ListedFile> files, const Selection& wanted,
                                       const Page& page, const ProgressSink& progress) {
  std::vector<Appearance> found;
  size_t seen = 0;
  catalogue.for_each_scan(scan_ids(files), progress, [&](size_t i, const FileFaces& faces) {
    for (const Row& row : wanted.rows(faces, catalogue.names())) {
      if (seen++ < page.offset || found.size() == page.limit) continue;
      found.push_back({files[i].path, catalogue.names().name_of(row.who), row.who.is_stranger ? row.who.id : 0,
                       row.from, row.to, row.surest->nearest.score, row.surest->id,
                       catalogue.names().maybe_name_of(row.who)});
    }
    return found.size() < page.limit;
  });
  return found;
}

Findings find_face(ScanIndex& index, const AddedFiles& added, const SoughtFace& face, const std::string& label,
                   const FindOptions& options) {
  Findings findings{{Profile{.name = label}}};
  const std::vector<ListedFile> files = list_files(index, added);
  Steps step(options.progress, files.size());
  for (const ListedFile& listed : files) {
    step();
    const FileFaces faces = faces_showing(index, listed.scan.picture, face);
    if (faces.faces.empty()) continue;
    const FileState state = state_of(listed.path, listed.stamp);
    if (options.warn && state == FileState::changed)
      options.warn(listed.path.string() + ": has changed since it was scanned, and is left out; scan it again");
    if (options.warn && state == FileState::gone)
      options.warn(listed.path.string() + ": is no longer there; if it has moved, scan its new folder");
    if (state == FileState::changed) continue;
    FileFindings& file = findings.files.emplace_back(findings_of(listed));
    for (const Row& row : rows_in(faces, [](const KeptFace& /*any*/) { return std::optional(Who{}); }))
      file.segments.push_back(row.segment(0));
  }
  return findings;
}

}  // namespace l1face
