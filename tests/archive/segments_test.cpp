// How tracks' spans become rows.
#include "engine/archive/questions/findings.h"
#include "tests/support/support.h"

namespace l1face {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::FieldsAre;

TEST(Segments, AShortGapDoesNotEndOne) {
  const std::vector<Subject> subjects{{.name = "Ada"}, {.unknown = 1}};
  std::vector<Segment> seen{{0, 5, 6, 0.5F, 3}, {1, 0.5, 9, 0.4F, 4}, {0, 2.4, 3, 0.7F, 2}, {0, 1, 2, 0.6F, 1}};
  join_segments(seen, subjects);
  EXPECT_THAT(seen,
              ElementsAre(FieldsAre(1, 0.5, 9, 0.4F, 4), FieldsAre(0, 1, 3, 0.7F, 2), FieldsAre(0, 5, 6, 0.5F, 3)));
}

TEST(Segments, ThatStartTogetherHaveOneOrderWhoeverIsSeenMost) {
  const std::vector<Subject> subjects{{.unknown = 10}, {.name = "Bob"}, {.unknown = 9}, {.name = "Ada"}};
  std::vector<Segment> seen{{0}, {1}, {2}, {3}};
  join_segments(seen, subjects);
  const auto of = [](size_t subject) { return Field(&Segment::subject, subject); };
  EXPECT_THAT(seen, ElementsAre(of(3), of(1), of(2), of(0)));
}

}  // namespace
}  // namespace l1face
