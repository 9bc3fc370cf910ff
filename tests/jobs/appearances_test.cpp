#include "engine/jobs/appearances.h"

#include "tests/support/support.h"

namespace l1face {
namespace {
using testing::ElementsAre;
using testing::FieldsAre;

TEST(AppearanceLog, BridgesShortGapsAndNewTracksButNotLongGaps) {
  const auto ada = [](int64_t track, float score) {
    return TrackedFace{.track = track, .name = "Ada", .score = score};
  };
  AppearanceLog log;
  log.add({0, 0.0, {ada(1, 0.5F)}});
  log.add({1, 0.25, {{.track = 2, .unknown = 1}}});
  log.add({2, 0.5, {ada(3, 0.75F), {.track = 4, .unknown = 2}}});
  log.add({3, 0.75, {}});
  log.add({4, 2.0, {ada(5, 0.625F)}});
  EXPECT_THAT(log.finish(2.25),
              ElementsAre(FieldsAre("Ada", 0, 0.0, 0.75, 0.75F), FieldsAre(std::nullopt, 1, 0.25, 0.5, 0),
                          FieldsAre(std::nullopt, 2, 0.5, 0.75, 0), FieldsAre("Ada", 0, 2.0, 2.25, 0.625F)));
}

}  // namespace
}  // namespace l1face
