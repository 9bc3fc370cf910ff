#include "engine/archive/changes/face_edits.h"

#include <fmt/format.h>

#include <charconv>

#include "engine/archive/questions/file_lists.h"
#include "engine/archive/questions/rows.h"
#include "engine/enrolment/stored_faces.h"

namespace l1face {
namespace {

/// Tables round times to a hundredth of a second, and whatever they print has to be taken back.
constexpr double kPrintedTimeError = 0.0051;
/// Of a group's best tracks, so many are looked at for the few that are enrolled: some may prove too small.
constexpr size_t kTracksToOffer = 4 * kMaxTemplatesASource;
/// The scans of so many of a group's tracks tell whom it stands for. More take longer to read.
constexpr size_t kTracksToTell = 64;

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

std::vector<PlacedFace> best_few(const PickedFaces& faces) {
  return best_of({faces.begin(), faces.end()}, kTracksToOffer);
}

}  // namespace

int64_t source_number(std::string_view source) {
  constexpr size_t kDigits = 15;
  int64_t number = 0;
  const std::string_view start = source.substr(0, kDigits);
  std::from_chars(start.data(), start.data() + start.size(), number, 16);
  return number;
}

void FaceEdits::read(std::span<const int64_t> scans) {
  std::vector<int64_t> unread;
  std::ranges::copy_if(scans, std::back_inserter(unread), [&](int64_t id) { return !scans_.contains(id); });
  catalogue_.for_each_scan(unread, {}, [&](size_t i, FileFaces file) {
    scans_.try_emplace(unread[i], Scan{std::move(file), {}});
    return true;
  });
}

const FaceEdits::Scan& FaceEdits::scan(int64_t id) {
  if (!scans_.contains(id)) read({&id, 1});
  return scans_.at(id);
}

std::span<const Span> FaceEdits::spans_of(const PlacedFace& face) {
  auto& [file, spans] = scans_.at(static_cast<int64_t>(face.place));
  if (spans.empty()) {
    spans.resize(file.faces.size());
    for (const Stay& stay : file.stays) spans[stay.face].push_back(stay);
  }
  return spans[face.face - file.faces.data()];
}

PickedFace FaceEdits::picked(int64_t scan_id, const KeptFace& face, Span within) {
  PickedFace found{{static_cast<size_t>(scan_id), &face}};
  if (!face.is_part && within.to == kWholeFile.to) return found;
  const std::span<const Span> all = spans_of(found);
  std::vector<Span> meant;
  std::ranges::copy_if(all, std::back_inserter(meant), [&](const Span& span) { return overlap(span, within); });
  if (face.is_part || meant.size() < all.size()) found.spans = std::move(meant);
  return found;
}

PickedFaces FaceEdits::pick(std::span<const int64_t> ids) {
  if (ids.empty()) throw Error(Errc::invalid_argument, "no face is given");
  std::map<int64_t, int64_t> scan_by_id;
  std::set<int64_t> scans;
  {
    const sqlite::Transaction snapshot = catalogue_.index().snapshot();
    for (const int64_t id : ids) scans.insert(scan_by_id[id] = catalogue_.index().scan_of(id).value_or(0));
  }
  read(std::vector(scans.begin(), scans.end()));
  PickedFaces found;
  for (const auto& [id, scan_id] : scan_by_id) {
    const auto parts = std::ranges::equal_range(scan(scan_id).file.faces, id, {}, &KeptFace::id);
    if (parts.empty() || (!who_is({0, &parts.front()}) && !parts.front().awaits_group()))
      throw Error(Errc::not_found, fmt::format("there is no face {}", id));
    for (const KeptFace& part : parts) found.push_back(picked(scan_id, part));
  }
  return found;
}

// Each scan may start the appearance a little differently, so it is taken from all of them.
PickedFaces FaceEdits::pick(Who who, std::span<const StoredScan> scans, std::optional<double> time) {
  const Selection wanted{{who}};
  Span meant = kWholeFile;
  if (time) {
    meant = {*time - kPrintedTimeError, *time + kPrintedTimeError};
    for (const StoredScan& stored : scans) {
      const std::vector<Row> rows = wanted.rows(scan(stored.id).file, catalogue_.names());
      const auto row = std::ranges::find_if(rows, [&](const Row& it) { return overlap(it, meant); });
      if (row != rows.end()) meant = {std::min(meant.from, row->from), std::max(meant.to, row->to)};
    }
  }
  PickedFaces found;
  for (const StoredScan& stored : scans) {
    for (const KeptFace& face : scan(stored.id).file.faces) {
      if (wanted.who_is(face, catalogue_.names())) found.push_back(picked(stored.id, face, meant));
    }
  }
  std::erase_if(found, [](const PickedFace& face) { return face.spans.empty(); });
  return found;
}

PickedFaces FaceEdits::pick_group(int64_t number) {
  ScanIndex& index = catalogue_.index();
  const GroupNotes& groups = catalogue_.names().groups;
  std::set<int64_t> scans = index.scans_with(groups.parts(number));
  if (number > index.last_group()) {  // The number may be a provisional one.
    const std::vector<int64_t> ungrouped = index.scans_with_tracks_after(index.last_grouped_track());
    scans.insert(ungrouped.begin(), ungrouped.end());
  }
  read(std::vector(scans.begin(), scans.end()));
  PickedFaces answering, others;
  const sqlite::Transaction snapshot = index.snapshot();
  for (const int64_t id : scans) {
    const std::optional<StoredScan> stored = index.scan(id);
    if (!stored || index.pictures().files_of(stored->picture).empty()) continue;
    PickedFaces& found = fullest(index.scans_of(stored->picture)).id == id ? answering : others;
    for (const KeptFace& face : scan(id).file.faces) {
      if (face.group != 0 && groups.whole(face.group) == groups.whole(number) && who_is({0, &face}))
        found.push_back(picked(id, face));
    }
  }
  if (std::ranges::none_of(answering, [&](const PickedFace& face) { return who_is(face).value().is_stranger; }))
    answering.insert(answering.end(), others.begin(), others.end());
  return answering;
}

Candidate FaceEdits::candidate_of(const PickedFaces& faces, const FaceModels& models) {
  ScanIndex& index = catalogue_.index();
  Candidate candidate;
  for (const PlacedFace& face : best_few(faces)) {
    const auto scan_id = static_cast<int64_t>(face.place);
    for (const TrackRecord& track : index.ungrouped_tracks(scan_id)) {
      if (track.id != face->id) continue;
      candidate.samples.push_back({track.vector, index.crop(track.id), track.quality,
                                   height_of(index, scan_id, track.number),
                                   std::min(track.traits.clarity, models.clarity().of(track.vector))});
    }
  }
  return candidate;
}

// An earlier version noted nothing, but a template then still has its track's vector.
std::set<int64_t> FaceEdits::templates_from(const PlacedFace& face) {
  std::set<int64_t> sources{source_number(source_of(catalogue_.index().vector_of(face->id)))};
  for (const Decision& decision : catalogue_.index().decisions_on(face->id)) {
    if (decision.kind == Decision::Kind::is_enrolled) sources.insert(decision.other);
  }
  return sources;
}

void FaceEdits::note_enrolled(const PickedFaces& faces, std::span<const Template> templates) {
  for (const PlacedFace& face : best_few(faces)) {
    const auto made = std::ranges::find(templates, catalogue_.index().vector_of(face->id), &Template::vector);
    if (made != templates.end()) say({face}, Decision::Kind::is_enrolled, source_number(made->source));
  }
}

void FaceEdits::say(const PickedFace& face, Decision::Kind kind, int64_t other) {
  for (const Span& span : face.spans) edit.decisions.emplace_back(face->id, Decision{kind, other, span});
  decided_.insert(face->id);
}

int64_t FaceEdits::add(DrawnFace face, int64_t lasting_id) {
  const auto say_there = [&](Decision::Kind kind, int64_t other) {
    edit.placed.emplace_back(face.picture, PlacedDecision{{kind, other}, face.decision.boxes});
  };
  edit.placed.emplace_back(face.picture, face.decision);
  say_there(Decision::Kind::is_stranger, -++new_strangers_);
  if (lasting_id != 0) say_there(Decision::Kind::is_person, lasting_id);
  edit.drawn.push_back(std::move(face));
  return -new_strangers_;
}

void FaceEdits::take_names(const PickedFaces& faces) {
  for (const PickedFace& face : faces) {
    if (const std::optional<Who> who = who_is(face); who && !who->is_stranger)
      say(face, Decision::Kind::is_not_person, catalogue_.roster().lasting_id(who->id));
  }
}

bool FaceEdits::has_to_leave(const PlacedFace& face) {
  const GroupNotes& groups = catalogue_.names().groups;
  const std::optional<Who> who = who_is(face);
  if (!who || face->group == 0) return false;
  if (who->is_stranger || catalogue_.names().verdict_on(face->group).sure() != Index::kNoId) return true;
  const int64_t group = groups.whole(face->group);
  const auto [known, is_new] = stands_for_.try_emplace({group, *who});
  if (!is_new) return known->second;
  int lead = 0;  // Of the person's faces that stay in the group, over those without a name.
  for (const int64_t id : catalogue_.index().scans_with(groups.parts(group), kTracksToTell)) {
    if (const std::optional<StoredScan> stored = catalogue_.index().scan(id);
        !stored || fullest(catalogue_.index().scans_of(stored->picture)).id != id)
      continue;
    for (const KeptFace& other : scan(id).file.faces) {
      if (groups.whole(other.group) != group || decided_.contains(other.id)) continue;
      const std::optional<Who> shown = who_is({0, &other});
      lead += shown == who ? 1 : shown == Who{true, group} ? -1 : 0;
    }
  }
  return known->second = lead > 0;
}

void FaceEdits::regroup(const PickedFaces& faces, bool are_apart) {
  ScanIndex& index = catalogue_.index();
  const Likeness likeness(catalogue_.pack());
  Grouping grouping(likeness, index.embedder().dim, new_strangers_);
  for (int64_t i = 0; const PickedFace& face : faces) {
    const std::span<const Span> spans = spans_of(face);
    UngroupedCluster cluster{
        .file = static_cast<int64_t>(face.place), .spans = {spans.begin(), spans.end()}, .tracks = {i++}};
    index.visit_face(face->id,
                     [&](int64_t /*group*/, const Exemplar& exemplar) { cluster.faces = exemplar.face(likeness); });
    grouping.add(std::move(cluster));
  }
  for (const GroupedTrack& placed : grouping.finish()) {
    const PickedFace& face = faces[placed.track];
    say(face, Decision::Kind::is_stranger, -placed.group);
    if (face->group != 0 && are_apart) edit.notes[{-placed.group, GroupNote::Kind::is_not_group, face->group}] = true;
    new_strangers_ = std::max(new_strangers_, placed.group);
  }
}

int64_t FaceEdits::set_apart(const PickedFaces& faces) {
  ++new_strangers_;
  for (const PickedFace& face : faces) say(face, Decision::Kind::is_stranger, -new_strangers_);
  return -new_strangers_;
}

}  // namespace l1face
