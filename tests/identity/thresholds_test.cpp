#include "engine/identity/thresholds.h"

#include <cmath>
#include <cstring>
#include <fstream>
#include <numeric>
#include <random>

#include "engine/core/files.h"
#include "engine/core/sha256.h"
#include "engine/core/vectors.h"
#include "engine/identity/likeness.h"
#include "engine/people/calibrate.h"
#include "models/pack_file.h"
#include "tests/identity/faces.h"
#include "tests/support/support.h"

namespace l1face {
namespace {
using test::FailsWith;

constexpr size_t kDim = 128;
constexpr float kOnePercent = 0.01F;

/// Directions that are uniform in `spanned` dimensions, one a person.
std::vector<LabelledFace> random_faces(size_t people, size_t spanned, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal;
  std::vector<LabelledFace> faces;
  for (size_t person = 0; person < people; ++person) {
    Embedding vector(kDim);
    std::generate_n(vector.begin(), spanned, [&] { return normal(random); });
    faces.push_back({person, unit_vector(vector)});
  }
  return faces;
}

void enrol(Roster& roster, const LabelledFace& face) {
  roster.add(std::array{static_cast<int64_t>(face.person)}, face.vector);
}

bool is_named(const Roster& roster, const LabelledFace& face, float threshold) {
  return !roster.index().search_above(face.vector, threshold).empty();
}

TEST(Thresholds, RiseSmoothlyFromThePairThreshold) {
  for (const Pack& pack : builtin_packs()) {
    const Thresholds thresholds(pack, Roster(kDim));
    float before = thresholds.for_templates(0, kOnePercent);
    EXPECT_GE(before, pack.pair_threshold);
    for (size_t templates = 1; templates < 10'000'000; templates += 1 + templates / 10) {
      const float threshold = thresholds.for_templates(templates, kOnePercent);
      EXPECT_THAT(threshold - before, testing::AllOf(testing::Ge(0), testing::Lt(0.04))) << templates;
      EXPECT_GT(thresholds.for_templates(templates, 0.0005F), threshold);
      before = threshold;
    }
    EXPECT_LT(before, 1);
    EXPECT_EQ(thresholds.for_templates(1, 0.999F), pack.pair_threshold);
  }
}

TEST(Thresholds, RefuseAShareThatIsNone) {
  const Thresholds thresholds(load_pack("dlib"), Roster(kDim));
  for (const float share : {0.0F, 1.0F, -0.1F, NAN}) {
    EXPECT_THAT([&] { thresholds.for_templates(10, share); }, FailsWith(Errc::invalid_argument, "false-alarm"));
  }
}

TEST(Thresholds, PreferThePacksCalibrationToTheBuiltInOne) {
  Pack pack = load_pack("dlib");
  EXPECT_FALSE(Thresholds(pack, Roster(kDim)).is_estimate());
  EXPECT_FALSE(Thresholds(load_pack("sface"), Roster(kDim)).is_estimate());
  EXPECT_TRUE(Thresholds(Pack{.pair_threshold = 0.363F}, Roster(kDim)).is_estimate());
  pack.calibration = {{0.96F, 0.97F, 0.98F}};
  EXPECT_NEAR(Thresholds(pack, Roster(kDim)).for_templates(10, kOnePercent), 0.97, 1e-4);
}

TEST(Thresholds, AnEstimateRisesWithLookalikesButIgnoresADuplicate) {
  const auto estimate = [](const std::vector<LabelledFace>& faces) {
    Roster roster(kDim);
    for (const LabelledFace& face : faces) enrol(roster, face);
    return Thresholds(Pack{.pair_threshold = 0.363F}, roster).for_templates(100, kOnePercent);
  };
  std::vector<LabelledFace> faces = random_faces(20, kDim, 1);
  const float plain = estimate(faces);
  EXPECT_GT(estimate(random_faces(20, 16, 1)), plain + 0.05);
  faces[1].vector = faces[0].vector;
  EXPECT_NEAR(estimate(faces), plain, 0.02);
}

TEST(Calibrate, HoldsForAGalleryFarLargerThanWhatItSaw) {
  const Thresholds thresholds(calibrate(score_pairs(random_faces(1000, 40, 1))), 0.1F);
  Roster roster(kDim);
  for (const LabelledFace& face : random_faces(10'000, 40, 2)) enrol(roster, face);
  const float threshold = thresholds.for_templates(10'000, kOnePercent);
  const auto named = std::ranges::count_if(random_faces(3000, 40, 3),
                                           [&](const auto& face) { return is_named(roster, face, threshold); });
  EXPECT_THAT(named, testing::AllOf(testing::Ge(3), testing::Le(75)));
}

TEST(Calibrate, ManyPhotosOfOnePersonWeighAsOne) {
  std::vector<LabelledFace> faces = random_faces(150, 40, 1);
  const Calibration before = calibrate(score_pairs(faces));
  faces.resize(300, faces.front());
  EXPECT_THAT(calibrate(score_pairs(faces)).cosines, testing::Pointwise(testing::FloatNear(1e-3F), before.cosines));
}

TEST(Calibrate, AFewWrongLabelsDoNotMoveTheTail) {
  std::vector<LabelledFace> faces = random_faces(400, 40, 1);
  const Calibration before = calibrate(score_pairs(faces));
  for (size_t i = 0; i < 10; ++i) faces[i].vector = faces[i + 10].vector;
  EXPECT_THAT(calibrate(score_pairs(faces)).cosines, testing::Pointwise(testing::FloatNear(0.01F), before.cosines));
}

TEST(Calibrate, WhiteningTakesOutWhatAKindOfPeopleShare) {
  std::vector<LabelledFace> faces = random_faces(400, kDim, 1);
  const Embedding babyish = random_faces(1, kDim, 2).front().vector;
  for (size_t i = 0; i < 100; ++i) faces[i].vector = test::leaning(babyish, 0.7F, faces[i].vector);
  Pack pack{.pair_threshold = 0.1F, .calibration = Calibration{{0.2F, 0.27F, 0.33F, 0.38F}}};
  const auto babies_alike = [&] {
    const Likeness likeness(pack);
    size_t alike = 0;
    for (size_t i = 0; i < 100; i += 2)
      alike += likeness(likeness.face(faces[i].vector), likeness.face(faces[i + 1].vector)) >= likeness.bar(1) ? 1 : 0;
    return alike;
  };
  EXPECT_GT(babies_alike(), 40);
  pack.calibration = {pack.calibration.value().cosines, "", std::make_shared<Whitening>(fit_whitening(faces))};
  pack.calibration = parse_calibration(calibration_text(*pack.calibration), "text");
  EXPECT_EQ(babies_alike(), 0);
}

TEST(Calibrate, RefusesFewPeopleAndOneFaceUnderManyNames) {
  EXPECT_THAT([] { calibrate(score_pairs(random_faces(99, 40, 1))); }, FailsWith(Errc::invalid_argument, "100 people"));
  std::vector<LabelledFace> faces = random_faces(100, 40, 1);
  EXPECT_NO_THROW(calibrate(score_pairs(faces)));
  for (size_t i = 1; i < 10; ++i) faces[i].vector = faces[0].vector;
  EXPECT_THAT([&] { calibrate(score_pairs(faces)); }, FailsWith(Errc::invalid_argument, "two names"));
}

/// The LFW people whom the built-in calibrations did not see: the second, fourth and so on by name.
class UnseenPeople : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const auto file = test::shared_data("embeddings/" + GetParam() + ".npy");
    SKIP_WITHOUT(file);
    constexpr size_t kHeaderBytes = 128;
    const std::string rows = read_file(file, 1 << 24).substr(kHeaderBytes);
    std::map<std::string, std::vector<Embedding>> by_name;
    std::ifstream photos(test::shared_data("embeddings/photos.txt"));
    size_t offset = 0;
    for (std::string photo; photos >> photo; offset += kDim * sizeof(float)) {
      Embedding vector(kDim);
      std::memcpy(vector.data(), &rows.at(offset), kDim * sizeof(float));
      if (dot(vector, vector) > 0) by_name[photo.substr(0, photo.rfind('_'))].push_back(unit_vector(vector));
    }
    for (size_t i = 0; auto& [name, vectors] : by_name) {
      if (i++ % 2 == 1) people_.push_back(std::move(vectors));
    }
    pack_ = load_pack(GetParam() == "dlib" ? "dlib" : test::shared_data("models/mobilefacenet.json").string());
    if (GetParam() != "dlib")
      pack_.embedder.file.sha256 = sha256_of_file(test::shared_data("models/mobilefacenet.onnx"));
  }

  /// The share of strangers' photos that get a name, over 20 galleries of one photo a person.
  double share_named(size_t enrolled) {
    std::mt19937 random(1);
    double sum = 0;
    for (int gallery = 0; gallery < 20; ++gallery) {
      std::ranges::shuffle(people_, random);
      Roster roster(kDim);
      for (size_t i = 0; i < enrolled; ++i) enrol(roster, {i, people_[i].front()});
      const float threshold = Thresholds(pack_, roster).for_templates(enrolled, kOnePercent);
      double photos = 0;
      double named = 0;
      for (const auto& stranger : std::span(people_).subspan(enrolled)) {
        for (const Embedding& vector : stranger) named += is_named(roster, {0, vector}, threshold) ? 1 : 0;
        photos += static_cast<double>(stranger.size());
      }
      sum += named / photos;
    }
    std::printf("%s, %zu enrolled: %.2f%% of strangers' photos named\n", GetParam().c_str(), enrolled, 100 * sum / 20);
    return sum / 20;
  }

  Pack pack_;
  std::vector<std::vector<Embedding>> people_;
};

TEST_P(UnseenPeople, AboutOneStrangerInAHundredIsNamed) {
  ASSERT_FALSE(Thresholds(pack_, Roster(kDim)).is_estimate());
  for (const size_t enrolled : {10, 100, 1000}) {
    EXPECT_THAT(share_named(enrolled), testing::AllOf(testing::Ge(0.002), testing::Le(0.02))) << enrolled;
  }
}

TEST_P(UnseenPeople, TheEstimateIsCautiousButNotByFar) {
  pack_.embedder.file.sha256.clear();
  ASSERT_TRUE(Thresholds(pack_, Roster(kDim)).is_estimate());
  for (const size_t enrolled : {10, 100, 1000}) {
    EXPECT_THAT(share_named(enrolled), testing::AllOf(testing::Ge(0.0005), testing::Le(0.015))) << enrolled;
  }
}

TEST_P(UnseenPeople, AHundredPeopleCalibrateAGalleryOfAThousandCautiously) {
  std::vector<std::vector<Embedding>> all = people_;
  for (int draw = 0; draw < 5; ++draw) {
    std::ranges::rotate(all, all.begin() + 100);
    std::vector<LabelledFace> faces(100);
    for (size_t i = 0; i < faces.size(); ++i) faces[i] = {i, all[i].front()};
    people_.assign(all.begin() + 100, all.end());
    pack_.calibration = calibrate(score_pairs(faces));
    EXPECT_LE(share_named(1000), 0.03);
  }
}

INSTANTIATE_TEST_SUITE_P(Lfw, UnseenPeople, testing::Values("mobilefacenet", "dlib"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace l1face
