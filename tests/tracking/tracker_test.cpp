#include <l1face/tracker.h>

#include <cmath>
#include <random>
#include <set>

#include "tests/support/support.h"
#include "tracking/assignment.h"
#include "tracking/association.h"
#include "tracking/motion.h"

namespace l1face::tracking {
namespace {

using test::FailsWith;
using testing::ElementsAre;

Box face_at(double x) { return {static_cast<float>(x), 0, 100, 100}; }

/// A face that stood still at `x` for the second before `time`.
Motion resting(double x, double time) {
  Motion motion(face_at(x), time - 1);
  for (int frames_left = 29; frames_left >= 0; --frames_left) motion.observe(face_at(x), time - frames_left / 30.0);
  return motion;
}

std::vector<int> pair_up(const std::vector<const Motion*>& tracks, const std::vector<Detection>& detections,
                         double time, const Likeness& likeness = {}) {
  return associate(tracks, detections, time, likeness);
}

std::vector<Track> show(Tracker& tracker, const std::vector<Box>& boxes) {
  return tracker.update(boxes, std::vector(boxes.size(), 0.9F));
}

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

TEST(Motion, KeepsTheMeanSpeedAcrossAGap) {
  Motion motion = resting(0, 0);
  motion.observe(face_at(100), 1);
  EXPECT_NEAR(motion.predict(1.5).x, 150, 3);
}

TEST(Association, AYoungTrackReachesFurtherThanASettledOne) {
  const Motion young(face_at(0), 0);
  const Motion settled = resting(0, 0);
  EXPECT_THAT(pair_up({&young}, {{face_at(145)}}, 0.2), ElementsAre(0));
  EXPECT_THAT(pair_up({&settled}, {{face_at(145)}}, 0.2), ElementsAre(kUnassigned));
}

TEST(Association, ALostTrackYieldsToOneThatWasJustSeen) {
  const Motion lost = resting(20, -0.8);
  const Motion recent = resting(0, 0);
  EXPECT_THAT(pair_up({&lost, &recent}, {{face_at(20)}}, 0.03), ElementsAre(kUnassigned, 0));
  EXPECT_THAT(pair_up({&lost}, {{face_at(20)}}, 0.03), ElementsAre(0));
}

TEST(Association, ALostTrackTakesNoBoxOfAnotherSize) {
  const Motion lost = resting(0, 0);
  EXPECT_THAT(pair_up({&lost}, {{Box{30, 30, 40, 40}}}, 0.8), ElementsAre(kUnassigned));
}

TEST(Association, AWeakDetectionComesSecondAndMustFitClosely) {
  const Motion track = resting(0, 0);
  EXPECT_THAT(pair_up({&track}, {{face_at(0), false}, {face_at(50)}}, 0.03), ElementsAre(1));
  EXPECT_THAT(pair_up({&track}, {{face_at(50), false}}, 0.03), ElementsAre(kUnassigned));
}

TEST(Association, LikenessSettlesACrossingAndIsAskedOnlyAboutNeighbours) {
  const Motion left = resting(0, 0);
  const Motion right = resting(20, 0);
  const std::vector<Detection> detections{{face_at(0)}, {face_at(20)}, {face_at(500)}};
  EXPECT_THAT(pair_up({&left, &right}, detections, 0.03), ElementsAre(0, 1));
  const auto swapped = [](size_t track, size_t detection) {
    EXPECT_NE(detection, 2);
    return track == detection ? 0.5F : 0.92F;
  };
  EXPECT_THAT(pair_up({&left, &right}, detections, 0.03, swapped), ElementsAre(1, 0));
}

TEST(Tracker, FollowsAFaceThatIsFastFromItsFirstFrameAndTurnsAtOnce) {
  for (const auto& [fps, step] : {std::pair{30.0, 30}, std::pair{5.0, 50}}) {
    Tracker tracker({.fps = fps});
    for (int frame = 0; frame < 40; ++frame)
      ASSERT_EQ(show(tracker, {face_at(step * std::abs(frame - 20))}).at(0).id, 1) << fps << " fps, frame " << frame;
  }
}

TEST(Tracker, KeepsACrowdOfHundredsApart) {
  Tracker tracker;
  for (int frame = 0; frame < 10; ++frame) {
    std::vector<Box> boxes;
    for (int row = 0; row < 20; ++row) {
      for (int column = 0; column < 30; ++column)
        boxes.push_back({static_cast<float>(30 * column + 3 * frame), static_cast<float>(40 * row), 40, 50});
    }
    for (const Track& track : show(tracker, boxes)) ASSERT_EQ(track.id, track.detection + 1);
  }
  EXPECT_EQ(tracker.size(), 600);
}

TEST(Tracker, FreesALostTrackAfterTheSameTimeAtAnyFrameRate) {
  for (const int fps : {5, 30, 120}) {
    Tracker tracker({.fps = static_cast<double>(fps), .lost_seconds = 2});
    show(tracker, {face_at(0)});
    show(tracker, {face_at(0), face_at(900)});
    for (int frame = 0; frame < 2 * fps; ++frame) show(tracker, {});
    EXPECT_EQ(tracker.size(), 1) << "a box that was seen once goes sooner";
    show(tracker, {});
    EXPECT_EQ(tracker.size(), 0);
    EXPECT_EQ(show(tracker, {face_at(0)}).at(0).id, 3);
  }
}

TEST(Tracker, ABadBoxChangesNothing) {
  Tracker tracker({.lost_seconds = 0});
  show(tracker, {face_at(0)});
  for (const Box& bad :
       {Box{NAN, 0, 9, 9}, Box{0, 0, INFINITY, 9}, Box{0, 0, 1e30F, 9}, Box{0, 0, 9, 0}, Box{0, 0, -9, -9}})
    EXPECT_THAT([&] { show(tracker, {face_at(900), bad}); }, FailsWith(Errc::invalid_argument, "box 1 "));
  EXPECT_EQ(show(tracker, {face_at(0)}).at(0).id, 1);
  EXPECT_EQ(tracker.size(), 1);
}

TEST(Tracker, KeepsIdsThroughACrossingAndAGap) {
  Tracker tracker;
  for (int frame = 0; frame < 60; ++frame) {
    const auto x = static_cast<float>(8 * frame);
    std::vector<Box> boxes{{x, 100, 60, 80}, {480 - x, 110, 60, 80}};
    if (frame > 26 && frame < 34) boxes.pop_back();
    const std::vector<Track> tracks = show(tracker, boxes);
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
