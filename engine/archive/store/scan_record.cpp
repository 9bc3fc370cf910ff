#include "engine/archive/store/scan_record.h"

#include <algorithm>
#include <cmath>

#include "engine/storage/packing.h"
#include "engine/vision/clarity.h"

namespace l1face {
namespace {

struct FrameHeader {
  double time;
  uint32_t frame;
  uint32_t boxes;
};

struct PackedBox {
  uint32_t track;
  Box box;
};

static_assert(sizeof(FrameHeader) == 16 && sizeof(PackedBox) == 20);

/// Set in the number of a track that was just lost.
constexpr uint32_t kLostBit = 1U << 31;
/// Set in the count of boxes of a frame that starts a shot.
constexpr uint32_t kCutBit = 1U << 31;

}  // namespace

bool are_sound(std::span<const Span> spans) {
  return !spans.empty() && std::ranges::all_of(spans, [](const Span& span) {
    return std::isfinite(span.to - span.from) && span.from <= span.to;
  });
}

TrackTraits usual_traits(float quality) {
  return {std::lerp(kComparableClarity, 1.0F, std::clamp(quality / kUsableQuality, 0.0F, 1.0F))};
}

void ScanRecord::replay(const FrameSink& sink) const {
  for (const Spool::Piece run : frames) unpack_frames(spool.read(run), sink);
}

void pack_frame(const StoredFrame& frame, std::string& bytes) {
  const uint32_t boxes = static_cast<uint32_t>(frame.boxes.size()) | (frame.is_cut ? kCutBit : 0);
  put_value(FrameHeader{frame.time, static_cast<uint32_t>(frame.number), boxes}, bytes);
  for (const auto& [track, box, is_guess] : frame.boxes)
    put_value(PackedBox{static_cast<uint32_t>(track) | (is_guess && track != 0 ? kLostBit : 0), box}, bytes);
}

bool unpack_frames(std::string_view bytes, const FrameSink& sink) {
  for (FrameHeader header{}; take_value(bytes, header);) {
    StoredFrame frame{header.frame, header.time, {}, header.boxes >= kCutBit};
    for (uint32_t i = 0; i < (header.boxes & ~kCutBit); ++i) {
      PackedBox packed{};
      if (!take_value(bytes, packed)) return false;
      frame.boxes.push_back({packed.track & ~kLostBit, packed.box, packed.track == 0 || packed.track >= kLostBit});
    }
    sink(frame);
  }
  return bytes.empty();
}

}  // namespace l1face
