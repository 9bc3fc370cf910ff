// Appearances and stranger groups, on made-up tracks.
#include "engine/jobs/scan/catalogue.h"

#include "engine/jobs/scan/stranger_groups.h"
#include "tests/support/support.h"

namespace l1face {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

TEST(Appearances, AShortGapDoesNotEndOne) {
  std::vector<Appearance> seen{{0, 5, 6, 0.5F, 3}, {1, 0.5, 9, 0.4F, 4}, {0, 2.4, 3, 0.7F, 2}, {0, 1, 2, 0.6F, 1}};
  join_appearances(seen);
  EXPECT_THAT(seen,
              ElementsAre(FieldsAre(1, 0.5, 9, 0.4F, 4), FieldsAre(0, 1, 3, 0.7F, 2), FieldsAre(0, 5, 6, 0.5F, 3)));
}

class Strangers : public testing::Test {
 protected:
  static constexpr size_t kDim = 512;

  struct Sighting {
    size_t file;
    int who;
    Span span;
  };

  /// Stores a track for each sighting, groups them in a run of their own, and returns their numbers.
  std::vector<int64_t> group(const std::vector<Sighting>& sightings) {
    StrangerGroups groups(index_, Thresholds(Calibration{{0.2F, 0.3F}}, 0.3F), kDim);
    std::vector<int64_t> tracks;
    for (const auto& [file, who, span] : sightings) {
      std::vector<float> vector(kDim);
      vector[who] = 1;
      const ScanRecord record{.tracks = {{.number = 1, .spans = {span}, .vector = vector, .quality = 1}}};
      tracks.push_back(index_.tracks(index_.add_scan(std::to_string(++scans_), "", record)).front().id);
      groups.add({file, span, span.to - span.from, {tracks.back()}, vector});
    }
    const auto numbers = groups.finish();
    for (int64_t& track : tracks) track = numbers.at(track);
    return tracks;
  }

 private:
  ScanIndex index_ = ScanIndex::temporary({"test", "0", kDim}, sqlite::Scratch::memory);
  int scans_ = 0;
};

TEST_F(Strangers, AreNumberedMostSeenFirstAndKeepTheirNumbers) {
  EXPECT_THAT(group({{0, 7, {0, 3}}, {0, 8, {0, 2}}, {1, 8, {0, 2}}}), ElementsAre(2, 1, 1));
  EXPECT_THAT(group({{0, 9, {0, 99}}, {1, 7, {0, 50}}}), ElementsAre(3, 2));
}

TEST_F(Strangers, WhoAreSeenTogetherAreTwoPeople) {
  EXPECT_THAT(group({{0, 7, {0, 5}}, {0, 7, {1, 2}}}), ElementsAre(1, 2));
}

TEST_F(Strangers, MeetAgainAfterHundredsOfOthers) {
  std::vector<Sighting> sightings(1000);
  for (size_t file = 0; file < 1000; ++file) sightings[file] = {file, static_cast<int>(file % 500), {0, 1}};
  const std::vector<int64_t> numbers = group(sightings);
  for (size_t file = 0; file < numbers.size(); ++file) ASSERT_EQ(numbers[file], file % 500 + 1);
}

}  // namespace
}  // namespace l1face
