// Part of any video, as browsers play it. Only engine/media includes this.
#pragma once

#include "engine/media/video/demuxer.h"
#include "engine/media/video/video_reader.h"

namespace l1face {

/// Reads what a player shows from one time to another, and the frame that follows.
ReadOptions shown_between(const std::filesystem::path& file, double from, double to);
/// The first frame of such a reader. Throws Errc::not_found if the video has ended by `time`.
VideoFrame frame_at(VideoReader& video, const std::filesystem::path& file, double time);

/// As preview_clip().
std::string make_clip(const std::filesystem::path& file, double from, double to);
/// The media type of this file's clips.
std::string clip_type(const Demuxer& demuxer);

}  // namespace l1face
