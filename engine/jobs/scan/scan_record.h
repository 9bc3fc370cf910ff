// What scanning one file finds. It names nobody, so it stays true when the gallery changes.
#pragma once

#include <l1face/frame_result.h>

#include <functional>
#include <string_view>

#include "engine/gallery/gallery_file.h"
#include "engine/jobs/scan/spool.h"

namespace l1face {

/// Someone who is out of sight for no longer than this has not left.
inline constexpr double kMaxGapSeconds = 0.5;

/// Seconds at which a first frame comes on and a last one goes off.
struct Span {
  double from = 0;
  double to = 0;
};

struct SpooledCrop {
  Spool::Piece jpeg;
  Landmarks landmarks;
};

struct TrackRecord {
  int64_t id = 0;             ///< In a scan index.
  int64_t number = 0;         ///< In its file.
  std::vector<Span> spans;    ///< At least one, in order.
  std::vector<float> vector;  ///< Its pooled embedding.
  float quality = 0;
  int64_t stranger = 0;             ///< Its group's number, once it has been grouped.
  std::optional<SpooledCrop> crop;  ///< Only until it is stored.
  std::vector<int64_t> rejected;    ///< Marks of people whom the user said that it does not show.

  Span extent() const { return {spans.front().from, spans.back().to}; }
};

struct ScanSummary {
  bool is_photo = false;  ///< A photo is one frame, at time 0.
  double duration = 0;    ///< When the last frame that was read goes off.
  std::string damage;     ///< If part of the file could not be read: where, without the file's name.
};

struct ScanRecord {
  ScanSummary summary;
  std::vector<TrackRecord> tracks;
  std::vector<Spool::Piece> frames;  ///< Runs of frames' times and boxes, from pack_frame().
  Spool spool;
};

/// Appends a frame's number, time, boxes and glimpses, as docs/formats.md lays them out.
void pack_frame(const FrameResult& frame, std::string& bytes);
/// Calls `sink` for each frame, whose faces have only their tracks and boxes. Returns false if `bytes` is cut short.
bool unpack_frames(std::string_view bytes, const std::function<void(FrameResult&)>& sink);

}  // namespace l1face
