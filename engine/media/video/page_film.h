// Plays pages as a video in YUV4MPEG2, which is made as it is read. Only engine/media includes this.
#pragma once

#include "engine/media/ffmpeg.h"
#include "engine/media/photo/pages.h"

namespace l1face {

std::shared_ptr<AVIOContext> film_of(std::unique_ptr<Pages> pages);

}  // namespace l1face
