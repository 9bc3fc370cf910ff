// What to ask a browser, to learn whether it plays a video as it is. Only engine/media includes this.
#pragma once

#include "engine/media/video/demuxer.h"

namespace l1face {

/// A media type with its codecs. Empty if browsers would not show the pictures, times and sound that we read.
std::string browser_type(const Demuxer& demuxer);

}  // namespace l1face
