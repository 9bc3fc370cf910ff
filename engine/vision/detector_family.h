// What differs between the kinds of detector network: how they are fed, and how their outputs are read.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "engine/vision/face.h"
#include "models/pack.h"

namespace l1face {
namespace nn {
class Network;
class Session;
}  // namespace nn

/// Each family predicts on grids of these many pixels a cell, so an input's sides are multiples of the last.
inline constexpr std::array kDetectorStrides{8, 16, 32};

struct DetectorFamily {
  /// One of the network's predictions. It has an output for each stride, and those come head by head.
  struct Head {
    int channels;
    bool sigmoid;
  };

  std::string_view name;
  std::vector<Head> heads;
  ChannelOrder channels;
  float mean;  ///< The network gets (pixel - mean) / std.
  float std;
  /// Appends the faces of one stride that reach `min_score`, in the input's pixels.
  void (*decode)(const nn::Session& session, size_t level, float min_score, std::vector<Face>& faces);
  float reported_tilt;  ///< The share of a head's tilt that shows in its landmarks.
  float harmless_tilt;  ///< Radians. Landmarks that show less are as good as those from an upright view.
};

/// Tells it by the network's input and outputs. Throws, naming `file`, if they are no family's.
const DetectorFamily& family_of(const nn::Network& network, const std::filesystem::path& file);

}  // namespace l1face
