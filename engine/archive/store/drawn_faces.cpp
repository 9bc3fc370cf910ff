#include "engine/archive/store/drawn_faces.h"

#include <algorithm>

#include "engine/archive/store/scan_index.h"

namespace l1face {
namespace {

bool shows(const StoredFrame& frame, int64_t number) {
  return std::ranges::any_of(frame.boxes, [&](const StoredBox& box) { return box.track == number && !box.is_guess; });
}

/// Also above those that were erased, whose boxes are still there.
int64_t free_number(std::span<const StoredFrame> frames) {
  int64_t number = kFirstDrawnNumber;
  for (const StoredFrame& frame : frames) {
    for (const StoredBox& box : frame.boxes) number = std::max(number, box.track + 1);
  }
  return number;
}

void renumber(StoredFrame& frame, int64_t from, int64_t to) {
  for (StoredBox& box : frame.boxes) box.track = box.track == from ? to : box.track;
}

/// Wherever no face was found.
void fill_in(std::span<StoredFrame> frames, std::span<const StoredFrame> places, int64_t number) {
  for (StoredFrame& frame : frames) {
    const StoredFrame* place = nearest_frame(places, frame.time);
    if (place != nullptr && !place->boxes.empty() &&
        box_on({&frame, 1}, frame.time, place->boxes.front().box) == nullptr)
      frame.boxes.push_back({number, place->boxes.front().box});
  }
}

/// The first track in that place that is seen both within its span and outside it, or 0.
int64_t track_across(std::span<const StoredFrame> frames, const PlacedDecision& part) {
  for (const int64_t number :
       TrackFinder([&](const FrameSink& sink) { std::ranges::for_each(frames, sink); }).at(part.boxes)) {
    std::set<bool> sides;
    for (const StoredFrame& frame : frames) {
      if (shows(frame, number)) sides.insert(overlap(part.span, {frame.time, frame.time}));
    }
    if (sides.size() > 1) return number;
  }
  return 0;
}

}  // namespace

void DrawnFaces::add(int64_t scan, const DrawnFace& face) {
  std::vector<StoredFrame> frames = frames_from(stored_frames(database_, scan));
  const int64_t number = free_number(frames);
  int64_t parent = 0;
  if (face.decision.kind == Decision::Kind::is_apart) {
    parent = track_across(frames, face.decision);
    if (parent == 0) return;
    for (StoredFrame& frame : frames) {
      if (overlap(face.decision.span, {frame.time, frame.time})) renumber(frame, parent, number);
    }
  } else {
    fill_in(frames, frames_in(face.decision.boxes), number);
  }
  const FaceSample& sample = face.sample;
  const TrackRecord track{.number = number,
                          .spans = spans_in(scan, frames, number),
                          .vector = sample.vector,
                          .quality = sample.quality,
                          .traits = {sample.clarity, sample.clarity >= kComparableClarity}};
  if (track.spans.empty()) return;
  store(scan, frames, parent);
  if (track.vector.empty()) return;
  const int64_t id = insert_track(database_, scan, track, sample.crop);
  database_.prepared("INSERT INTO drawn VALUES (?, ?, ?)").with(id, face.decision.change, parent).run();
}

void DrawnFaces::remove(int64_t change) {
  const auto tracks =
      database_.prepared("SELECT id, scan, number, parent FROM drawn JOIN tracks ON track = id WHERE change = ?")
          .with(change)
          .collect([](const sqlite::Statement& row) {
            return std::array{row.integer(0), row.integer(1), row.integer(2), row.integer(3)};
          });
  for (const auto& track : tracks) {
    const int64_t scan = track[1], number = track[2], parent = track[3];
    // That would go to the whole track.
    if (parent != 0 &&
        database_.prepared("SELECT 1 FROM decided JOIN decisions ON decision = id WHERE track = ? AND change + 0 > ?")
            .with(track[0], change)
            .first(sqlite::integer_in))
      throw Error(Errc::invalid_argument, "that cannot be undone, since more has been said of one part");
    std::vector<StoredFrame> frames = frames_from(stored_frames(database_, scan));
    for (StoredFrame& frame : frames) {
      if (parent != 0) renumber(frame, number, parent);
      std::erase_if(frame.boxes, [&](const StoredBox& box) { return box.track == number; });
    }
    store(scan, frames, parent);
    remove_track(database_, track[0]);
  }
}

void DrawnFaces::store(int64_t scan, std::span<const StoredFrame> frames, int64_t parent) {
  database_.prepared("DELETE FROM frames WHERE scan = ?").with(scan).run();
  std::string run;
  for (int64_t part = 0; const StoredFrame& frame : frames) {
    pack_frame(frame, run);
    if (run.size() < kFrameRunBytes && &frame != &frames.back()) continue;
    database_.prepared("INSERT INTO frames VALUES (?, ?, ?)").with(scan, part++, sqlite::as_blob(run)).run();
    run.clear();
  }
  if (parent == 0) return;
  const std::vector<Span> spans = spans_in(scan, frames, parent);
  database_.prepared("UPDATE tracks SET spans = ? WHERE scan = ? AND number = ?")
      .with(sqlite::as_blob(spans), scan, parent)
      .run();
}

std::vector<Span> DrawnFaces::spans_in(int64_t scan, std::span<const StoredFrame> frames, int64_t number) {
  const double duration = from_millionths(database_.prepared("SELECT microseconds FROM scans WHERE id = ?")
                                              .with(scan)
                                              .first(sqlite::integer_in)
                                              .value_or(0));
  std::vector<Span> spans;
  for (size_t i = 0; i < frames.size(); ++i) {
    if (!shows(frames[i], number)) continue;
    if (spans.empty() || frames[i].time - spans.back().to > kMaxGapSeconds) spans.push_back({frames[i].time, 0});
    spans.back().to = std::max(frames[i].time, i + 1 < frames.size() ? frames[i + 1].time : duration);
  }
  return spans;
}

}  // namespace l1face
