// Strangers' groups, on made-up tracks.
#include "engine/identity/grouping.h"

#include <set>

#include "tests/identity/faces.h"
#include "tests/support/support.h"

namespace l1face::test {
namespace {

using testing::ElementsAre;

class Strangers : public testing::Test {
 protected:
  struct Seen {
    int64_t file;
    std::vector<float> face;
    Span span{0, 1};
    float clarity = 1;
  };

  /// Another photo of that person each time. Two have the cosine `alike`.
  std::vector<float> photo_of(unsigned who, float alike = 0.7F) {
    return leaning(direction(who), std::sqrt(alike), direction(++noise_));
  }

  /// Groups a track for each, in a run of their own, and returns their numbers.
  std::vector<int64_t> group(const std::vector<Seen>& tracks) {
    const Likeness likeness(made_up_pack());
    Grouping grouping(likeness, kFaceDim, last_number_);
    for (const auto& [number, face] : exemplars) grouping.add_exemplar(number, likeness.face(face));
    for (int64_t track = 0; const auto& [file, face, span, clarity] : tracks)
      grouping.add(
          {file, {span}, span.to - span.from, {track++}, face.empty() ? FaceSet() : likeness.face(face, clarity)});
    std::vector<int64_t> numbers(tracks.size());
    for (const auto& [track, number, is_exemplar] : grouping.finish()) {
      numbers[track] = number;
      last_number_ = std::max(last_number_, number);
      if (is_exemplar) exemplars.emplace_back(number, tracks[track].face);
    }
    return numbers;
  }

  std::vector<std::pair<int64_t, std::vector<float>>> exemplars;

 private:
  int64_t last_number_ = 0;
  unsigned noise_ = 1'000'000;
};

TEST_F(Strangers, AreNumberedMostSeenFirstAndKeepTheirNumbers) {
  EXPECT_THAT(group({{0, photo_of(7), {0, 3}}, {0, photo_of(8), {0, 2}}, {1, photo_of(8), {0, 2}}}),
              ElementsAre(2, 1, 1));
  EXPECT_THAT(group({{2, photo_of(9), {0, 99}}, {3, photo_of(7), {0, 50}}}), ElementsAre(3, 2));
}

TEST_F(Strangers, WhoAreSeenTogetherAreTwoPeople) {
  EXPECT_THAT(group({{0, photo_of(7), {0, 5}}, {0, photo_of(7), {1, 2}}}), ElementsAre(1, 2));
}

TEST_F(Strangers, AreNotSplitByOneCollage) {
  std::vector<Seen> photos{{0, photo_of(7), {}}};
  for (int file = 0; file < 20; ++file) photos.push_back({file, photo_of(7), {}});
  EXPECT_THAT(group(photos), testing::Each(1));
}

TEST_F(Strangers, WhoCannotBeComparedStayByThemselvesAndComeLast) {
  EXPECT_THAT(group({{0, {}, {0, 99}}, {1, {}, {0, 50}}, {2, photo_of(7)}}), ElementsAre(2, 3, 1));
}

TEST_F(Strangers, WhoAreBothUnclearNeedABetterMatch) {
  EXPECT_THAT(group({{0, photo_of(7, 0.55F), {0, 2}, 0.3F}, {1, photo_of(7, 0.55F), {0, 1}, 0.3F}}), ElementsAre(1, 2));
  EXPECT_THAT(group({{2, photo_of(8, 0.55F), {0, 2}, 0.3F}, {3, photo_of(8, 0.55F)}}), ElementsAre(3, 3));
}

TEST_F(Strangers, AreNotChainedTogetherByAFaceBetweenThem) {
  std::vector<Seen> photos;
  photos.reserve(11);
  for (int file = 0; file < 10; ++file) photos.push_back({file, photo_of(7 + file % 2)});
  photos.push_back({10, leaning(direction(7), 0.75F, direction(8))});
  EXPECT_THAT(group(photos), ElementsAre(1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1));
}

TEST_F(Strangers, WhoAreBrothersStayApartThoughAnOddPhotoJoinsFromAsFar) {
  const std::vector<float> elder = direction(7), younger = leaning(elder, 0.55F, direction(8));
  std::vector<Seen> photos;
  photos.reserve(21);
  for (int file = 0; file < 20; ++file)
    photos.push_back({file, leaning(file < 12 ? elder : younger, std::sqrt(0.7F), direction(100 + file))});
  photos.push_back({20, leaning(elder, 0.55F * std::sqrt(0.7F), direction(9))});
  const std::vector<int64_t> numbers = group(photos);
  EXPECT_EQ(std::ranges::count(numbers, 1), 13);
  EXPECT_EQ(std::ranges::count(numbers, 2), 8);
}

TEST_F(Strangers, WhoAreAllAlikeAreToldApart) {
  std::vector<Seen> photos;
  photos.reserve(60);
  for (int file = 0; file < 60; ++file)
    photos.push_back({file, leaning(direction(999), std::sqrt(0.3F), photo_of(file % 12, 0.6F))});
  const std::vector<int64_t> numbers = group(photos);
  EXPECT_EQ(std::set(numbers.begin(), numbers.end()).size(), 12);
}

TEST_F(Strangers, WhoseNumbersWereGivenOutNeverMergeByThemselves) {
  const std::vector<float> front = direction(7), side = leaning(front, 0.2F, direction(8));
  ASSERT_THAT(group({{0, front, {0, 2}}, {1, side}}), ElementsAre(1, 2));
  EXPECT_THAT(group({{2, leaning(front, 0.8F, side)}, {3, front}, {4, side}}), ElementsAre(1, 1, 2));
}

TEST_F(Strangers, MeetAgainInLaterBlocksAndKeepFewExemplars) {
  constexpr int kPeople = 900;
  std::vector<Seen> photos(20'000);
  for (int file = 0; file < std::ssize(photos); ++file) photos[file] = {file, photo_of(file % kPeople)};
  const std::vector<int64_t> numbers = group(photos);
  EXPECT_EQ(std::set(numbers.begin(), numbers.end()).size(), kPeople);
  for (size_t file = kPeople; file < numbers.size(); ++file) ASSERT_EQ(numbers[file], numbers[file - kPeople]);
  EXPECT_EQ(exemplars.size(), 16 * kPeople);
}

}  // namespace
}  // namespace l1face::test
