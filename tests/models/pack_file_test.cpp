#include "models/pack_file.h"

#include "tests/support/support.h"

namespace l1face::test {
namespace {
using testing::ElementsAre;

const std::string kPack = R"({
  "detector": {"file": "face_detection_yunet_2023mar.onnx"},
  "embedder": {
    "file": "net.onnx", "size": 112, "channels": "bgr", "mean": [1, 2, 3], "std": 127.5,
    "landmarks": [[38, 51], [73, 51], [56, 71], [41, 92], [70, 93]]
  },
  "pair_threshold": 0.25
})";

std::string edited(const std::string& from, const std::string& to) {
  return std::string(kPack).replace(kPack.find(from), from.size(), to);
}

std::string from_hub(const std::string& file, const std::string& hub) {
  return edited(R"("net.onnx")", '"' + file + R"(", "sha256": ")" + std::string(64, 'A') + R"(", "hub": )" + hub);
}

TEST(PackFile, ReadsHowToFeedTheEmbedder) {
  const TempDir dir;
  const Pack pack = load_pack(dir.write("mine.json", kPack).string());
  EXPECT_EQ(pack.name, "mine");
  EXPECT_EQ(pack.folder, dir.path());
  EXPECT_EQ(pack.embedder.format, ModelFormat::onnx);
  EXPECT_EQ(pack.embedder.channels, ChannelOrder::bgr);
  EXPECT_THAT(pack.embedder.mean, ElementsAre(1, 2, 3));
  EXPECT_THAT(pack.embedder.std, ElementsAre(127.5, 127.5, 127.5));
  EXPECT_EQ(pack.embedder.landmarks[4].y, 93);
  EXPECT_EQ(pack.pair_threshold, 0.25);
  EXPECT_EQ(pack.embedder.file.hub_repository, "");
  EXPECT_EQ(pack.detector.hub_repository, "opencv/face_detection_yunet");
  EXPECT_EQ(pack.detector.sha256, load_pack(kDefaultPack).detector.sha256);
}

TEST(PackFile, ReadsASource) {
  const TempDir dir;
  const std::string json = from_hub("net.dat", R"({"repository": "lab/faces", "revision": "v2"})");
  const EmbedderSpec embedder = load_pack(dir.write("mine.json", json).string()).embedder;
  EXPECT_EQ(embedder.format, ModelFormat::dlib);
  EXPECT_EQ(embedder.file.sha256, std::string(64, 'a'));
  EXPECT_EQ(embedder.file.hub_repository, "lab/faces");
  EXPECT_EQ(embedder.file.hub_revision, "v2");
}

TEST(PackFile, BothFilesOfSFaceAreOneEmbedder) {
  const std::vector<ModelFile> files = load_pack("sface").embedder.file.each_file();
  ASSERT_EQ(files.size(), 2);
  EXPECT_EQ(files[1].name, "face_recognition_sface_2021dec.onnx");
  for (const ModelFile& file : files) {
    EXPECT_EQ(embedder_hash_of(file.sha256), files[1].sha256);
    EXPECT_EQ(builtin_precision(file.sha256), Precision::int8);
    EXPECT_TRUE(builtin_calibration(file.sha256));
  }
}

TEST(PackFile, ReadsMobileFaceNetsPack) {
  SKIP_WITHOUT(shared_data("models/mobilefacenet.json"));
  EXPECT_EQ(load_pack(shared_data("models/mobilefacenet.json").string()).embedder.file.name, "mobilefacenet.onnx");
}

TEST(PackFile, SaysWhatIsWrongAndWhere) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "the file is empty"},
      {kPack.substr(0, 100), "not a pack: its JSON is cut short"},
      {"\x89PNG\r\n", "not a pack: invalid JSON on line 1"},
      {edited("112,", "112"), "not a pack: invalid JSON on line 4"},
      {std::string(100'000, '['), "not a pack: it is nested too deeply"},
      {edited("127.5", "1e999"), "not a pack: a number is too large"},
      {"[]", "a pack must be a JSON object"},
      {"{}", R"(a pack needs the key "detector")"},
      {edited("mean", "means"), R"(embedder has the unknown key "means")"},
      {edited("112", "-112"), "embedder.size must be a whole number"},
      {edited("bgr", "grey"), R"(embedder.channels must be "rgb" or "bgr")"},
      {edited("[1, 2, 3]", "[1, 2]"), "embedder.mean must be a list of 3"},
      {edited("[1, 2, 3]", "[1, null, 3]"), "embedder.mean[1] must be a number"},
      {edited("127.5", "0"), "embedder.std must be above 0"},
      {edited("[70, 93]", "[70, 930]"), "embedder.landmarks[4] must lie inside"},
      {edited("[38, 51]", "[73, 51]"), "embedder.landmarks must be in pixels"},
      {edited("0.25", "25"), "pair_threshold must be a cosine"},
      {edited("net.onnx", "a\\nb"), "embedder.file must be one line"},
      {edited(R"("size")", R"("sha256": "abc", "size")"), "embedder.sha256 must be 64"},
      {edited(R"("size")", R"("hub": {"repository": "a/b"}, "size")"), R"(embedder needs the key "sha256")"},
      {from_hub("../net.onnx", R"({"repository": "a/b"})"), "embedder.file must be a plain file name"},
      {from_hub("net.onnx", R"({"repository": "a/../b"})"), "embedder.hub.repository must have the form"},
      {from_hub("net.onnx", R"({"repository": "a/b", "revision": ".."})"), "embedder.hub.revision must be"},
  };
  const TempDir dir;
  for (const auto& [json, cause] : cases) {
    const std::string file = dir.write("bad.json", json);
    EXPECT_THAT([&] { load_pack(file); }, FailsWith(Errc::bad_format, "bad.json: " + cause));
  }
}

TEST(PackFile, ExplainsWhatIsNoPack) {
  EXPECT_THAT([] { load_pack("sfaec"); }, FailsWith(Errc::not_found, "sfaec: no such pack; choose sface, dlib"));
  EXPECT_THAT([] { load_pack("absent.json"); }, FailsWith(Errc::not_found, "absent.json: no such file"));
  EXPECT_THAT([] { load_pack("net.onnx"); }, FailsWith(Errc::bad_format, "is a model, not a pack"));
}

}  // namespace
}  // namespace l1face::test
