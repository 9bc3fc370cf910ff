// The colour in which each person is drawn.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace l1face {

struct Rgb {
  uint8_t red = 0;
  uint8_t green = 0;
  uint8_t blue = 0;

  bool operator==(const Rgb&) const = default;
};

inline constexpr Rgb kStrangerColour{205, 208, 214};
/// Legible on the stranger's colour and on every person's.
inline constexpr Rgb kLabelInk{16, 18, 24};

/// Depends on the name alone, so a person looks the same in every video and on every run.
constexpr Rgb person_colour(std::string_view name) {
  constexpr std::array<Rgb, 12> kColours{{{255, 122, 122},
                                          {255, 160, 84},
                                          {255, 208, 64},
                                          {204, 230, 76},
                                          {116, 222, 104},
                                          {64, 224, 170},
                                          {64, 216, 228},
                                          {96, 184, 255},
                                          {148, 160, 255},
                                          {192, 144, 255},
                                          {240, 136, 240},
                                          {255, 140, 188}}};
  uint32_t hash = 2166136261;  // FNV-1a, since std::hash differs among libraries.
  for (const char byte : name) hash = (hash ^ static_cast<uint8_t>(byte)) * 16777619;
  return kColours[(hash >> 8) % kColours.size()];
}

}  // namespace l1face
