// Spares a decoder the frames that nothing refers to, wherever the pictures on both sides of one say what it shows.
// Those two are stored before it, so they have been decoded by the time that its packet comes.
#pragma once

#include <map>
#include <set>

#include "engine/media/ffmpeg.h"
#include "engine/media/video/outline.h"

namespace l1face {

class FrameSkipper {
 public:
  /// Frames are skipped only between two that are at most so many seconds apart.
  static constexpr double kLongestGap = 0.41;

  /// Watches what `codec` decodes, for as long as that is used.
  explicit FrameSkipper(AVCodecContext& codec);
  FrameSkipper(const FrameSkipper&) = delete;
  FrameSkipper& operator=(const FrameSkipper&) = delete;

  /// Call it before each packet is sent, also the empty one at the end, once the decoder has no frame left to give.
  void prepare(const AVPacket& packet, bool may_skip);
  /// The stamps of the frames that were skipped between two that have come out, in order.
  std::vector<int64_t> take_between(int64_t before, int64_t after);

 private:
  void note_last_packet();
  bool is_implied(int64_t stamp) const;

  AVCodecContext& codec_;
  int64_t stamp_ = AV_NOPTS_VALUE;  ///< Of the last packet, if it may have been skipped or kept.
  av::Owned<AVFrame> picture_ = av::own(av_frame_alloc());  ///< What the decoder made of that, if anything.
  std::map<int64_t, Outline> decoded_;                      ///< The latest since the key frame.
  std::set<int64_t> skipped_;
};

}  // namespace l1face
