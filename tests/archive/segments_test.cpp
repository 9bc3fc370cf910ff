// How tracks' spans become rows.
#include "engine/archive/questions/rows.h"
#include "tests/support/support.h"

namespace l1face {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::FieldsAre;

constexpr Who kBob{false, 1}, kAda{false, 2};

/// Each is a face of its own, in the order of their starts.
struct Seen {
  Who who;
  Span span{};
  float score = 0;
};

std::vector<Segment> segments_of(const std::vector<Seen>& all) {
  FileFaces file;
  for (const auto& [who, span, score] : all) {
    file.stays.push_back({span, static_cast<uint32_t>(file.faces.size()), true});
    KeptFace& face = file.faces.emplace_back();
    face.id = std::ssize(file.faces);
    face.nearest.score = score;
    (who.is_stranger ? face.group : face.person) = who.id;
  }
  const auto roster = std::make_shared<Roster>(Index::kMinDim);
  roster->add_person(kBob.id, "Bob");
  roster->add_person(kAda.id, "Ada");
  std::vector<Segment> segments;
  for (const Row& row : Selection().rows(file, {roster})) segments.push_back(row.segment(row.who.id));
  return segments;
}

TEST(Segments, AShortGapDoesNotEndOne) {
  EXPECT_THAT(
      segments_of({{{true, 7}, {0.5, 9}, 0.4F}, {kAda, {1, 2}, 0.6F}, {kAda, {2.4, 3}, 0.7F}, {kAda, {5, 6}, 0.5F}}),
      ElementsAre(FieldsAre(7, 0.5, 9, 0.4F, 1), FieldsAre(2, 1, 3, 0.7F, 3), FieldsAre(2, 5, 6, 0.5F, 4)));
}

TEST(Segments, ThatStartTogetherHaveOneOrderWhoeverIsSeenMost) {
  const auto of = [](size_t subject) { return Field(&Segment::subject, subject); };
  EXPECT_THAT(segments_of({{{true, 10}}, {kBob}, {{true, 9}}, {kAda}}), ElementsAre(of(2), of(1), of(9), of(10)));
}

}  // namespace
}  // namespace l1face
