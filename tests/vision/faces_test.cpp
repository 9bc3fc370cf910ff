#include <opencv2/imgproc.hpp>
#include <opencv2/objdetect/face.hpp>

#include "engine/core/vectors.h"
#include "engine/media/photo/photo.h"
#include "engine/vision/embedder.h"
#include "engine/vision/face_crop.h"
#include "engine/vision/roll.h"
#include "engine/vision/stills.h"
#include "tests/vision/packs.h"

namespace l1face::test {
namespace {

class Faces : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT(sample_media("photos/obama-speaking.jpg"));
    SKIP_WITHOUT(test_model("sface_floats.json"));
    models = std::make_unique<FaceModels>(test_pack("sface"));
    photo = read_photo(sample_media("photos/obama-speaking.jpg"));
    face = Stills(*models).detect(photo.view()).at(0);
  }

  cv::Mat pixels() { return {photo.height(), photo.width(), CV_8UC3, photo.row(0)}; }

  std::unique_ptr<FaceModels> models;
  Image photo;
  Face face;
};

TEST_F(Faces, AreFoundFromTwentyPixelsToAllOfTwentyFourMegapixels) {
  struct Scene {
    cv::Size size;
    float face_height;
    Point centre;
  };
  Stills detector(*models);
  for (const auto& [size, height, centre] :
       {Scene{{640, 480}, 20, {300, 200}}, Scene{{100, 100}, 85, {50, 50}}, Scene{{800, 600}, 270, {400, 300}},
        Scene{{6000, 4000}, 24, {2048, 2048}}, Scene{{6000, 4000}, 800, {4100, 1000}},
        Scene{{6000, 4000}, 3900, {3000, 2000}}}) {
    const float scale = height / face.box.height;
    cv::Mat source = pixels();
    if (scale < 1) cv::GaussianBlur(pixels(), source = cv::Mat(), {}, 0.4 / scale);
    const Point from = face.box.centre();
    cv::Mat scene;
    cv::warpAffine(source, scene, cv::Matx23f(scale, 0, centre.x - scale * from.x, 0, scale, centre.y - scale * from.y),
                   size);
    const std::vector<Face> found =
        detector.detect(ImageView::packed(PixelFormat::bgr, scene.data, size.width, size.height));
    ASSERT_EQ(found.size(), 1) << height;
    EXPECT_GT(iou(found[0].box, Box::around(centre, face.box.width * scale, height)), 0.65) << height;
  }
}

TEST_F(Faces, ASearchWithASmallestFaceFindsLargerOnesAsWellAndPassesOverTinyOnes) {
  constexpr float kMinFace = 150;
  Detector detector(*models);
  for (const auto& [height, roll] : {std::pair{155.0F, 0.0F}, {400, 0}, {1400, 0}, {260, degrees(90)}, {60, 0}}) {
    SCOPED_TRACE(height);
    const Similarity to_scene = turning(roll, height / face.box.height, face.box.centre(), {1100, 800});
    cv::Mat scene;
    cv::warpAffine(pixels(), scene,
                   cv::Matx23f(to_scene.a, -to_scene.b, to_scene.shift.x, to_scene.b, to_scene.a, to_scene.shift.y),
                   {2200, 1600});
    const ImageView view = ImageView::packed(PixelFormat::bgr, scene.data, scene.cols, scene.rows);
    const std::vector<Face> all = search_photo(detector, view),
                            large = search_photo(detector, view, kFaceScore, kMinFace);
    ASSERT_EQ(all.size(), 1);
    ASSERT_EQ(large.size(), height < kMinFace ? 0 : 1);
    if (large.empty()) continue;
    EXPECT_GT(iou(large[0].box, all[0].box), 0.8);
    float error = 0;
    for (size_t i = 0; i < 5; ++i) error += distance(large[0].landmarks[i], all[0].landmarks[i]) / 5;
    EXPECT_LT(error, 0.05 * height);
  }
}

TEST_F(Faces, ScoutingFindsWhatAFullSearchDoesEvenTheTinyNeighbourOfASmallFace) {
  cv::Mat scene = cv::Mat::zeros(1600, 2400, CV_8UC3);
  for (const auto& [height, corner] : {std::pair{36.0F, cv::Point(300, 200)},
                                       {20, {480, 200}},
                                       {48, {1900, 150}},
                                       {120, {200, 900}},
                                       {300, {1300, 700}}}) {
    cv::Mat scaled;
    cv::resize(pixels(), scaled, {}, height / face.box.height, height / face.box.height, cv::INTER_AREA);
    const cv::Rect place = cv::Rect(corner, scaled.size()) & cv::Rect({}, scene.size());
    scaled(place - corner).copyTo(scene(place));
  }
  const ImageView view = ImageView::packed(PixelFormat::bgr, scene.data, scene.cols, scene.rows);
  Detector detector(*models);
  const std::vector<Face> all = search_photo(detector, view), scouted = scout_photo(detector, view);
  ASSERT_EQ(all.size(), 5);
  ASSERT_EQ(scouted.size(), all.size());
  for (const Face& wanted : all) {
    EXPECT_TRUE(std::ranges::any_of(scouted, [&](const Face& found) { return iou(found.box, wanted.box) > 0.8F; }))
        << wanted.box.height;
  }
}

TEST_F(Faces, ATinyPictureHasNone) {
  Detector detector(*models);
  EXPECT_THAT(search_photo(detector, Image(PixelFormat::i420, 900, 1).view(), kFaceScore, 1e9), testing::IsEmpty());
  EXPECT_THAT(Stills(*models).detect(Image(PixelFormat::i420, 1, 1).view()), testing::IsEmpty());
}

TEST_F(Faces, ACropEmbedsLikeItsPhoto) {
  Embedder embedder(*models);
  const FaceCrop crop = crop_face(photo.view(), face.landmarks);
  EXPECT_GT(dot(embedder.embed(photo.view(), face.landmarks), embedder.embed(crop.image.view(), crop.landmarks)), 0.99);
}

TEST_F(Faces, TheDefaultPackFeedsSFaceAsOpenCvDoes) {
  Pack pack = load_pack("sface");
  pack.detector = models->pack().detector;
  pack.embedder.file = {.path = test_model("sface_floats.onnx")};
  // At the embedder's own scale, where OpenCV's warp does not alias.
  const float scale = Similarity::fit(face.landmarks, pack.embedder.landmarks).scale();
  cv::Mat small;
  cv::resize(pixels(), small, {}, scale, scale, cv::INTER_AREA);
  const ImageView view = ImageView::packed(PixelFormat::bgr, small.data, small.cols, small.rows);
  Landmarks landmarks = Stills(*models).detect(view).at(0).landmarks;

  cv::Mat_<float> row(1, 15, 0.0F);
  std::memcpy(&row(4), landmarks.data(), sizeof landmarks);
  const auto theirs = cv::FaceRecognizerSF::create(pack.embedder.file.path, "");
  cv::Mat aligned, feature;
  theirs->alignCrop(small, row, aligned);
  theirs->feature(aligned, feature);
  cv::normalize(feature, feature);
  const auto agreement = [&] {
    const FaceModels floats(pack);
    return dot(Embedder(floats).embed(view, landmarks), {feature.ptr<float>(), feature.total()});
  };
  EXPECT_GT(agreement(), 0.999);

  // The comparison does notice a face that is one pixel off, and swapped channels.
  for (Point& point : pack.embedder.landmarks) point.x += 1;
  EXPECT_LT(agreement(), 0.999);
  for (Point& point : pack.embedder.landmarks) point.x -= 1;
  pack.embedder.channels = ChannelOrder::bgr;
  EXPECT_LT(agreement(), 0.999);
}

}  // namespace
}  // namespace l1face::test
