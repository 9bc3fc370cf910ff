// A camera's visits with the real models, in a time of their own.
#include "engine/live/lookout.h"

#include <l1face/collection.h>
#include <l1face/scan.h>

#include "engine/api/internals.h"
#include "tests/pipeline/studio.h"

namespace l1face::test {
namespace {
using testing::ElementsAre;
using testing::IsEmpty;

class Door : public testing::Test {
 protected:
  using Heads = std::vector<Studio::Head>;
  static constexpr const char* kObama = "photos/obama-speaking.jpg";
  static constexpr const char* kObamaAgain = "photos/obama-standing.jpg";
  static constexpr const char* kSimm = "photos/simm.jpg";
  static constexpr const char* kSimmAgain = "people/John Simm/2.jpg";
  static constexpr const char* kStranger = "photos/stranger.jpg";
  static constexpr double kFps = 5;

  void SetUp() override {
    SKIP_WITHOUT(sample_media(kObama));
    SKIP_WITHOUT(test_model(kSFaceFile));
    gallery.emplace(folder / "gallery", Models({"sface", test_model("")}));
    gallery->enroll("Obama", sample_media("people/Barack Obama/1.jpg"));
    start("Door");
  }

  void start(const std::string& camera) {
    lookout.reset();
    history.reset();
    history.emplace(*gallery, folder / "visits");
    lookout.emplace(camera, kDefaultLeaveAfter, Internals::networks(gallery->models()), WatchOptions(),
                    Internals::fresh_roster(*gallery), *Internals::log(*history));
  }

  /// Gives "+LABEL" and "-LABEL", with a "?" after one that is unclear.
  std::vector<std::string> play(double seconds, const std::function<Heads(float)>& heads_at) {
    std::vector<std::string> told;
    for (int i = 0; i < seconds * kFps; ++i) {
      // The portraits have no clothes, by which it could tell that they have gone and not just turned away.
      const Heads heads = heads_at(static_cast<float>(i / kFps));
      const Image image = heads.empty() ? Image(PixelFormat::bgr, 640, 360)
                                        : studio.frame(Internals::networks(gallery->models()), heads);
      const double time = ++frames / kFps;
      lookout->adopt({Internals::fresh_roster(*gallery), kDefaultFalseAlarm, zones});
      lookout->see(std::make_shared<LiveFrame>(LiveFrame{image}), time,
                   began + std::chrono::milliseconds(std::lround(1000 * time)));
      for (const Event& event : lookout->take_events(true)) {
        told.push_back((event.kind == Event::Kind::arrive ? "+" : "-") + label_of(event.name, event.unknown) +
                       (event.is_unclear ? "?" : ""));
        last = event;
      }
    }
    return told;
  }

  std::vector<std::string> hold(double seconds, const Heads& heads) {
    return play(seconds, [&](float) { return heads; });
  }

  std::vector<std::string> visit(const Heads& heads, double seconds = 1) {
    return play(seconds + 3, [&](float time) { return time < seconds ? heads : Heads(); });
  }

  size_t templates(const char* name) const { return gallery->template_count(name); }

  const TempDir folder;
  const std::chrono::system_clock::time_point began = std::chrono::system_clock::now() - std::chrono::hours(1);
  Studio studio;
  std::optional<Gallery> gallery;
  std::optional<History> history;
  std::optional<Lookout> lookout;
  std::vector<Box> zones;
  int frames = 0;
  Event last;
};

TEST_F(Door, StrangersKeepTheirNumbersOverRestartsAndCamerasAndAreNamedAsAWhole) {
  EXPECT_THAT(visit({{kSimm, 300}}, 0.6), ElementsAre("+unknown 1", "-unknown 1"));
  history->erase(history->visit(last.visit).id);
  EXPECT_THAT(visit({{kSimm, 300}}), ElementsAre("+unknown 2", "-unknown 2"));
  start("Garden");
  EXPECT_THAT(visit({{kStranger, 300}}), ElementsAre("+unknown 3", "-unknown 3"));
  EXPECT_THAT(visit({{kSimmAgain, 300}}), ElementsAre("+unknown 2", "-unknown 2"));
  EXPECT_EQ(last.visit, 4);
  EXPECT_THAT(visit({{kObama, 300, 7}}), ElementsAre("+unknown 4?", "-unknown 4?"));
  const std::vector<Visitor> visitors = history->visitors();
  ASSERT_EQ(visitors.size(), 2);
  EXPECT_THAT(std::pair(visitors[0].latest.unknown, visitors[0].visits), testing::Pair(2, 2));

  Collection collection(*gallery);
  const Change named = collection.name_visitor(*history, 2, "Simm");
  EXPECT_EQ(history->visits({.name = "Simm"}).total, 2);
  EXPECT_EQ(collection.likeliest(*history, 4, 2).at(0).label(), "Simm");
  const Change hidden = collection.set_hidden({false, gallery->find("Simm")->id}, true);
  EXPECT_THAT(collection.likeliest(*history, 4, 1), ElementsAre(testing::Field(&Profile::name, "Obama")));
  collection.undo(hidden.id);
  collection.undo(named.id);
  EXPECT_EQ(history->visits({.unknown = 2}).total, 2);
  EXPECT_FALSE(gallery->find("Simm"));
}

TEST_F(Door, ACorrectionTakesTheTemplatesAlongAndARejectionTeaches) {
  Collection collection(*gallery);
  visit({{kSimm, 300}});
  collection.name_visit(*history, 1, "Obama");
  ASSERT_GT(templates("Obama"), 1);
  const Change corrected = collection.name_visit(*history, 1, "Simm");
  EXPECT_THAT(corrected.warnings, IsEmpty());
  EXPECT_EQ(templates("Obama"), 1);
  EXPECT_THAT(visit({{kSimmAgain, 300}}), ElementsAre("+Simm", "-Simm"));

  EXPECT_THAT(hold(1, {{kObama, 300}}), ElementsAre("+Obama"));
  collection.reject_visit(*history, last.visit);
  EXPECT_THAT(visit({{kObama, 300}}), ElementsAre("-Obama", "+unknown 2", "-unknown 2"));
  start("Door");
  EXPECT_THAT(visit({{kObama, 300}}), ElementsAre("+unknown 2", "-unknown 2"));
  EXPECT_EQ(history->visits({.name = "Obama"}).total, 0);
  history->enroll(3, "Obama");
  EXPECT_EQ(history->visits({.name = "Obama"}).total, 2);
}

TEST_F(Door, CorrectingALaterVisitReachesTheOneThatWasMisnamed) {
  Collection collection(*gallery);
  visit({{kSimm, 300}});
  collection.name_visit(*history, 1, "Obama");
  EXPECT_THAT(visit({{kSimmAgain, 300}}), ElementsAre("+Obama", "-Obama"));
  EXPECT_THAT(collection.name_visit(*history, 2, "Simm").warnings,
              ElementsAre(testing::HasSubstr("also corrects a visit")));
  EXPECT_EQ(templates("Obama"), 1);
  EXPECT_THAT(visit({{kSimm, 300}}), ElementsAre("+Simm", "-Simm"));
  EXPECT_EQ(history->visits({.name = "Simm"}).total, 3);
}

TEST_F(Door, ALookalikeTakesNothingFromSomeoneWhoIsKnownOnlyFromVisits) {
  Collection collection(*gallery);
  visit({{kSimm, 300}});
  collection.name_visit(*history, 1, "Simm");
  visit({{kSimmAgain, 300}});
  collection.name_visit(*history, 2, "His twin");
  EXPECT_EQ(history->visit(1).name, "Simm");
  EXPECT_GT(templates("Simm"), 0);
}

TEST_F(Door, AMergeOrALaterNameTakesARejectionBack) {
  Collection collection(*gallery);
  visit({{kObama, 300}});
  const Who wrong = collection.name_visit(*history, 1, "Barry").subject.value();
  collection.merge(wrong, {false, gallery->find("Obama")->id});
  collection.remove_template(gallery->templates("Obama").back().id);
  EXPECT_THAT(visit({{kObama, 300}}), ElementsAre("+Obama", "-Obama"));

  collection.reject_visit(*history, 2);
  visit({{kObama, 300}});
  ASSERT_FALSE(last.name);
  collection.name_visit(*history, last.visit, "Obama");
  EXPECT_EQ(history->visits({.name = "Obama"}).total, 3);
}

TEST_F(Door, UndoingANameLeavesNoneOnAnUnclearVisit) {
  Collection collection(*gallery);
  hold(2, {{kSimm, 300, 7}});
  const Change named = collection.name_visit(*history, 1, "Obama");
  EXPECT_THAT(visit({{kSimm, 300, 7}}), ElementsAre("-unknown 1?", "+Obama", "-Obama"));
  collection.undo(named.id);
  EXPECT_EQ(history->visit(1).label(), "unknown 1");
}

TEST_F(Door, WhatIsNoFaceStaysAwayFromItsPlaceUntilThatIsUndone) {
  Collection collection(*gallery);
  EXPECT_THAT(hold(2, {{kSimm, 150}}), ElementsAre("+unknown 1"));
  const Change dismissed = collection.dismiss_visit(*history, last.visit);
  EXPECT_THAT(visit({{kSimm, 150}}, 3), ElementsAre("-unknown 1"));
  EXPECT_THAT(visit({{kSimm, 150}}), IsEmpty());
  EXPECT_EQ(history->visits().total, 0);
  EXPECT_THAT(visit({{kStranger, 150}}), ElementsAre("+unknown 2", "-unknown 2"));
  collection.undo(dismissed.id);
  EXPECT_THAT(visit({{kSimm, 150}}), ElementsAre("+unknown 1", "-unknown 1"));
}

TEST_F(Door, APhotoOnTheWallBecomesSceneryButWhoeverHasWalkedInMaySitStill) {
  const Studio::Head photo{kObama, 100};
  EXPECT_THAT(hold(Scenery::kStillSeconds + 5, {photo}), ElementsAre("+Obama", "-Obama"));
  EXPECT_THAT(play(6, [&](float time) { return time < 3 ? Heads() : Heads{photo}; }), IsEmpty());
  start("Door");
  EXPECT_THAT(hold(3, {photo}), IsEmpty());
  const auto walk_in = [&](float time) { return Heads{photo, {kObamaAgain, std::max(550 - 100 * time, 350.0F)}}; };
  EXPECT_THAT(play(Scenery::kStillSeconds + 10, walk_in), ElementsAre("+Obama"));
}

TEST_F(Door, WhoeverIsOutrankedByTheirOwnPhotoIsNoStranger) {
  const Studio::Head photo{"people/Barack Obama/1.jpg", 100};
  hold(1, {photo});
  hold(2, {photo, {kObamaAgain, 400, 3}});
  EXPECT_THAT(std::pair(last.name, last.maybe), testing::Pair(std::nullopt, "Obama"));
}

TEST_F(Door, AScenesZonesAreBlankAndItShowsOnlyItsOwnFace) {
  zones = {{0.75F, 0, 0.25F, 1}};
  visit({{kObama, 100}, {kSimm, 300}, {kStranger, 560}});
  const std::vector<Visit> visits = history->visits().items;
  ASSERT_EQ(visits.size(), 2);
  for (const Visit& shown : visits) {
    const Image scene = decode_photo(history->scene(shown.id));
    const std::vector<Face> faces = Internals::stills(gallery->models()).detect(scene.view());
    ASSERT_EQ(faces.size(), 1);
    EXPECT_NEAR(faces[0].box.centre().x, shown.name ? 100 : 300, 10);
    EXPECT_LT(scene.view().planes[0].row(320)[3 * 600], 10);
    EXPECT_GT(scene.view().planes[0].row(320)[3 * 400], 200);
  }
}

TEST_F(Door, AScenesVisitorKeepsNoPartOfAFaceClearThatTheCameraMissed) {
  const FaceModels& models = Internals::networks(gallery->models());
  const auto picture = std::make_shared<Image>(studio.frame(models, {{kObama, 200}, {kSimm, 285}}));
  Image scene = decode_photo(developed({picture, shares_of({160, 105, 125, 100}, picture->view())}, models));
  const auto change_in = [&](const cv::Rect& part) {
    const cv::Mat before(360, 640, CV_8UC3, picture->row(0)), after(360, 640, CV_8UC3, scene.row(0));
    return cv::norm(before(part), after(part), cv::NORM_L1) / (3 * part.area());
  };
  EXPECT_LT(change_in({175, 130, 40, 50}), 5);
  EXPECT_GT(change_in({255, 130, 28, 50}), 10);
}

}  // namespace
}  // namespace l1face::test
