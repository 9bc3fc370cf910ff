#include "engine/core/files.h"
#include "engine/reference/opencv_network.h"
#include "engine/vision/embedder.h"
#include "tests/vision/packs.h"

namespace l1face::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class SelfCheck : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT(test_model("sface_floats.json"));
    pack = test_pack(test_model("sface_floats.json"));
    options = {load_with_opencv, dir / "verdicts", [this](const std::string& text) { warnings.push_back(text); }};
  }

  /// Swaps the network's Dropout for another operator whose name is as long.
  void replace_dropout(const std::string& op) {
    std::string bytes = read_file(pack.embedder.file.path, 1 << 30);
    bytes.replace(bytes.find("\"\7Dropout") + 2, 7, op);
    pack.embedder.file.path = dir.write("changed.onnx", bytes);
  }

  static Embedding embed(const FaceModels& models) {
    return Embedder(models).embed(Image(PixelFormat::bgr, 112, 112).view(), models.pack().embedder.landmarks);
  }

  TempDir dir;
  Pack pack;
  LoadOptions options;
  std::vector<std::string> warnings;
};

TEST_F(SelfCheck, AgreementIsRememberedByHash) {
  EXPECT_EQ(FaceModels(pack, options).verdict(), CheckResult::agrees);
  options.reference = [](const auto&) -> std::unique_ptr<ReferenceNetwork> { throw Error(Errc::unsupported, "no"); };
  EXPECT_EQ(FaceModels(pack, options).verdict(), CheckResult::agrees);
  pack.embedder.file.sha256 = "another";
  const FaceModels unchecked(pack, options);
  EXPECT_EQ(unchecked.verdict(), CheckResult::unchecked);
  EXPECT_NE(unchecked.embedder(), nullptr);
  EXPECT_THAT(warnings, ElementsAre());
}

TEST_F(SelfCheck, TheTestedFileOfSFaceNeverRunsThroughOpenCv) {
  options.reference = [](const auto&) -> std::unique_ptr<ReferenceNetwork> { throw std::logic_error("was asked"); };
  const FaceModels models(test_pack("sface"), options);
  EXPECT_EQ(models.verdict(), CheckResult::tested);
  EXPECT_EQ(models.embedder_precision(), Precision::int8);
  EXPECT_FALSE(models.precision_is_open());
}

TEST_F(SelfCheck, OnDisagreementTheReferenceRuns) {
  struct Ones : ReferenceNetwork {
    std::vector<float> run(std::span<const float> /*pixels*/, int /*size*/) const override {
      return std::vector(128, 1.0F);
    }
  };
  options.reference = [](const auto&) { return std::make_unique<Ones>(); };
  const FaceModels models(pack, options);
  EXPECT_EQ(models.verdict(), CheckResult::disagrees);
  EXPECT_THAT(embed(models), testing::Each(testing::FloatEq(1 / std::sqrt(128.0F))));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("sface_floats.onnx: our executor disagrees")));
}

TEST_F(SelfCheck, AnOperatorThatWeLackRunsThroughOpenCv) {
  replace_dropout("Softmax");
  const FaceModels models(pack, options);
  EXPECT_EQ(models.verdict(), CheckResult::unsupported);
  EXPECT_EQ(embed(models).size(), 128);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("we lack the operator Softmax, so it runs through OpenCV")));
}

TEST_F(SelfCheck, AnOperatorThatBothLackIsNamed) {
  replace_dropout("Nothing");
  EXPECT_THAT([&] { FaceModels(pack, options); },
              FailsWith(Errc::unsupported, "changed.onnx: we lack the operator Nothing, and OpenCV"));
}

TEST_F(SelfCheck, ModelsInTheWrongRoleAreRefused) {
  std::swap(pack.detector, pack.embedder.file);
  EXPECT_THAT([&] { FaceModels(pack, options); },
              FailsWith(Errc::bad_format, "sface_floats.onnx: this network is not a YuNet"));
  pack.detector = pack.embedder.file;
  EXPECT_THAT([&] { FaceModels(pack, options); }, FailsWith(Errc::bad_format, "takes 3 channels of 640x640"));
}

}  // namespace
}  // namespace l1face::test
