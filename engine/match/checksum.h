// A saved index's checksum, in each version of its format.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <tuple>

namespace l1face::match {

/// Each step is one-to-one, so a change to any one word changes the result.
class Checksum {
 public:
  explicit Checksum(uint32_t version) : version_(version) {}

  /// Takes whole words.
  void extend(std::string_view bytes) {
    auto [a, b, c, d] = sums_;
    if (version_ == 1) {
      for (size_t i = 0; i < bytes.size(); i += 4) a = (a ^ word_at<uint32_t>(bytes, i)) * kMultiplier;
    } else {  // Four sums take turns, so that no step waits for the one before.
#pragma GCC unroll 4
      for (size_t i = 0; i < bytes.size(); i += 8)
        std::tie(a, b, c, d) = std::tuple(b, c, d, std::rotl((a ^ word_at<uint64_t>(bytes, i)) * kMultiplier, 29));
    }
    sums_ = {a, b, c, d};
  }
  uint64_t value() const { return sums_[0] ^ sums_[1] ^ sums_[2] ^ sums_[3]; }

 private:
  static constexpr uint64_t kMultiplier = 0x100000001B3;

  template <class Word>
  static Word word_at(std::string_view bytes, size_t place) {
    Word word = 0;
    std::memcpy(&word, &bytes[place], sizeof word);
    return word;
  }

  uint32_t version_;
  std::array<uint64_t, 4> sums_{};
};

}  // namespace l1face::match
