// Which tracks get a name, on made-up embeddings.
#include "engine/identity/track_linker.h"
#include "tests/identity/faces.h"
#include "tests/support/support.h"

namespace l1face::test {
namespace {

using testing::ElementsAre;

constexpr int64_t kNone = Index::kNoId;

class Naming : public testing::Test {
 protected:
  struct Seen {
    std::vector<float> face;
    TrackTraits traits{};
    bool is_provisional = false;
  };

  void enrol(int64_t person, const std::vector<float>& face) {
    roster.add_person(person, std::to_string(person));
    roster.add({&person, 1}, face);
  }

  /// Tracks that follow each other, numbered from 1.
  std::vector<int64_t> names_of(const std::vector<Seen>& tracks, const NamingOptions& options = {}) {
    const Namer namer(NameThreshold(pack, roster, options), pack.pair_threshold);
    TrackLinker linker(kFaceDim, same_face_threshold(pack));
    std::vector<int64_t> names;
    for (const auto& [face, traits, is_provisional] : tracks) {
      const auto time = static_cast<double>(names.size());
      TrackIdentity identity{std::ssize(names) + 1, traits, Rankings(roster, face, 1, SearchMode::exact).nearest(0)};
      identity.is_provisional = is_provisional;
      linker.link(identity, face, time);
      namer.name(std::array{&identity});
      names.push_back(identity.person);
    }
    return names;
  }

  static std::vector<float> like(unsigned person, float cosine, unsigned noise = 900) {
    return leaning(direction(person), cosine, direction(noise));
  }

  const Pack pack = made_up_pack();
  Roster roster{kFaceDim};
};

TEST_F(Naming, WhatCannotBeComparedGetsNoNameFromItsScore) {
  enrol(1, direction(1));
  EXPECT_THAT(names_of({{like(1, 0.7F), {.clarity = 0.1F}}}), ElementsAre(kNone));
  EXPECT_THAT(names_of({{like(1, 0.7F), {.clarity = 0.3F}}}), ElementsAre(1));
}

TEST_F(Naming, ABorderlineScoreWaitsForMoreLooks) {
  enrol(1, direction(1));
  EXPECT_THAT(names_of({{like(1, 0.2F), {}, true}}), ElementsAre(kNone));
  EXPECT_THAT(names_of({{like(1, 0.2F)}}), ElementsAre(1));
  EXPECT_THAT(names_of({{like(1, 0.5F), {}, true}}), ElementsAre(1));
}

TEST_F(Naming, SurroundingsNameAProfileButNeverOutvoteAFace) {
  enrol(1, direction(1));
  enrol(2, direction(2));
  const TrackTraits profile{.clarity = 0.5F, .has_clear_face = false, .forerunner = 1};
  EXPECT_THAT(names_of({{direction(1)}, {direction(50), profile}}), ElementsAre(1, 1));
  EXPECT_THAT(names_of({{direction(1)}, {direction(50), {.forerunner = 1}}}), ElementsAre(1, kNone));
  EXPECT_THAT(names_of({{direction(1)}, {like(2, 0.5F), profile}}), ElementsAre(1, 2));
  // Nor does a profile between two clear faces hand the one's name to the other.
  EXPECT_THAT(names_of({{direction(1)}, {direction(50), profile}, {direction(51), {.forerunner = 2}}}),
              ElementsAre(1, 1, kNone));
}

TEST_F(Naming, FacesThatAttractEveryoneNameNoMoreStrangers) {
  const auto masked = [](unsigned person, unsigned photo) {
    return leaning(like(person, 0.9F, photo), 0.85F, direction(999'999));
  };
  for (unsigned person = 0; person < 200; ++person) enrol(person, masked(person, 10'000 + person));
  const auto share_named = [&](unsigned first, const NamingOptions& options) {
    double named = 0;
    for (unsigned person = first; person < first + 200; ++person)
      named += names_of({{masked(person, 20'000 + person)}}, options).at(0) != kNone ? 1 : 0;
    return named / 200;
  };
  EXPECT_GT(share_named(1000, {.threshold = naming_threshold(pack, roster)}), 0.9);
  EXPECT_LT(share_named(1000, {}), 0.1);
  EXPECT_EQ(share_named(0, {}), 1);
}

TEST_F(Naming, NearDuplicatesDoNotRaiseTheThreshold) {
  for (unsigned person = 0; person < 10; ++person) enrol(person, direction(person));
  const float before = naming_threshold(pack, roster);
  for (unsigned crop = 0; crop < 500; ++crop) enrol(9, like(9, 0.97F, 1000 + crop));
  EXPECT_EQ(naming_threshold(pack, roster), before);
  for (unsigned photo = 0; photo < 50; ++photo) enrol(8, like(8, 0.7F, 2000 + photo));
  EXPECT_GT(naming_threshold(pack, roster), before + 0.02F);
}

}  // namespace
}  // namespace l1face::test
