#include "engine/nn/session.h"

#include "engine/core/files.h"
#include "simd/dispatch.h"
#include "tests/support/allocations.h"
#include "tests/support/support.h"

namespace l1face::nn {
namespace {

using test::FailsWith;

const auto kYuNet = [] { return test::test_model("face_detection_yunet_2023mar.onnx"); };
const auto kDlib = [] { return test::test_model("dlib_face_recognition_resnet_model_v1.dat"); };

class Stripes : public PictureSource {
  void read(int y, Range columns, float* out) override {
    for (int i = 3 * columns.begin; i < 3 * columns.end; ++i) *out++ = static_cast<float>((7 * i + 13 * y) % 256);
  }
  float largest() const override { return 255; }
};

std::vector<float> boxes_at(Session& session, Size size) {
  Stripes picture;
  session.run(size, picture);
  std::vector<float> values(session.output(6).count());
  session.output(6).copy_to(values);
  return values;
}

TEST(Session, AllocatesNothingOnceItHasSeenItsLargestSize) {
  SKIP_WITHOUT(kYuNet());
  const Network network = Network::load_onnx(kYuNet(), {});
  Session session(network, 256 << 10);
  Stripes picture;
  session.run({1280, 736}, picture);
  const size_t before = test::allocations();
  ASSERT_GT(before, 0);
  for (const Size size : {Size{1280, 736}, Size{64, 96}, Size{320, 320}, Size{640, 640}}) session.run(size, picture);
  EXPECT_EQ(test::allocations(), before);
}

TEST(Session, ResultsDependNeitherOnStripsNorOnEarlierRuns) {
  SKIP_WITHOUT(kYuNet());
  const Network network = Network::load_onnx(kYuNet(), {});
  Session whole(network, size_t{1} << 32);
  Session strips(network, 256 << 10);
  boxes_at(strips, {96, 640});
  EXPECT_EQ(boxes_at(strips, {608, 224}), boxes_at(whole, {608, 224}));
  const Chain& first = strips.plan().chains.front();
  EXPECT_LT(first.strip_width, strips.plan().tensors[first.last].size.width);
  EXPECT_LT(2 * strips.arena_bytes(), whole.arena_bytes());
}

TEST(Session, RefusesASizeThatTheNetworkCannotTakeAndGoesOn) {
  SKIP_WITHOUT(kYuNet());
  const Network network = Network::load_onnx(kYuNet(), {});
  Session session(network);
  const std::vector<float> before = boxes_at(session, {64, 64});
  EXPECT_THAT([&] { boxes_at(session, {48, 64}); }, FailsWith(Errc::invalid_argument, "48x64"));
  EXPECT_EQ(boxes_at(session, {64, 64}), before);
}

TEST(Session, PicturesThatShareTheLastLayerGetTheResultsOfSingleRuns) {
  SKIP_WITHOUT(test::test_model(test::kSFaceFile));
  for (const Precision precision : {Precision::fp32, Precision::int8}) {
    const Network network = Network::load_onnx(test::test_model(test::kSFaceFile), {}, precision);
    EXPECT_EQ(network.layers().back().weights.type,
              precision == Precision::int8 ? WeightType::bytes : WeightType::shorts);
    Session session(network);
    Stripes stripes;
    const std::vector<float> grey(112 * 112 * 3, 100);
    FloatPicture plain(grey, {112, 112});
    const std::vector<PictureSource*> pictures{&stripes, &plain, &plain, &stripes, &plain,
                                               &plain,   &plain, &plain, &stripes};
    std::vector<float> together(128 * pictures.size());
    std::vector<float> alone(together.size());
    session.run_each(pictures, together);
    for (size_t i = 0; i < pictures.size(); ++i) session.run_each({&pictures[i], 1}, {&alone[128 * i], 128});
    EXPECT_EQ(together, alone);
    EXPECT_NE(together[0], together[128]);
  }
}

TEST(Session, FlushesDenormalsAndLeavesTheCallersAlone) {
  Graph graph(1, {1, 1});
  graph.outputs = {{"", graph.add({Op::convolution, 0, 1, {}, {1e-20F}}), 0, 1}};
  const Network network(std::move(graph), simd::active_kernels(), Precision::fp32);
  Session session(network);
  const std::vector<float> tiny{1e-20F};
  FloatPicture picture(tiny, {1, 1});
  session.run({1, 1}, picture);
  EXPECT_EQ(session.output(0).at(0, 0, 0), 0);
  const volatile float factor = tiny[0];
  EXPECT_GT(factor * factor, 0);
}

TEST(Network, FusesSFaceDownToItsConvolutions) {
  SKIP_WITHOUT(test::test_model(test::kSFaceFile));
  // The input, its scaling, 27 convolutions, the normalisation behind the last activation, and the dense layer.
  EXPECT_EQ(Network::load_onnx(test::test_model(test::kSFaceFile), {}).layers().size(), 31);
}

TEST(Network, NamesAFileThatIsCutShortOrOfAnotherKind) {
  SKIP_WITHOUT(kDlib());
  const test::TempDir dir;
  const std::string onnx = read_file(kYuNet(), kMaxModelBytes);
  const std::string dlib = read_file(kDlib(), kMaxModelBytes);
  for (const std::string& bytes : {onnx.substr(0, 5), onnx.substr(0, onnx.size() / 2), dlib.substr(0, 200),
                                   dlib.substr(0, dlib.size() - 1), std::string("plain text")}) {
    const auto file = dir.write("model", bytes);
    EXPECT_THAT([&] { Network::load_onnx(file, {}); }, FailsWith(Errc::bad_format, "/model: not an ONNX model"));
    EXPECT_THAT([&] { Network::load_dlib(file); }, FailsWith(Errc::bad_format, "/model: not dlib's"));
  }
}

}  // namespace
}  // namespace l1face::nn
