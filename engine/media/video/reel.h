// Joins parts of videos into one, with their sound.
#pragma once

#include <span>

#include "engine/media/video/video_writer.h"

namespace l1face {

struct Cut {
  std::filesystem::path file;
  double from = 0;
  double to = 0;
};

/// The reel has the size and the frame rate that give it the most pixels. Others are fitted between black
/// bars, and their frames repeated or dropped. Requires a cut, and a writer that takes its own sound.
void write_reel(VideoWriter& writer, std::span<const Cut> cuts, const ProgressSink& progress);

}  // namespace l1face
