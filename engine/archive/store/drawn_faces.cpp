#include "engine/archive/store/drawn_faces.h"

#include <algorithm>

#include "engine/archive/store/scan_index.h"
#include "engine/gallery/gallery_schema.h"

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

/// The first of `numbers` that is seen both within the span and outside it, or 0.
int64_t track_across(std::span<const StoredFrame> frames, std::span<const int64_t> numbers, const Span& span) {
  for (const int64_t number : numbers) {
    std::set<bool> sides;
    for (const StoredFrame& frame : frames) {
      if (shows(frame, number)) sides.insert(overlap(span, {frame.time, frame.time}));
    }
    if (sides.size() > 1) return number;
  }
  return 0;
}

}  // namespace

std::vector<DrawnFace> DrawnFaces::in(int64_t picture) {
  std::vector<DrawnFace> faces;
  for (PlacedDecision& decision : Decisions(database_).in(picture)) {
    if (!decision.makes_a_track()) continue;
    // The track may be of another picture, from which this one has inherited the decision.
    std::optional<FaceSample> sample =
        database_
            .prepared(
                "SELECT vector, jpeg, landmarks, quality, ifnull(clarity, 1000000) FROM decisions d "
                "CROSS JOIN decided b ON decision = d.id CROSS JOIN tracks t ON b.track = t.id "
                "JOIN crops c ON c.track = t.id LEFT JOIN traits r ON r.track = t.id "
                "WHERE change = ? AND kind + 0 = ? AND other = ? ORDER BY number DESC LIMIT 1")
            .with(decision.change, static_cast<int64_t>(decision.kind), decision.other)
            .first([&](const sqlite::Statement& row) {
              return FaceSample{.vector = values_of<float>(row.blob(0)),
                                .crop = read_crop(database_, row, 1),
                                .quality = static_cast<float>(from_millionths(row.integer(3))),
                                .clarity = static_cast<float>(from_millionths(row.integer(4)))};
            });
    if (sample) faces.push_back({picture, std::move(decision), std::move(*sample)});
  }
  return faces;
}

void DrawnFaces::add(int64_t scan, const DrawnFace& face) {
  std::vector<StoredFrame> frames = frames_from(stored_frames(database_, scan));
  const std::vector<int64_t> there =
      TrackFinder([&](const FrameSink& sink) { std::ranges::for_each(frames, sink); }).at(face.decision.boxes);
  const bool is_split = face.decision.kind == Decision::Kind::is_apart;
  const int64_t number = free_number(frames), parent = is_split ? track_across(frames, there, face.decision.span) : 0;
  const auto is_erased = [&] {
    return !database_.prepared("SELECT 1 FROM tracks WHERE scan = ? AND number = ?")
                .with(scan, parent)
                .first(sqlite::integer_in);
  };
  if (is_split ? is_erased() : !there.empty()) return;

  const std::vector<StoredFrame> places = frames_in(face.decision.boxes);
  for (StoredFrame& frame : frames) {
    if (is_split) {
      if (overlap(face.decision.span, {frame.time, frame.time})) renumber(frame, parent, number);
    } else if (const StoredFrame* place = nearest_frame(places, frame.time);
               place != nullptr && !place->boxes.empty()) {
      frame.boxes.push_back({number, place->boxes.front().box});
    }
  }
  const FaceSample& sample = face.sample;
  const TrackRecord track{.number = number,
                          .spans = spans_in(scan, frames, number),
                          .vector = sample.vector,
                          .quality = sample.quality,
                          .traits = {sample.clarity, sample.clarity >= kComparableClarity}};
  if (track.spans.empty()) return;  // The scan has not looked there.
  store(scan, frames, parent);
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
