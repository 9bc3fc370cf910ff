// Strangers' groups, on made-up tracks.
#include "engine/identity/grouping.h"

#include "tests/support/support.h"

namespace l1face {
namespace {

using testing::ElementsAre;

class Strangers : public testing::Test {
 protected:
  static constexpr size_t kDim = 512;

  struct Sighting {
    int64_t file;
    int who;
    Span span;
  };

  static std::vector<float> face_of(int who) {
    std::vector<float> vector(kDim);
    vector[who] = 1;
    return vector;
  }

  /// Groups a track for each sighting, in a run of their own, and returns their numbers.
  std::vector<int64_t> group(const std::vector<Sighting>& sightings) {
    Grouping grouping(pack_, kDim, last_number_);
    for (const auto& [number, who] : leaders_) grouping.add_leader(number, face_of(who));
    for (int64_t track = 0; const auto& [file, who, span] : sightings)
      grouping.add({file, span, span.to - span.from, {track++}, face_of(who)});
    std::vector<int64_t> numbers(sightings.size());
    for (const auto& [track, number, leads] : grouping.finish()) {
      numbers[track] = number;
      last_number_ = std::max(last_number_, number);
      if (leads) leaders_.emplace_back(number, sightings[track].who);
    }
    return numbers;
  }

 private:
  const Pack pack_{.pair_threshold = 0.3F};
  std::vector<std::pair<int64_t, int>> leaders_;
  int64_t last_number_ = 0;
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
  for (int file = 0; file < 1000; ++file) sightings[file] = {file, file % 500, {0, 1}};
  const std::vector<int64_t> numbers = group(sightings);
  for (size_t file = 0; file < numbers.size(); ++file) ASSERT_EQ(numbers[file], file % 500 + 1);
}

}  // namespace
}  // namespace l1face
