// A decoded picture's light in a few thousand cells: enough to tell motion from something that has appeared or gone.
#pragma once

#include <array>
#include <cstdint>

struct AVFrame;

namespace l1face {

class Outline {
 public:
  explicit Outline(const AVFrame& frame);

  /// Whether some part of the two differs by more than a move of one cell would explain: at a cut, a flash, an inset
  /// that opens or closes, or fast motion.
  bool jumps_from(const Outline& other) const;

 private:
  static constexpr int kColumns = 64;
  static constexpr int kRows = 36;
  using Cells = std::array<std::array<uint8_t, kColumns>, kRows>;

  template <class Sample>
  void measure(const AVFrame& frame, int extra_bits);

  Cells cells_{};
  /// Of each cell and its neighbours.
  Cells darkest_{};
  Cells lightest_{};
  int contrast_ = 0;
};

}  // namespace l1face
