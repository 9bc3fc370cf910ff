#include <opencv2/imgproc.hpp>
#include <set>

#include "engine/core/vectors.h"
#include "engine/identity/named_stream.h"
#include "engine/media/photo/photo.h"
#include "engine/vision/embedder.h"
#include "engine/vision/stills.h"
#include "tests/pipeline/studio.h"
#include "tests/vision/packs.h"

namespace l1face::test {
namespace {

using testing::ElementsAre;

constexpr double kFps = 25;

/// Films portraits on a plain backdrop. Each person is enrolled from another photo than the one that is filmed.
class Film : public testing::Test {
 protected:
  using Head = Studio::Head;
  using Script = std::function<std::vector<Head>(int frame)>;
  static constexpr const char* kObama = "photos/obama-speaking.jpg";
  static constexpr const char* kSimm = "photos/simm.jpg";
  static constexpr const char* kStranger = "photos/stranger.jpg";

  void SetUp() override {
    SKIP_WITHOUT(sample_media(kObama));
    SKIP_WITHOUT(test_model(kSFaceFile));
    models = std::make_unique<FaceModels>(test_pack("sface"));
    roster = std::make_shared<Roster>(models->dim());
    for (const char* name : {"Barack Obama", "John Simm", "Joe Biden"}) {
      const Image photo = read_photo(sample_media("people") / name / "1.jpg");
      const auto id = static_cast<int64_t>(roster->people());
      roster->add({&id, 1},
                  Embedder(*models).embed(photo.view(), Stills(*models).detect(photo.view()).at(0).landmarks));
      roster->add_person(id, name);
    }
  }

  std::vector<FrameResult> shoot(int frames, const Script& script, const PipelineOptions& options = {},
                                 const NamingOptions& naming = {}) {
    std::vector<FrameResult> results;
    NamedStream stream(*models, roster, naming, options, [&](const FrameResult& result) { results.push_back(result); });
    for (int frame = 0; frame < frames; ++frame) {
      const Image picture = studio.frame(*models, script(frame));
      if (direct) direct(stream, frame);
      if (frame % decoded_step == 0) {
        stream.pipeline().push(picture.view(), frame / kFps, frame, frame + 1 == frames);
      } else {
        stream.pipeline().push_implied(frame / kFps);
      }
      EXPECT_EQ(results.size(), options.hindsight == 0 ? frame + 1 : 0);
    }
    stream.finish();
    times = stream.pipeline().times();
    EXPECT_EQ(results.size(), frames);
    return results;
  }

  static std::string who(const TrackedFace& face) {
    return face.name.value_or("unknown " + std::to_string(face.unknown));
  }

  /// Who is shown, frame by frame, without repeats: "frame: who, who".
  static std::vector<std::string> changes(const std::vector<FrameResult>& results) {
    std::vector<std::string> lines;
    std::string before;
    for (const FrameResult& result : results) {
      std::string now;
      for (const TrackedFace& face : result.faces) now.append(now.empty() ? "" : ", ").append(who(face));
      if (now != before) lines.push_back(std::to_string(result.frame).append(": ").append(now));
      before = now;
    }
    return lines;
  }

  std::unique_ptr<FaceModels> models;
  std::shared_ptr<Roster> roster;
  Studio studio;
  std::function<void(NamedStream&, int frame)> direct;  ///< Called before each frame.
  int decoded_step = 1;                                 ///< The frames between are implied.
  StageTimes times;
};

TEST_F(Film, ANameDoesNotRideOntoWhoeverTakesItsPlaceAndPeopleComeBackAsThemselves) {
  const std::array order{kObama, kStranger, kSimm, kStranger, kObama};
  const auto results = shoot(100, [&](int frame) { return std::vector{Head{order[frame / 20], 300}}; });
  EXPECT_THAT(changes(results),
              ElementsAre("0: Barack Obama", "20: unknown 1", "40: John Simm", "60: unknown 1", "80: Barack Obama"));
}

TEST_F(Film, TracksAndNamesSurviveACrossing) {
  const auto x = [](int64_t frame) { return 80 + 8 * static_cast<float>(frame); };
  const auto results =
      shoot(60, [&](int frame) { return std::vector{Head{kObama, x(frame)}, Head{kStranger, 640 - x(frame)}}; });
  std::set<int64_t> tracks;
  for (const FrameResult& result : results) {
    EXPECT_TRUE(std::abs(x(result.frame) - 320) < 60 || result.faces.size() == 2) << result.frame;
    for (const TrackedFace& face : result.faces) {
      tracks.insert(face.track);
      EXPECT_NEAR(face.box.centre().x, face.name ? x(result.frame) : 640 - x(result.frame), 30) << result.frame;
    }
  }
  EXPECT_EQ(tracks.size(), 2);
  EXPECT_THAT(changes({results.back()}), ElementsAre(testing::HasSubstr("Barack Obama")));
}

TEST_F(Film, HindsightNamesFromTheFirstFrameAndFillsAGap) {
  const Script script = [](int frame) {
    return frame >= 30 && frame < 34 ? std::vector<Head>{} : std::vector{Head{kObama, 300, frame < 10 ? 5.0 : 0}};
  };
  EXPECT_THAT(changes(shoot(50, script)), ElementsAre("0: Barack Obama"));
  EXPECT_THAT(changes(shoot(50, script, {.hindsight = 0})),
              ElementsAre("0: unknown 0", testing::MatchesRegex("1[0-2]: Barack Obama"), "30: ", "34: Barack Obama"));
}

TEST_F(Film, ANewFaceIsFoundWithinAQuarterSecondLiveAndFromItsFirstFrameInHindsight) {
  for (const int first : {13, 16, 19, 22}) {
    const Script script = [&](int frame) {
      return frame < first ? std::vector<Head>{} : std::vector{Head{kSimm, 300 + 3 * static_cast<float>(frame)}};
    };
    EXPECT_EQ(shoot(30, script, {.hindsight = 0})[first + static_cast<int>(0.25 * kFps)].faces.size(), 1) << first;
    const auto results = shoot(40, script);
    EXPECT_THAT(changes(results), ElementsAre(std::to_string(first) + ": John Simm"));
    EXPECT_NEAR(results[first].faces.at(0).box.centre().x, 300 + 3 * first, 8);
  }
}

TEST_F(Film, AMovingFaceIsCarriedInMostFramesAndItsBoxKeepsUp) {
  const auto x = [](int64_t frame) { return 320 + 150 * std::sin(static_cast<float>(frame) / 15); };
  for (const FrameResult& result : shoot(150, [&](int frame) { return std::vector{Head{kSimm, x(frame)}}; }))
    EXPECT_NEAR(result.faces.at(0).box.centre().x, x(result.frame), 10) << result.frame;
  EXPECT_LE(times[Stage::quality].calls, 40);
  EXPECT_LE(times[Stage::embed].calls, 10);
}

TEST_F(Film, ImpliedFramesHaveTheBoxesBetweenTheirNeighbours) {
  const auto x = [](int64_t frame) { return 100 + 6 * static_cast<float>(frame); };
  decoded_step = 3;
  const auto results = shoot(61, [&](int frame) { return std::vector{Head{kSimm, x(frame)}}; });
  EXPECT_THAT(changes(results), ElementsAre("0: John Simm"));
  for (int frame = 0; frame < std::ssize(results); ++frame) {
    EXPECT_EQ(results[frame].frame, frame);
    EXPECT_NEAR(results[frame].faces.at(0).box.centre().x, x(frame), 8) << frame;
  }
}

TEST_F(Film, AViewThatIsKnownIsEmbeddedAgainOnlyForHiding) {
  const Script script = [](int) { return std::vector{Head{kSimm, 300}}; };
  shoot(75, script);
  EXPECT_EQ(times[Stage::embed].calls, 2);  // The second is its mirror image.
  shoot(75, script, {.find_possible_faces = true});
  EXPECT_GE(times[Stage::embed].calls, 7);
}

TEST_F(Film, AStillFacesBoxStaysStill) {
  const auto results = shoot(60, [](int) { return std::vector{Head{kSimm, 300}}; });
  for (const FrameResult& result : results) EXPECT_GT(iou(result.faces.at(0).box, results[0].faces[0].box), 0.98);
}

TEST_F(Film, TwoFacesShareANameOnlyIfBothAreSure) {
  const auto named_at = [&](float threshold) {
    const auto results =
        shoot(10, [](int) { return std::vector{Head{kObama, 150}, Head{kObama, 450}}; }, {}, {.threshold = threshold});
    return std::pair(std::ranges::count(results.back().faces, "Barack Obama", &TrackedFace::name),
                     results.back().faces.at(0).score);
  };
  const auto [both, score] = named_at(0.4F);
  EXPECT_EQ(both, 2);
  EXPECT_EQ(named_at(score - 0.004F).first, 1);
}

TEST_F(Film, SmallerFacesThanAskedForAreLeftOut) {
  const Script script = [](int) { return std::vector{Head{kObama, 300}}; };
  EXPECT_THAT(changes(shoot(8, script, {.min_face = 90})), ElementsAre("0: Barack Obama"));
  EXPECT_THAT(changes(shoot(8, script, {.min_face = 160})), ElementsAre());
}

TEST_F(Film, AFaceIsEnrolledFromItsViewsAndARejectedNameStaysOff) {
  constexpr int64_t kObamasId = 99;
  roster->add_lasting_id(0, kObamasId, true);
  direct = [&](NamedStream& stream, int frame) {
    if (frame == 20) stream.set_rejections({{kObamasId, stream.state_of(1)->evidence.pooled()}});
    if (frame != 30) return;
    const FaceView view = stream.pipeline().best_views(2).at(0);
    const auto likeness = [&](bool mirrored) {
      const std::vector<FaceToEmbed> crop{{view.crop.image.view(), view.crop.landmarks, mirrored}};
      return dot(view.look.embedding, Embedder(*models).embed_all(crop).at(0).vector);
    };
    EXPECT_GT(std::max(likeness(false), likeness(true)), 0.97);
    roster->add(std::vector<int64_t>{7}, view.look.embedding);
    roster->add_person(7, "New");
    stream.set_roster(roster);
  };
  const Script script = [](int frame) {
    if (frame == 0) return std::vector{Head{kObama, 150}};
    return frame >= 40 && frame < 90 ? std::vector{Head{kStranger, 450}}
                                     : std::vector{Head{kObama, 150}, Head{kStranger, 450}};
  };
  const auto results = shoot(115, script, {.hindsight = 0, .keep_views = true});
  EXPECT_THAT(changes({results[19], results[29], results[30], results[114]}),
              ElementsAre(testing::HasSubstr("Barack Obama, unknown"), "29: unknown 1, unknown 2", "30: unknown 1, New",
                          "114: New, unknown 1"));
}

TEST_F(Film, AStillSceneIsSearchedOnlyForHiding) {
  const Script script = [](int frame) {
    return frame < 100 ? std::vector{Head{kObama, 150}} : std::vector{Head{kObama, 150}, Head{kSimm, 450}};
  };
  EXPECT_THAT(changes(shoot(110, script)), ElementsAre("0: Barack Obama", "100: Barack Obama, John Simm"));
  EXPECT_LE(times[Stage::search].calls, 3);
  EXPECT_LT(times[Stage::quality].calls, 30);
  shoot(10, script, {.find_possible_faces = true});
  EXPECT_EQ(times[Stage::search].calls, 10);
  EXPECT_EQ(times[Stage::carry].calls, 0);
}

TEST_F(Film, MasksCoverAFaceThatIsTooBriefForATrack) {
  const Script script = [](int frame) { return frame == 8 ? std::vector{Head{kStranger, 300}} : std::vector<Head>{}; };
  const auto results = shoot(12, script, {.find_possible_faces = true});
  EXPECT_THAT(changes(results), ElementsAre());
  EXPECT_TRUE(results[7].masks.hidden.empty());
  EXPECT_NEAR(results[8].masks.hidden.at(0).centre().x, 300, 10);
}

}  // namespace
}  // namespace l1face::test
