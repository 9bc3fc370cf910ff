// Cuts a video at key frames into stretches that can be read apart. It goes by the packets alone and decodes nothing,
// so a file always gives the same stretches, and one that has grown gives its earlier ones again.
#pragma once

#include <span>
#include <vector>

#include "engine/media/video/video_reader.h"

namespace l1face {

/// Stands for a video's first so many packets, whatever follows them.
struct Opening {
  int64_t packets = 0;
  uint64_t digest = 0;

  bool operator==(const Opening&) const = default;
};

struct Stretch {
  /// All but the last also give the next one's first frame, on which the two can be joined.
  ReadOptions read;
  uint64_t digest = 0;  ///< Of all that its frames depend on.
  int64_t bytes = 0;
};

struct VideoPlan {
  std::vector<Stretch> stretches;  ///< At least one. Together they give the frames of the whole.
  bool may_grow = false;           ///< Whether it states no length, or ends before that.
  Opening opening;  ///< What was read of it, but for the last packet, which may be unfinished. May be empty.
  std::vector<Opening> continues;  ///< Those of `earlier` that it starts with.
};

/// From where its times are missing or start again, the rest of a video is one stretch.
VideoPlan plan_video(const std::filesystem::path& file, const ReadOptions& whole, std::span<const Opening> earlier = {},
                     const ProgressSink& progress = {});

}  // namespace l1face
