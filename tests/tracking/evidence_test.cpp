#include "tracking/evidence.h"

#include <cmath>

#include "tests/support/support.h"

namespace l1face::tracking {
namespace {

Look look_towards(float angle, double time) { return {{std::cos(angle), std::sin(angle)}, 1, 1, time}; }

TEST(Evidence, IsMoreCertainOfLooksThatAgree) {
  Evidence steady, shaky;
  for (Evidence* evidence : {&steady, &shaky}) evidence->add(look_towards(0, 0));
  EXPECT_TRUE(std::isinf(steady.uncertainty()));
  steady.add(look_towards(0.1F, 1));
  shaky.add(look_towards(1, 1));
  EXPECT_LT(steady.uncertainty(), 0.01);
  EXPECT_GT(shaky.uncertainty(), 0.4);
}

TEST(Evidence, TakesBackTheLooksAtSomeoneElse) {
  Evidence evidence;
  for (const int time : {0, 1, 2, 3}) evidence.add(look_towards(time < 2 ? 0 : 1, time));
  EXPECT_GT(evidence.pooled()[1], 0.4);
  evidence.drop_after(1);
  EXPECT_EQ(evidence.count(), 2);
  EXPECT_THAT(evidence.pooled(), testing::ElementsAre(1, 0));
  evidence.drop_after(-1);
  EXPECT_EQ(evidence.count(), 1);
}

}  // namespace
}  // namespace l1face::tracking
