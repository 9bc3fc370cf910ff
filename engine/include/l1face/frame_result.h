// Who is where in one frame.
//
//   for (const l1face::TrackedFace& face : result.faces) draw(face.box, face.name.value_or("unknown"));
//
// Threads: these are plain values.
#pragma once

#include <l1face/masks.h>

#include <charconv>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace l1face {

/// The name, or "unknown 3".
inline std::string label_of(const std::optional<std::string>& name, int64_t unknown) {
  return name ? *name : "unknown " + std::to_string(unknown);
}

/// The number in "unknown 3" or "3", or else 0.
inline int64_t stranger_in(std::string_view label) {
  if (label.starts_with("unknown ")) label.remove_prefix(label.find(' ') + 1);
  int64_t number = 0;
  const auto [rest, error] = std::from_chars(label.data(), label.data() + label.size(), number);
  return rest == std::to_address(label.end()) && number > 0 ? number : 0;
}

struct TrackedFace {
  int64_t track = 0;  ///< Counted from 1 within a stream, and never used twice.
  Box box;
  std::optional<std::string> name;  ///< Empty unless it is sure.
  int64_t unknown = 0;  ///< A stranger's label, counted from 1. 0 with a name, and for a live face's first moments.
  float score = 0;      ///< The cosine to the nearest enrolled person, or 0 if there is none.
  // An Archive does not store the next four, and leaves them at zero.
  Landmarks landmarks{};
  float confidence = 0;  ///< The detector's. Both this and the quality are 0 in a frame where a gap was filled.
  float quality = 0;     ///< In this frame, from 0 to 1. Below 0.15, a face is too poor to enrol.
  std::vector<float> embedding{};      ///< Pooled from the track's best frames so far, and of unit length.
  std::optional<std::string> maybe{};  ///< Without a name: whom they may be. About half of these are right.
};

struct FrameResult {
  int64_t frame = 0;  ///< Counted from 0.
  double time = 0;    ///< Seconds from the start.
  std::vector<TrackedFace> faces;
  /// For hiding everyone who has no name. Only a scan for hiding finds all that may be a face.
  Masks masks{};
};

}  // namespace l1face
