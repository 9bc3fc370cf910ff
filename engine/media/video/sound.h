// Decodes part of a video's sound. Only engine/media includes this.
#pragma once

#include <array>
#include <vector>

#include "engine/media/video/demuxer.h"

namespace l1face {

inline constexpr int kSampleRate = 48000;
inline constexpr AVChannelLayout kStereo = {
    .order = AV_CHANNEL_ORDER_NATIVE, .nb_channels = 2, .u = {AV_CH_LAYOUT_STEREO}};
/// The left channel and the right.
using StereoSamples = std::array<std::vector<float>, 2>;

/// Its main sound, or null if it has none that FFmpeg can decode.
const AVStream* decodable_sound(const Demuxer& demuxer);
/// `count` samples from number `first` on, where 0 is at the file's time 0. What is missing or damaged is silent.
StereoSamples read_sound(const std::filesystem::path& file, int64_t first, int64_t count);

}  // namespace l1face
