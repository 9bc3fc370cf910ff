#include "engine/jobs/scan/scan_record.h"

namespace l1face {
namespace {

struct FrameHeader {
  double time;
  uint32_t frame;
  uint32_t boxes;
};

struct PackedBox {
  uint32_t track;  ///< 0 for a glimpse.
  Box box;
};

static_assert(sizeof(FrameHeader) == 16 && sizeof(PackedBox) == 20);

template <class T>
void put(const T& value, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
bool take(std::string_view& bytes, T& value) {
  if (bytes.size() < sizeof value) return false;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  bytes.remove_prefix(sizeof value);
  return true;
}

}  // namespace

void pack_frame(const FrameResult& frame, std::string& bytes) {
  put(FrameHeader{frame.time, static_cast<uint32_t>(frame.frame),
                  static_cast<uint32_t>(frame.faces.size() + frame.glimpses.size())},
      bytes);
  for (const TrackedFace& face : frame.faces) put(PackedBox{static_cast<uint32_t>(face.track), face.box}, bytes);
  for (const Box& glimpse : frame.glimpses) put(PackedBox{0, glimpse}, bytes);
}

bool unpack_frames(std::string_view bytes, const std::function<void(FrameResult&)>& sink) {
  for (FrameHeader header{}; take(bytes, header);) {
    FrameResult frame{header.frame, header.time};
    for (uint32_t i = 0; i < header.boxes; ++i) {
      PackedBox packed{};
      if (!take(bytes, packed)) return false;
      if (packed.track == 0) {
        frame.glimpses.push_back(packed.box);
      } else {
        frame.faces.push_back({packed.track, packed.box});
      }
    }
    sink(frame);
  }
  return bytes.empty();
}

}  // namespace l1face
