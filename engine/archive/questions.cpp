#include "engine/archive/questions.h"

#include <algorithm>
#include <numeric>

#include "engine/archive/file_identity.h"
#include "engine/core/progress.h"
#include "engine/identity/thresholds.h"

namespace l1face {
namespace {
using Groups = Catalogue::Groups;

Groups groups_for(const Selection& wanted) { return wanted.needs_groups() ? Groups::included : Groups::left_out; }

/// Requires joined segments.
std::vector<Segment> while_together(const std::vector<Segment>& segments, size_t subjects) {
  std::map<size_t, std::vector<Span>> by_subject;
  for (const Segment& seen : segments) by_subject[seen.subject].push_back({seen.from, seen.to});
  if (by_subject.size() < subjects) return {};
  std::vector<std::vector<Span>> spans;
  spans.reserve(subjects);
  for (auto& [subject, own] : by_subject) spans.push_back(std::move(own));
  return cut_to(segments, shared_time(spans));
}

void sort_by_start(std::vector<Segment>& segments, std::span<const Subject> subjects) {
  std::ranges::sort(segments, {}, [&](const Segment& seen) {
    return std::tie(seen.from, subjects[seen.subject].unknown, subjects[seen.subject].name);
  });
}

/// Everyone who has been met so far in going through the files.
class SubjectTable {
 public:
  SubjectTable(const Roster& roster, const Selection& wanted) : roster_(roster), wanted_(wanted) {}

  /// Counts one file's tracks, and returns its segments.
  std::vector<Segment> add_file(std::span<const MatchedTrack> tracks) {
    std::vector<Segment> segments;
    for (const MatchedTrack& track : tracks) {
      if (!wanted_.has(track)) continue;
      const size_t subject = meet(track);
      for (const Span& span : track.spans)
        segments.push_back({subject, span.from, span.to, track.nearest.score, track.id});
    }
    join_segments(segments, subjects);
    if (wanted_.together) sort_by_start(segments = while_together(segments, wanted_.size()), subjects);
    ++files_;
    for (const Segment& seen : segments) {
      Subject& subject = subjects[seen.subject];
      subject.seconds += seen.to - seen.from;
      if (std::exchange(tallies_[seen.subject].last_file, files_) == files_) continue;
      ++subject.files;
      if (seen.to == 0) ++subject.photos;
    }
    return segments;
  }

  std::vector<Subject> subjects;  ///< In the order in which they were met.

 private:
  struct Tally {
    size_t last_file = 0;
    float best_worth = -1;
  };

  /// Returns the place of the track's subject.
  size_t meet(const MatchedTrack& track) {
    const auto [entry, is_new] = places_.try_emplace(track.named() ? track.person : -track.group, subjects.size());
    if (is_new) {
      subjects.push_back(track.named() ? Subject{std::string(roster_.name(track.person))}
                                       : Subject{std::nullopt, track.group});
      tallies_.emplace_back();
    }
    Subject& subject = subjects[entry->second];
    float& best_worth = tallies_[entry->second].best_worth;
    if (track.worth() > best_worth) subject.best_track = track.id;
    best_worth = std::max(best_worth, track.worth());
    subject.is_recognisable = (subject.is_recognisable && !is_new) || track.named() || track.is_comparable();
    return entry->second;
  }

  const Roster& roster_;
  const Selection& wanted_;
  size_t files_ = 0;
  std::vector<Tally> tallies_;
  std::unordered_map<int64_t, size_t> places_;  ///< By person, or by minus a stranger's number.
};

/// Puts `subjects` into `findings` in their order, and renumbers its segments.
void order_subjects(std::vector<Subject> subjects, Findings& findings) {
  std::vector<size_t> order(subjects.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) {
    const Subject& subject = subjects[i];
    const double weight = subject.seconds + static_cast<double>(subject.photos);  // A photo weighs as much as a second.
    return std::tuple(!subject.name, !subject.is_recognisable, -weight, subject.unknown, i);
  });
  std::vector<size_t> place(order.size());
  for (const size_t i : order) {
    if (subjects[i].files == 0) continue;  // They were never there with the others.
    place[i] = findings.subjects.size();
    findings.subjects.push_back(std::move(subjects[i]));
  }
  for (FileFindings& file : findings.files) {
    for (Segment& segment : file.segments) segment.subject = place[segment.subject];
  }
}

FileFindings findings_of(const std::filesystem::path& path, const ScanSummary& summary) {
  FileFindings file{path, summary.is_photo, summary.duration};
  if (!summary.damage.empty()) file.damage = Error(Errc::bad_format, path, summary.damage);
  return file;
}

/// The part of a track that has this moment, or had it last. Null if the track is not shown.
const MatchedTrack* part_at(std::span<const MatchedTrack> tracks, int64_t number, double time) {
  const MatchedTrack* found = nullptr;
  double since = 0;
  for (const MatchedTrack& part : std::ranges::equal_range(tracks, number, {}, &MatchedTrack::number)) {
    const auto next = std::ranges::upper_bound(part.spans, time, {}, &Span::from);
    if (next == part.spans.begin() || (found != nullptr && std::prev(next)->from < since)) continue;
    found = &part;
    since = std::prev(next)->from;
  }
  return found;
}

/// Of its tallest box. Infinite if the index keeps no frames.
float height_of(ScanIndex& index, int64_t scan, int64_t number) {
  std::optional<float> height;
  index.frames(scan)([&](const StoredFrame& frame) {
    for (const StoredBox& box : frame.boxes) {
      if (box.track == number) height = std::max(height.value_or(0), box.box.height);
    }
  });
  return height.value_or(std::numeric_limits<float>::infinity());
}

}  // namespace

void join_segments(std::vector<Segment>& segments, std::span<const Subject> subjects) {
  std::ranges::sort(segments, {},
                    [](const Segment& seen) { return std::tuple(seen.subject, seen.from, seen.to, seen.score); });
  std::vector<Segment> joined;
  for (const Segment& seen : segments) {
    if (joined.empty() || joined.back().subject != seen.subject || seen.from - joined.back().to > kMaxGapSeconds) {
      joined.push_back(seen);
      continue;
    }
    Segment& last = joined.back();
    last.to = std::max(last.to, seen.to);
    if (seen.score > last.score) last = {last.subject, last.from, last.to, seen.score, seen.best_track};
  }
  sort_by_start(joined, subjects);
  segments = std::move(joined);
}

Appearance appearance_of(const std::filesystem::path& file, const Segment& segment, std::span<const Subject> subjects) {
  const Subject& subject = subjects[segment.subject];
  return {file, subject.name, subject.unknown, segment.from, segment.to, segment.score, segment.best_track};
}

std::optional<std::unordered_set<std::string>> fingerprints_with(Catalogue& catalogue, const Selection& wanted) {
  if (wanted.needs_groups()) return std::nullopt;
  std::unordered_set<std::string> fingerprints;
  for (const int64_t person : wanted.people) fingerprints.merge(catalogue.fingerprints_with(person));
  return fingerprints;
}

Findings findings_in(Catalogue& catalogue, std::span<const ListedFile> files, const Selection& wanted,
                     const ProgressSink& progress) {
  Findings findings;
  const auto possible = fingerprints_with(catalogue, wanted);
  std::vector<int64_t> scans;
  std::vector<size_t> places;
  for (const ListedFile& file : files) {
    if (!possible || possible->contains(file.scan.fingerprint)) {
      scans.push_back(file.scan.id);
      places.push_back(findings.files.size());
    }
    findings.files.push_back(findings_of(file.path, file.scan.summary));
  }
  SubjectTable table(catalogue.roster(), wanted);
  catalogue.for_each_scan(scans, groups_for(wanted), progress, [&](size_t i, std::vector<MatchedTrack>& tracks) {
    findings.files[places[i]].segments = table.add_file(tracks);
    return true;
  });
  order_subjects(std::move(table.subjects), findings);
  return findings;
}

std::vector<Appearance> appearances_in(Catalogue& catalogue, std::span<const ListedFile> files, const Selection& wanted,
                                       const Page& page, const ProgressSink& progress) {
  std::vector<Appearance> rows;
  size_t seen = 0;
  SubjectTable table(catalogue.roster(), wanted);
  catalogue.for_each_scan(scan_ids(files), groups_for(wanted), progress,
                          [&](size_t i, std::vector<MatchedTrack>& tracks) {
                            for (const Segment& segment : table.add_file(tracks)) {
                              if (seen++ >= page.offset && rows.size() < page.limit)
                                rows.push_back(appearance_of(files[i].path, segment, table.subjects));
                            }
                            return rows.size() < page.limit;
                          });
  return rows;
}

void replay_scan(Catalogue& catalogue, int64_t scan, const Selection& wanted,
                 const std::function<void(const FrameResult&)>& sink) {
  const std::vector<MatchedTrack> tracks = catalogue.tracks(scan, groups_for(wanted));
  catalogue.index().frames(scan)([&](const StoredFrame& stored) {
    FrameResult frame{stored.number, stored.time};
    for (const auto& [number, box, is_guess] : stored.boxes) {
      const MatchedTrack* track = part_at(tracks, number, stored.time);
      if (track == nullptr || !wanted.has(*track) || (is_guess && !track->named())) {
        frame.glimpses.push_back(box);  // Doubtful, lost, left out or forgotten, but still to be hidden.
      } else if (!is_guess) {
        const auto name =
            track->named() ? std::optional<std::string>(catalogue.roster().name(track->person)) : std::nullopt;
        frame.faces.push_back({number, box, name, name ? 0 : track->group, track->nearest.score});
      }
    }
    sink(frame);
  });
}

// The face is a gallery of one, so the tracks go through the matcher as they do for naming.
Findings find_face(ScanIndex& index, const Pack& pack, std::span<const float> face, float clarity,
                   const std::string& label, const FindOptions& options) {
  const NamingOptions naming{options.false_alarm.value_or(kDefaultFalseAlarm), options.threshold};
  naming.check();
  const float needed = naming.threshold.value_or(
      Thresholds(pack, Roster(face.size())).for_templates(index.track_count(), naming.false_alarm));
  Index wanted(face.size());
  wanted.add(std::array<int64_t, 1>{}, face);

  Findings findings{{Subject{label}}};
  const std::vector<KnownFile> files = current_files(index);
  Steps step(options.progress, files.size());
  for (const auto& [path, stamp, fingerprint] : files) {
    step();
    FileFindings file{path};
    const sqlite::Transaction snapshot = index.snapshot();
    for (const StoredScan& scan : index.scans_of(fingerprint)) {
      const std::vector<TrackRecord> tracks = index.bare_tracks(scan.id);
      std::vector<float> scores(tracks.size());
      std::vector<int64_t> ids(tracks.size());
      wanted.search(vectors_of(tracks), scores, ids, {.min_score = needed});
      for (size_t i = 0; i < tracks.size(); ++i) {
        if (ids[i] == Index::kNoId ||
            scores[i] < std::lerp(needed, 1.0F, margin_for(clarity, tracks[i].traits.clarity)))
          continue;
        for (const Span& span : tracks[i].spans)
          file.segments.push_back({0, span.from, span.to, scores[i], tracks[i].id});
      }
      file.is_photo = scan.summary.is_photo;
    }
    if (file.segments.empty()) continue;
    join_segments(file.segments, findings.subjects);
    const FileState state = state_of(path, stamp);
    if (options.warn && state == FileState::changed)
      options.warn(path.string() + ": has changed since it was scanned, and is left out; scan it again");
    if (options.warn && state == FileState::gone)
      options.warn(path.string() + ": is no longer there; if it has moved, scan its new folder");
    if (state != FileState::changed) findings.files.push_back(std::move(file));
  }
  return findings;
}

void add_sample(Catalogue& catalogue, int64_t scan, int64_t number, Candidate& candidate) {
  ScanIndex& index = catalogue.index();
  for (const TrackRecord& track : index.bare_tracks(scan)) {
    if (track.number != number) continue;
    candidate.samples.push_back({track.vector, index.crop(track.id), track.quality, height_of(index, scan, number),
                                 std::min(track.traits.clarity, catalogue.models().clarity().of(track.vector))});
  }
}

Candidate stranger_to_enroll(Catalogue& catalogue, int64_t group, int64_t person) {
  struct Member {
    bool is_another;
    float worth;
    int64_t scan;
    int64_t number;
  };
  ScanIndex& index = catalogue.index();
  const std::vector<int64_t> scans = index.all_scans();
  std::vector<Member> members;
  catalogue.for_each_scan(scans, Groups::included, {}, [&](size_t i, std::vector<MatchedTrack>& tracks) {
    for (const MatchedTrack& track : tracks) {
      if (track.group == group && group != 0)
        members.push_back({track.named() && track.person != person, track.worth(), scans[i], track.number});
    }
    return true;
  });
  std::ranges::sort(members, {},
                    [](const Member& it) { return std::tuple(it.is_another, -it.worth, it.scan, it.number); });
  members.resize(std::min(members.size(), kTracksToOffer));

  Candidate stranger;
  for (const Member& member : members) {
    if (member.is_another != members.front().is_another) break;
    add_sample(catalogue, member.scan, member.number, stranger);
  }
  if (stranger.samples.empty()) throw Error(Errc::not_found, index.file(), "it has no " + label_of({}, group));
  return stranger;
}

}  // namespace l1face
