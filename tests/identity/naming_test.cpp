// Who gets a name, on made-up embeddings. With this pack, a face by itself needs a cosine of 0.27.
#include "engine/identity/namer.h"
#include "engine/identity/track_linker.h"
#include "tests/identity/faces.h"
#include "tests/support/support.h"

namespace l1face::test {
namespace {

using testing::ElementsAre;
using Face = std::vector<float>;

constexpr int64_t kNone = Index::kNoId;

std::vector<int64_t> those(std::span<const Subject> subjects, int64_t (Verdict::*kind)() const = &Verdict::sure) {
  std::vector<int64_t> people;
  for (const Subject& subject : subjects) people.push_back((subject.verdict.*kind)());
  return people;
}

class Naming : public testing::Test {
 protected:
  void enrol(int64_t person, const Face& face) {
    roster.add_person(person, std::to_string(person));
    roster.add({&person, 1}, face);
  }

  /// The faces of one picture.
  std::vector<Subject> still(const std::vector<Face>& faces, const NamingOptions& options = {}, float clarity = 1) {
    const Namer namer(pack, roster, options);
    std::vector<Subject> subjects;
    subjects.reserve(faces.size());
    for (const Face& face : faces)
      subjects.push_back({namer.by_itself(namer.enrolled().nearest(face, clarity), clarity)});
    namer.name(subjects);
    return subjects;
  }

  Face photo_of(const Face& person) { return leaning(person, 0.85F, direction(++noise_)); }

  Subject group_of(const Face& person, int photos = 10) {
    Subject group;
    while (photos-- > 0) group.faces.add(likeness.face(photo_of(person)));
    return group;
  }

  /// Each is in a file of its own, unless `company` says otherwise.
  std::vector<Subject> named(std::vector<Subject> groups, Company company = {}) {
    if (!company.in_view) company.in_view = [](size_t i) { return std::vector{InView{static_cast<int64_t>(i)}}; };
    Namer(pack, roster, {}).name(groups, company);
    return groups;
  }

  static Face like(unsigned person, float cosine, unsigned noise = 900) {
    return leaning(direction(person), cosine, direction(noise));
  }

  const Pack pack = made_up_pack();
  const Likeness likeness{pack};
  Roster roster{kFaceDim};

 private:
  unsigned noise_ = 1'000'000;
};

TEST_F(Naming, AMatchIsSureOrOfferedOrNothing) {
  for (const unsigned person : {1, 2, 3}) enrol(person, direction(person));
  const std::vector<Face> faces{like(1, 0.4F), like(2, 0.22F), like(3, 0.1F)};
  EXPECT_THAT(those(still(faces)), ElementsAre(1, kNone, kNone));
  EXPECT_THAT(those(still(faces), &Verdict::maybe), ElementsAre(kNone, 2, kNone));
  // Stricter options turn names into offers, and lose none.
  for (const NamingOptions& strict : {NamingOptions{.threshold = 0.9F}, NamingOptions{1e-12F}})
    EXPECT_THAT(those(still(faces, strict), &Verdict::maybe), ElementsAre(1, 2, kNone));
  EXPECT_THAT(those(still(faces, {.threshold = 0.21F})), ElementsAre(1, 2, kNone));
}

TEST_F(Naming, WhatCannotBeComparedGetsNoNameFromItsScore) {
  enrol(1, direction(1));
  EXPECT_THAT(those(still({like(1, 0.7F)}, {}, 0.1F)), ElementsAre(kNone));
  EXPECT_THAT(those(still({like(1, 0.7F)}, {}, 0.3F)), ElementsAre(1));
}

TEST_F(Naming, NobodyIsTwiceInOnePictureButInAMirror) {
  enrol(1, direction(1));
  EXPECT_THAT(those(still({like(1, 0.35F), like(1, 0.8F)})), ElementsAre(kNone, 1));
  EXPECT_THAT(those(still({like(1, 0.7F), like(1, 0.8F)})), ElementsAre(1, 1));
}

TEST_F(Naming, AGroupTakesANameThatNoneOfItsFacesWouldGet) {
  enrol(1, like(1, 0.26F));
  EXPECT_THAT(those(still({leaning(direction(1), 0.85F, direction(5))})), ElementsAre(kNone));
  EXPECT_THAT(those(named({group_of(direction(1))})), ElementsAre(1));
}

TEST_F(Naming, ANameStaysOutOfABrothersGroup) {
  for (int photo = 0; photo < 3; ++photo) enrol(1, photo_of(direction(1)));
  const Subject own = group_of(direction(1)), brother = group_of(like(1, 0.5F));
  ASSERT_THAT(those(named({brother})), ElementsAre(1));
  EXPECT_THAT(those(named({brother, own, group_of(direction(1), 3)})), ElementsAre(kNone, 1, 1));
}

TEST_F(Naming, EachTemplateNamesItsOwnAge) {
  const Face child = like(1, 0.1F);
  enrol(1, photo_of(direction(1)));
  EXPECT_THAT(those(named({group_of(direction(1)), group_of(child)})), ElementsAre(1, kNone));
  enrol(1, photo_of(child));
  EXPECT_THAT(those(named({group_of(direction(1)), group_of(child)})), ElementsAre(1, 1));
}

TEST_F(Naming, WhatTheUserHasSaidTeachesAndRulesOut) {
  roster.add_person(1, "Ada");
  Subject said = group_of(direction(1));
  said.verdict = Verdict::confirmed(1);
  const Subject other = group_of(direction(1));
  EXPECT_THAT(those(named({said, other})), ElementsAre(1, 1));
  EXPECT_THAT(those(named({other}, {.taught = {{1, group_of(direction(1), 1).faces}}})), ElementsAre(1));
  EXPECT_THAT(those(named({said, {.faces = other.faces, .is_not = {1}}})), ElementsAre(1, kNone));
  EXPECT_THAT(those(named({said, other}, {.are_apart = [](size_t, size_t) { return true; }})), ElementsAre(1, kNone));
}

TEST_F(Naming, GroupsThatShareAFrameShareNoName) {
  enrol(1, direction(1));
  const std::vector<Subject> groups{group_of(like(1, 0.4F, 901), 1), group_of(like(1, 0.5F, 902), 1)};
  const auto at = [](double second_start) {
    return Company{[=](size_t i) { return std::vector{InView{7, i == 0 ? Span{1, 5} : Span{second_start, 9}}}; }};
  };
  EXPECT_THAT(those(named(groups, at(5))), ElementsAre(1, 1));
  EXPECT_THAT(those(named(groups, at(4))), ElementsAre(kNone, 1));
}

TEST_F(Naming, AShortReflectionDoesNotHideThatAPersonStays) {
  enrol(1, direction(1));
  const std::vector<Subject> groups{group_of(like(1, 0.4F, 901), 1), group_of(like(1, 0.5F, 902), 1)};
  const Company company{[](size_t i) {
    return i == 0 ? std::vector{InView{7, {5, 6}}} : std::vector{InView{7, {1, 9}}, InView{7, {2, 3}}};
  }};
  EXPECT_THAT(those(named(groups, company)), ElementsAre(kNone, 1));
}

TEST_F(Naming, FacesThatAttractEveryoneNameNoMoreStrangers) {
  const auto masked = [](unsigned person, unsigned photo) {
    return leaning(like(person, 0.9F, photo), 0.85F, direction(999'999));
  };
  for (unsigned person = 0; person < 200; ++person) enrol(person, masked(person, 10'000 + person));
  const auto share_named = [&](unsigned first, const NamingOptions& options) {
    const Namer namer(pack, roster, options);
    double named = 0;
    for (unsigned person = first; person < first + 200; ++person)
      named += namer.by_itself(namer.enrolled().nearest(masked(person, 20'000 + person), 1), 1).margin >= 0 ? 1 : 0;
    return named / 200;
  };
  EXPECT_GT(share_named(1000, {.threshold = naming_threshold(likeness, roster)}), 0.9);
  EXPECT_LT(share_named(1000, {}), 0.1);
  EXPECT_EQ(share_named(0, {}), 1);
}

TEST_F(Naming, NearDuplicatesDoNotRaiseTheThreshold) {
  for (unsigned person = 0; person < 1000; ++person) enrol(person, direction(person));
  const float before = naming_threshold(likeness, roster);
  for (unsigned crop = 0; crop < 3000; ++crop) enrol(999, like(999, 0.97F, 1000 + crop));
  EXPECT_EQ(naming_threshold(likeness, roster), before);
  for (unsigned photo = 0; photo < 3000; ++photo) enrol(8, like(8, 0.7F, 5000 + photo));
  EXPECT_GT(naming_threshold(likeness, roster), before + 0.01F);
}

/// The first track of each one's cluster. They follow each other, numbered from 1.
std::vector<int64_t> clusters_of(const std::vector<std::pair<Face, TrackTraits>>& tracks) {
  TrackLinker linker(made_up_pack(), kFaceDim);
  std::vector<int64_t> firsts;
  for (const auto& [face, traits] : tracks) {
    const int64_t track = std::ssize(firsts) + 1;
    firsts.push_back(linker.link(track, traits, face, 1, static_cast<double>(track))->first_track);
  }
  return firsts;
}

TEST(Linking, SurroundingsPlaceAProfileButNeverOutvoteAFace) {
  const TrackTraits profile{.clarity = 0.5F, .has_clear_face = false, .forerunner = 1};
  EXPECT_THAT(clusters_of({{direction(1), {}}, {direction(50), profile}}), ElementsAre(1, 1));
  EXPECT_THAT(clusters_of({{direction(1), {}}, {direction(50), {.forerunner = 1}}}), ElementsAre(1, 2));
  EXPECT_THAT(clusters_of({{direction(1), {}}, {direction(2), {}}, {direction(2), profile}}), ElementsAre(1, 2, 2));
  // Nor does a profile between two clear faces join them.
  EXPECT_THAT(clusters_of({{direction(1), {}}, {direction(50), profile}, {direction(51), {.forerunner = 2}}}),
              ElementsAre(1, 1, 3));
}

}  // namespace
}  // namespace l1face::test
