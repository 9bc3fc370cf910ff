// How sure a match must be for a face to get a name.
//
//   l1face::Archive archive("videos.l1x", gallery, {.false_alarm = 0.0005F});
//
// Threads: this is a plain value.
#pragma once

#include <l1face/index.h>

#include <optional>

namespace l1face {

/// Lower gives fewer wrong names, and leaves more of the enrolled unnamed.
inline constexpr float kDefaultFalseAlarm = 0.005F;

struct NamingOptions {
  float false_alarm = kDefaultFalseAlarm;  ///< The share of other people's faces that may get a name.
  std::optional<float> threshold{};        ///< The cosine from which a face gets a name, in place of that.
  SearchMode search_mode = SearchMode::exact;

  /// Throws if one is out of range.
  void check() const;
  bool operator==(const NamingOptions&) const = default;
};

}  // namespace l1face
