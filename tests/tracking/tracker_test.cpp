#include <l1face/tracker.h>

#include <random>
#include <set>

#include "tests/support/support.h"
#include "tracking/assignment.h"
#include "tracking/motion.h"

namespace l1face::tracking {
namespace {

float best_gain(const std::vector<float>& gains, size_t columns, size_t row = 0, unsigned taken = 0) {
  if (row * columns >= gains.size()) return 0;
  float best = best_gain(gains, columns, row + 1, taken);
  for (size_t c = 0; c < columns; ++c) {
    if ((taken >> c & 1) == 0)
      best = std::max(best, gains[row * columns + c] + best_gain(gains, columns, row + 1, taken | 1 << c));
  }
  return best;
}

TEST(Assignment, EqualsAnExhaustiveSearch) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const size_t rows = random() % 6;
    const size_t columns = random() % 6;
    std::vector<float> gains(rows * columns);
    for (float& gain : gains) gain = static_cast<float>(random() % 9) - 3;
    const std::vector<int> chosen = assign(gains, rows, columns);
    std::set<int> used;
    float total = 0;
    for (size_t row = 0; row < rows; ++row) {
      if (chosen[row] == kUnassigned) continue;
      ASSERT_TRUE(used.insert(chosen[row]).second);
      ASSERT_GT(gains[row * columns + chosen[row]], 0);
      total += gains[row * columns + chosen[row]];
    }
    ASSERT_EQ(total, best_gain(gains, columns)) << "round " << round;
  }
}

TEST(Motion, LearnsASpeedFromUnevenFrames) {
  const auto box_at = [](double time) { return Box{static_cast<float>(200 * time), 50, 80, 100}; };
  Motion motion(box_at(0), 0);
  for (const double time : {0.03, 0.1, 0.12, 0.3, 0.33, 0.5}) motion.observe(box_at(time), time);
  EXPECT_NEAR(motion.predict(1).x, 200, 4);
  EXPECT_GT(motion.uncertainty(1), 3 * motion.uncertainty(0.5));
}

TEST(Tracker, KeepsIdsThroughACrossingAndAGap) {
  Tracker tracker;
  for (int frame = 0; frame < 60; ++frame) {
    const auto x = static_cast<float>(8 * frame);
    std::vector<Box> boxes{{x, 100, 60, 80}, {480 - x, 110, 60, 80}};
    if (frame > 26 && frame < 34) boxes.pop_back();
    const std::vector<Track> tracks = tracker.update(boxes, std::vector(boxes.size(), 0.9F));
    ASSERT_EQ(tracks.size(), boxes.size());
    for (const Track& track : tracks) ASSERT_EQ(track.id, track.detection + 1) << "frame " << frame;
  }
}

TEST(Tracker, AWeakDetectionContinuesATrackButStartsNone) {
  Tracker tracker;
  const std::vector<Box> boxes{{0, 0, 50, 50}};
  EXPECT_THAT(tracker.update(boxes, std::vector{0.3F}), testing::IsEmpty());
  EXPECT_EQ(tracker.update(boxes, std::vector{0.9F}).at(0).id, 1);
  EXPECT_EQ(tracker.update(boxes, std::vector{0.3F}).at(0).id, 1);
}

}  // namespace
}  // namespace l1face::tracking
