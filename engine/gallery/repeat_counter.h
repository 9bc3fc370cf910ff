// Counts templates by how closely they repeat one of the same person's.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "engine/core/vectors.h"

namespace l1face {

class RepeatCounter {
 public:
  void add(int64_t person, std::span<const float> vector) {
    const auto length = static_cast<float>(length_of(vector));
    float nearest = 0;
    for (size_t i = 0; i < std::min(count_, kRecent); ++i) {
      if (people_[i] == person) nearest = std::max(nearest, dot(units_[i], vector) / length);
    }
    ++by_cosine_[bin_of(nearest)];
    const size_t slot = count_++ % kRecent;
    people_[slot] = person;
    units_[slot].resize(vector.size());
    std::ranges::transform(vector, units_[slot].begin(), [&](float value) { return value / length; });
  }

  size_t count_from(float cosine) const { return std::reduce(by_cosine_.begin() + bin_of(cosine), by_cosine_.end()); }

 private:
  /// Bursts and crops of one photo come together. Looking further back would slow the opening of a large gallery.
  static constexpr size_t kRecent = 64;
  static constexpr size_t kBins = 1000;

  static size_t bin_of(float cosine) { return static_cast<size_t>(std::clamp(cosine, 0.0F, 1.0F) * kBins); }

  std::array<int64_t, kRecent> people_{};
  std::array<std::vector<float>, kRecent> units_;
  std::array<size_t, kBins + 1> by_cosine_{};
  size_t count_ = 0;
};

}  // namespace l1face
