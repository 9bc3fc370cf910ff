#include <map>

#include "builtin_calibrations.h"
#include "models/pack_file.h"

namespace l1face {
namespace {

constexpr std::string_view kSFace = "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79";
/// The same network with its weights rounded to 8 bits, which is the one that is tested and measured.
constexpr std::string_view kRoundedSFace = "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee";
constexpr std::string_view kDlib = "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30";
constexpr std::string_view kMobileFaceNet = "b7120c095d60094f28a4a54ba6a8bf51b297a6273fb40ef6350dfec1f63d9507";
constexpr std::string_view kW600kMbf = "9cc6e4a75f0e2bf0b1aed94578f144d15175f357bdc05e815e5c4a02b319eb4f";
/// The same network with its weights rounded to 8 bits, which is the one that has been measured.
constexpr std::string_view kRoundedW600kMbf = "b01f8f99205b339a7b3f18299e993fb21f76e2cea6243aaf9b9b406552c360f0";

constexpr Landmarks kArcFaceLandmarks{
    {{38.2946F, 51.6963F}, {73.5318F, 51.5014F}, {56.0252F, 71.7366F}, {41.5493F, 92.3655F}, {70.7299F, 92.2041F}}};

ModelFile from_opencv_zoo(const std::string& model, const std::string& revision, const std::string& name,
                          const std::string& sha256, uint64_t bytes, const std::string& licence) {
  return {.name = name,
          .sha256 = sha256,
          .bytes = bytes,
          .hub_repository = "opencv/" + model,
          .hub_revision = revision,
          .publisher_urls = {"https://huggingface.co/opencv/" + model,
                             "https://github.com/opencv/opencv_zoo/tree/main/models/" + model},
          .licence = licence};
}

ModelFile yunet() {
  return from_opencv_zoo("face_detection_yunet", "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310",
                         "face_detection_yunet_2023mar.onnx",
                         "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4", 232'589, "MIT");
}

Pack sface() {
  const auto published = [](const std::string& name, std::string_view sha256, uint64_t bytes) {
    return from_opencv_zoo("face_recognition_sface", "3d7082438a6e4551e840c9b2bb60b71e8da4b524", name,
                           std::string(sha256), bytes, "Apache-2.0");
  };
  ModelFile file = published("face_recognition_sface_2021dec_int8bq.onnx", kRoundedSFace, 10'667'852);
  file.alternatives = {published("face_recognition_sface_2021dec.onnx", kSFace, 38'696'353)};
  return {.name = "sface",
          .detector = yunet(),
          .embedder = {.file = file, .size = 112, .channels = ChannelOrder::rgb, .landmarks = kArcFaceLandmarks},
          .pair_threshold = 0.363F,
          .description = "SFace from OpenCV's model zoo; its training set is undocumented"};
}

Pack dlib() {
  const ModelFile file{.name = "dlib_face_recognition_resnet_model_v1.dat",
                       .sha256 = std::string(kDlib),
                       .bytes = 22'466'066,
                       .publisher_urls = {"http://dlib.net/files/dlib_face_recognition_resnet_model_v1.dat.bz2"},
                       .licence = "public domain"};
  // dlib aligns by its own landmarks. These are the places where that puts YuNet's, fitted on LFW.
  const Landmarks fitted{{{46.65F, 45.51F}, {102.59F, 45.47F}, {75.65F, 77.44F}, {50.92F, 101.70F}, {99.06F, 101.84F}}};
  return {.name = "dlib",
          .detector = yunet(),
          .embedder = {.file = file,
                       .format = ModelFormat::dlib,
                       .size = 150,
                       .channels = ChannelOrder::rgb,
                       .mean = {122.782F, 117.001F, 104.298F},
                       .std = {256, 256, 256},
                       .landmarks = fitted},
          .pair_threshold = 0.905F,
          .description = "dlib's ResNet, the model that the face_recognition package uses"};
}

Pack from_insightface(const std::string& name, const std::string& revision, ModelFile detector, ModelFile embedder,
                      const std::string& description) {
  detector.hub_path = "detection/model.onnx";
  embedder.hub_path = "recognition/model.onnx";
  for (ModelFile* file : {&detector, &embedder}) {
    file->hub_repository = "immich-app/" + name;
    file->hub_revision = revision;
    file->publisher_urls = {"https://github.com/deepinsight/insightface/releases/tag/v0.7"};
    file->licence = "non-commercial research only";
  }
  return {.name = name,
          .detector = detector,
          .embedder = {.file = embedder,
                       .mean = {127.5F, 127.5F, 127.5F},
                       .std = {127.5F, 127.5F, 127.5F},
                       .landmarks = kArcFaceLandmarks},
          .pair_threshold = 0.22F,
          .description = description,
          .publisher_folder = ".insightface/models/" + name,
          .is_non_commercial = true};
}

Pack buffalo_s() {
  return from_insightface(
      "buffalo_s", "0ff1751885575e62e084dff70549ce24a11fa5dc",
      {"det_500m.onnx", "5e4447f50245bbd7966bd6c0fa52938c61474a04ec7def48753668a9d8b4ea3a", 2'524'817},
      {"w600k_mbf.onnx", std::string(kW600kMbf), 13'616'099},
      "InsightFace's SCRFD-500M and MobileFaceNet; non-commercial");
}

Pack buffalo_l() {
  return from_insightface(
      "buffalo_l", "d09715916a0778919a770c343533641e250b8699",
      {"det_10g.onnx", "5838f7fe053675b1c7a08b633df49e7af5495cee0493c7dcf6697200b85b5b91"},
      {"w600k_r50.onnx", "4c06341c33c2ca1f86781dab0e829f88ad5b64be9fba56e56bc9ebdefc619e43", 174'383'860},
      "InsightFace's SCRFD-10G and IResNet-50, which are larger and slower; non-commercial");
}

}  // namespace

std::vector<Pack> builtin_packs() { return {sface(), dlib(), buffalo_s(), buffalo_l()}; }

std::string embedder_hash_of(std::string_view sha256) { return std::string(sha256 == kRoundedSFace ? kSFace : sha256); }

bool is_tested(std::string_view sha256) { return sha256 == kRoundedSFace; }

std::optional<Precision> builtin_precision(std::string_view sha256) {
  if (sha256 == yunet().sha256 || sha256 == buffalo_s().detector.sha256 || sha256 == kMobileFaceNet ||
      embedder_hash_of(sha256) == kSFace)
    return Precision::int8;
  if (sha256 == kDlib) return Precision::fp32;  // In int8 it has lost up to 0.14 points on LFW.
  return std::nullopt;
}

std::optional<Calibration> builtin_calibration(std::string_view sha256) {
  // docs/accuracy.md says what they were made from.
  static const std::map<std::string_view, Calibration> kAll = [] {
    const auto read = [](std::string_view text) {
      Calibration calibration = parse_calibration(text, "a built-in calibration");
      calibration.origin = "built in";
      return calibration;
    };
    const Calibration w600k_mbf = read(calibrations::w600k_mbf());
    return std::map<std::string_view, Calibration>{{kSFace, read(calibrations::sface())},
                                                   {kDlib, read(calibrations::dlib())},
                                                   {kMobileFaceNet, read(calibrations::mobilefacenet())},
                                                   {kW600kMbf, w600k_mbf},
                                                   {kRoundedW600kMbf, w600k_mbf}};
  }();
  const auto found = kAll.find(embedder_hash_of(sha256));
  return found != kAll.end() ? std::optional(found->second) : std::nullopt;
}

std::shared_ptr<const Whitening> whitening_of(const Pack& pack) {
  if (pack.calibration && pack.calibration->whitening) return pack.calibration->whitening;
  return builtin_calibration(pack.embedder.file.sha256).value_or(Calibration{}).whitening;
}

}  // namespace l1face
