#include "engine/jobs/scan/catalogue.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "engine/jobs/scan/stranger_groups.h"
#include "engine/jobs/scan/track_namer.h"

namespace l1face {
namespace {

double seconds_in(Span span, bool is_photo) { return is_photo ? 1 : span.to - span.from; }

/// The strangers of one file who have tracks without a group, in the order in which they come.
std::vector<Newcomer> newcomers_of(size_t file, bool is_photo, std::span<const TrackRecord> tracks,
                                   std::span<const Identity> identities) {
  std::vector<Newcomer> newcomers;
  std::unordered_map<const CastMember*, std::pair<size_t, float>> place_and_quality;
  for (size_t i = 0; i < tracks.size(); ++i) {
    if (identities[i].named()) continue;
    const TrackRecord& track = tracks[i];
    const auto [entry, is_new] = place_and_quality.try_emplace(identities[i].member.get(), newcomers.size(), -1);
    if (is_new) newcomers.push_back({file, track.extent()});
    auto& [place, quality] = entry->second;
    Newcomer& newcomer = newcomers[place];
    newcomer.extent.to = std::max(newcomer.extent.to, track.extent().to);
    if (track.stranger != 0) {
      newcomer.group = track.stranger;
      continue;
    }
    for (const Span& span : track.spans) newcomer.seconds += seconds_in(span, is_photo);
    newcomer.tracks.insert(track.quality > quality ? newcomer.tracks.begin() : newcomer.tracks.end(), track.id);
    if (track.quality > quality && track.quality >= Namer::kUsableQuality) newcomer.vector = track.vector;
    quality = std::max(quality, track.quality);
  }
  std::erase_if(newcomers, [](const Newcomer& newcomer) { return newcomer.tracks.empty(); });
  return newcomers;
}

}  // namespace

void join_appearances(std::vector<Appearance>& appearances) {
  std::ranges::sort(appearances, {},
                    [](const Appearance& seen) { return std::tuple(seen.subject, seen.from, seen.to, seen.score); });
  std::vector<Appearance> joined;
  for (const Appearance& seen : appearances) {
    if (joined.empty() || joined.back().subject != seen.subject || seen.from - joined.back().to > kMaxGapSeconds) {
      joined.push_back(seen);
      continue;
    }
    Appearance& last = joined.back();
    last.to = std::max(last.to, seen.to);
    if (seen.score > last.score) last = {last.subject, last.from, last.to, seen.score, seen.best_track};
  }
  std::ranges::sort(joined, {}, [](const Appearance& seen) { return std::pair(seen.from, seen.subject); });
  appearances = std::move(joined);
}

Catalogue::Catalogue(ScanIndex& index, const ArchiveScan& scanned, const FaceModels& models,
                     const std::shared_ptr<const Roster>& roster, const PipelineOptions& options,
                     const std::string& only, const std::function<void(double)>& progress)
    : index_(index) {
  TrackNamer namer(models, roster, options);
  StrangerGroups groups(index, Thresholds(models.pack(), *roster), models.dim());
  std::set<int64_t> grouped_scans;  // Copies of a file share their scan.
  sqlite::Transaction change = index.change();
  for (const auto& [path, scan] : scanned.files) {
    if (progress) progress(static_cast<double>(files_.size()) / static_cast<double>(scanned.files.size()));
    const ScanSummary summary = index.summary(scan);
    findings_.files.push_back({path, summary.is_photo, summary.duration});
    if (!summary.damage.empty()) findings_.files.back().damage = path.string() + ": " + summary.damage;
    std::vector<TrackRecord> tracks = index.tracks(scan);
    const std::vector<Identity> identities = namer.name(tracks);
    if (only.empty() && grouped_scans.insert(scan).second) {
      for (Newcomer& newcomer : newcomers_of(files_.size(), summary.is_photo, tracks, identities))
        groups.add(std::move(newcomer));
    }
    File& file = files_.emplace_back(File{scan});
    for (size_t i = 0; i < tracks.size(); ++i) {
      file.entries.push_back({tracks[i].id, tracks[i].number, identities[i].person, tracks[i].stranger,
                              identities[i].score, tracks[i].quality, std::move(tracks[i].spans)});
    }
  }
  const std::unordered_map<int64_t, int64_t> numbers = groups.finish();
  index.set_last_threshold(namer.threshold());
  change.commit();
  for (File& file : files_) {
    for (Entry& entry : file.entries) {
      if (const auto found = numbers.find(entry.id); found != numbers.end()) entry.stranger = found->second;
    }
  }
  findings_.failures = scanned.failures;
  findings_.picture = [&index](int64_t track) { return index.crop(track).value_or(StoredCrop{}).jpeg; };
  list_subjects(*roster, only);
  order_subjects();
  list_appearances();
}

void Catalogue::list_subjects(const Roster& roster, const std::string& only) {
  struct Tally {
    size_t last_file = SIZE_MAX;
    float best_quality = -1;
  };
  std::unordered_map<int64_t, size_t> subject_of;  // By person, or by minus a stranger's number.
  std::vector<Tally> tallies;
  for (size_t f = 0; f < files_.size(); ++f) {
    for (Entry& entry : files_[f].entries) {
      const bool named = entry.person != Index::kNoId;
      if (!only.empty() && (!named || roster.name(entry.person) != only)) continue;
      const auto [found, is_new] = subject_of.try_emplace(named ? entry.person : -entry.stranger, tallies.size());
      if (is_new) {
        findings_.subjects.push_back(named ? Subject{std::string(roster.name(entry.person))}
                                           : Subject{std::nullopt, entry.stranger});
        tallies.emplace_back();
      }
      entry.subject = found->second;
      Subject& subject = findings_.subjects[entry.subject];
      Tally& tally = tallies[entry.subject];
      for (const Span& span : entry.spans) subject.seconds += seconds_in(span, findings_.files[f].is_photo);
      if (std::exchange(tally.last_file, f) != f) ++subject.files;
      if (entry.quality > tally.best_quality) subject.best_track = entry.id;
      tally.best_quality = std::max(tally.best_quality, entry.quality);
    }
  }
}

void Catalogue::order_subjects() {
  std::vector<Subject> subjects = std::move(findings_.subjects);
  std::vector<size_t> order(subjects.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, {}, [&](size_t i) { return std::tuple(!subjects[i].name, -subjects[i].seconds, subjects[i].unknown, i); });
  std::vector<size_t> place(order.size());
  findings_.subjects.clear();
  for (const size_t i : order) {
    place[i] = findings_.subjects.size();
    findings_.subjects.push_back(std::move(subjects[i]));
  }
  for (File& file : files_) {
    for (Entry& entry : file.entries) {
      if (entry.subject != kLeftOut) entry.subject = place[entry.subject];
    }
  }
}

void Catalogue::list_appearances() {
  for (size_t f = 0; f < files_.size(); ++f) {
    std::vector<Appearance>& appearances = findings_.files[f].appearances;
    for (const Entry& entry : files_[f].entries) {
      if (entry.subject == kLeftOut) continue;
      for (const Span& span : entry.spans)
        appearances.push_back({entry.subject, span.from, span.to, entry.score, entry.id});
    }
    join_appearances(appearances);
  }
}

void Catalogue::replay(size_t file, const Pipeline::Sink& sink) const {
  const std::vector<Entry>& entries = files_.at(file).entries;
  index_.replay(files_[file].scan, [&](FrameResult& frame) {
    for (const TrackedFace& face : std::exchange(frame.faces, {})) {
      const auto entry = std::ranges::lower_bound(entries, face.track, {}, &Entry::number);
      const bool is_recorded = entry != entries.end() && entry->number == face.track;
      if (is_recorded && entry->subject != kLeftOut) {
        const Subject& subject = findings_.subjects[entry->subject];
        frame.faces.push_back({face.track, face.box, subject.name, subject.unknown, entry->score});
      } else {
        frame.glimpses.push_back(face.box);  // Left out or forgotten, but still to be hidden.
      }
    }
    sink(frame);
  });
}

}  // namespace l1face
