// What scanning one stretch of a video finds, with all that it takes to join it to its neighbours.
#pragma once

#include "engine/archive/store/scan_record.h"
#include "engine/pipeline/place.h"
#include "engine/pipeline/tracked_frame.h"

namespace l1face {

/// A frame that two stretches have both looked at.
struct Seam {
  StoredFrame frame;
  int width = 0;
  int height = 0;
};

struct TrackHistory {
  TrackState state;
  std::optional<TrackEnds> ends;
};

struct StretchRecord {
  ScanRecord record;
  // A whole file has none of these.
  std::vector<TrackHistory> histories;  ///< One for each of the record's tracks.
  std::optional<Seam> start;
  std::optional<Seam> end;  ///< It is no part of the record.
};

/// For the same version of the program, on any machine.
std::string pack_stretch(const StretchRecord& stretch);
/// Returns nothing if `bytes` make no sense, or hold embeddings of another length.
std::optional<StretchRecord> unpack_stretch(std::string_view bytes, size_t dim);

}  // namespace l1face
