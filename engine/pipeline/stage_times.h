// Where a stream's time goes.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>

namespace l1face {

enum class Stage { cuts, search, follow, quality, embed, match, carry };
inline constexpr std::array kStageNames{"cuts", "search", "follow", "quality", "embed", "match", "carry"};

/// Totals since the stream began.
struct StageTimes {
  struct Total {
    double seconds = 0;
    int64_t calls = 0;
  };

  /// Returns what `work` does, and books its time.
  template <class Work>
  auto measure(Stage stage, Work work, int64_t calls = 1) {
    const auto start = std::chrono::steady_clock::now();
    auto result = work();
    Total& total = stages[static_cast<size_t>(stage)];
    total.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    total.calls += calls;
    return result;
  }

  const Total& operator[](Stage stage) const { return stages[static_cast<size_t>(stage)]; }

  std::array<Total, kStageNames.size()> stages{};
  int64_t compares = 0;  ///< Of a face with a template.
};

}  // namespace l1face
