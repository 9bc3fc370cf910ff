// The public C++ classes, through the shared library.
#include <l1face/opencv.h>
#include <l1face/scan.h>

#include <opencv2/imgproc.hpp>
#include <thread>

#include "tests/support/support.h"

namespace l1face::test {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using testing::Optional;

class Library : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT(test_model(kSFaceFile));
    SKIP_WITHOUT(sample_media("meeting.mp4"));
    gallery_.emplace(folder_ / "people.db", Models({.pack = "sface", .folder = test_model("")}));
    photo_ = load_photo(sample_media("photos/simm.jpg"));
  }

  void enroll_simm(Gallery& gallery) const {
    ASSERT_EQ(gallery.enroll("Simm", sample_media("people/John Simm/1.jpg")), 1);
  }

  /// The name that the photo's face has after a few more frames.
  std::string tracked_name(Recognizer& recognizer) {
    FrameResult result;
    for (int i = 0; i < 3; ++i) result = recognizer.track(photo_.view(), time_ += 0.1);
    return result.faces.size() == 1 ? result.faces[0].name.value_or("stranger") : "no face";
  }

  TempDir folder_;
  std::optional<Gallery> gallery_;
  Image photo_;
  double time_ = 0;
};

/// A copy of `plane` with a gap after each row and, if `upwards`, with the top row last.
Plane scattered(const cv::Mat& plane, bool upwards, std::vector<cv::Mat>& storage) {
  cv::Mat rows;
  cv::copyMakeBorder(plane.reshape(1), rows, 0, 0, 0, 13, cv::BORDER_CONSTANT, 255);
  if (upwards) cv::flip(rows, rows, 0);
  storage.push_back(rows);
  const auto stride = static_cast<std::ptrdiff_t>(rows.step[0]);
  return upwards ? Plane{rows.ptr(rows.rows - 1), -stride} : Plane{rows.data, stride};
}

TEST_F(Library, EveryFormatAndStrideGivesTheSameFace) {
  enroll_simm(*gallery_);
  const int width = photo_.width() & ~3;
  const int height = photo_.height() & ~3;
  const cv::Mat bgr = cv::Mat(photo_.height(), photo_.width(), CV_8UC3, photo_.row(0))(cv::Rect(0, 0, width, height));
  const auto converted = [&](int code) {
    cv::Mat result;
    cv::cvtColor(bgr, result, code);
    return result;
  };
  const cv::Mat yuv = converted(cv::COLOR_BGR2YUV_I420);
  const cv::Mat u = yuv.rowRange(height, height * 5 / 4).reshape(1, height / 2);
  const cv::Mat v = yuv.rowRange(height * 5 / 4, yuv.rows).reshape(1, height / 2);
  cv::Mat uv;
  cv::merge(std::vector{u, v}, uv);
  const std::vector<std::pair<PixelFormat, std::vector<cv::Mat>>> forms{
      {PixelFormat::bgr, {bgr.clone()}},
      {PixelFormat::rgb, {converted(cv::COLOR_BGR2RGB)}},
      {PixelFormat::rgba, {converted(cv::COLOR_BGR2RGBA)}},
      {PixelFormat::bgra, {converted(cv::COLOR_BGR2BGRA)}},
      {PixelFormat::grey, {converted(cv::COLOR_BGR2GRAY)}},
      {PixelFormat::nv12, {yuv.rowRange(0, height), uv}},
      {PixelFormat::i420, {yuv.rowRange(0, height), u, v}}};

  const IdentifiedFace expected = Recognizer(*gallery_).identify(view_of(bgr)).at(0);
  EXPECT_EQ(view_of(converted(cv::COLOR_BGR2BGRA)).format, PixelFormat::bgra);
  for (const auto& [format, planes] : forms) {
    for (const bool upwards : {false, true}) {
      SCOPED_TRACE(testing::Message() << "format " << static_cast<int>(format) << (upwards ? ", upwards" : ""));
      std::vector<cv::Mat> storage;
      ImageView view{format, width, height};
      for (size_t i = 0; i < planes.size(); ++i) view.planes[i] = scattered(planes[i], upwards, storage);
      Recognizer recognizer(*gallery_);
      const IdentifiedFace face = recognizer.identify(view).at(0);
      EXPECT_GT(iou(face.box, expected.box), 0.85F);
      EXPECT_GT(cv::Mat(face.embedding).dot(cv::Mat(expected.embedding)), format == PixelFormat::grey ? 0.95 : 0.995);
      EXPECT_THAT(recognizer.track(view, 0).faces,
                  ElementsAre(Field(&TrackedFace::name, Optional(std::string("Simm")))));
      EXPECT_EQ(Gallery::in_memory(gallery_->models()).enroll("Simm", view), 1);
    }
  }
}

TEST_F(Library, ARecognizerSeesEachChangeFromItsNextFrame) {
  Recognizer recognizer(*gallery_);
  EXPECT_EQ(tracked_name(recognizer), "stranger");
  EXPECT_FALSE(std::filesystem::exists(folder_ / "people.db"));
  enroll_simm(*gallery_);
  EXPECT_EQ(tracked_name(recognizer), "Simm");
  gallery_->rename("Simm", "John");
  EXPECT_EQ(tracked_name(recognizer), "John");
  gallery_->forget("John");
  EXPECT_EQ(tracked_name(recognizer), "stranger");

  Gallery other(folder_ / "people.db", gallery_->models());
  enroll_simm(other);
  EXPECT_EQ(tracked_name(recognizer), "Simm");
  other.rename("Simm", "J.");
  EXPECT_EQ(tracked_name(recognizer), "J.");
}

TEST_F(Library, AnEnrolmentIsReportedAndThenVerified) {
  enroll_simm(*gallery_);
  Enrolment done;
  EXPECT_EQ(gallery_->enroll("Twin", photo_.view(), {.report = [&](const Enrolment& it) { done = it; }}), 1);
  EXPECT_THAT(done.templates, ElementsAre(gallery_->templates("Twin").at(0).id));
  EXPECT_THAT(done.doubts, ElementsAre(Field(&EnrolmentDoubt::other, "Simm")));
  EXPECT_TRUE(gallery_->verify("Simm", photo_.view()).same);
  EXPECT_FALSE(gallery_->verify("Simm", sample_media("photos/stranger.jpg")).same);
}

TEST_F(Library, ConcurrentRecognizersShareAGalleryThatGrows) {
  enroll_simm(*gallery_);
  const auto watch = [&] {
    Recognizer recognizer(*gallery_);
    for (int frame = 0; frame < 10; ++frame) EXPECT_EQ(recognizer.track(photo_.view(), frame).faces.at(0).name, "Simm");
  };
  const std::jthread first(watch);
  const std::jthread second(watch);
  for (size_t person = 0; person < 20; ++person) {
    std::vector<float> vector(gallery_->models().dim());
    vector[person] = 1;
    EXPECT_EQ(gallery_->add(std::vector{std::to_string(person)}, vector), 1);
    if (person % 5 == 0) gallery_->forget(std::to_string(person));
  }
  EXPECT_EQ(gallery_->people().size(), 17);
}

TEST_F(Library, AScanGoesOnAfterItsProgressHasThrown) {
  enroll_simm(*gallery_);
  int calls = 0;
  const auto progress = [&](double /*share*/) {
    if (++calls == 3) throw Error(Errc::cancelled, "wait");
  };
  Scan scan(sample_media("meeting.mp4"), *gallery_, {}, {.from = 4, .to = 5, .fps = 5}, progress);
  gallery_.reset();
  EXPECT_THAT([&] { scan.next(); }, FailsWith(Errc::cancelled));
  std::vector<int64_t> frames;
  while (const auto frame = scan.next()) {
    frames.push_back(frame->frame);
    EXPECT_EQ(std::ranges::count(frame->faces, "Simm", &TrackedFace::name), 1);
  }
  EXPECT_THAT(frames, ElementsAre(100, 105, 110, 115, 120));
  EXPECT_FALSE(scan.damage());
}

TEST_F(Library, RefusesWhatCannotWorkAndChangesNothing) {
  Recognizer recognizer(*gallery_);
  ImageView view = photo_.view();
  view.planes[0].stride = view.width;
  EXPECT_THAT([&] { recognizer.identify(view); }, FailsWith(Errc::invalid_argument, "stride"));
  view.format = PixelFormat::nv12;
  EXPECT_THAT([&] { recognizer.track(view, 0); }, FailsWith(Errc::invalid_argument, "plane 1"));
  view.width = view.height = 20'000;
  EXPECT_THAT([&] { gallery_->enroll("Ada", view); }, FailsWith(Errc::limit_exceeded, "250 megapixels"));
  EXPECT_THAT([&] { gallery_->enroll("Ada", sample_media("photos/no-face.png")); },
              FailsWith(Errc::no_usable_face, "no-face.png: no face found"));
  EXPECT_THAT([&] { gallery_->forget("Ada"); }, FailsWith(Errc::unknown_person, "Ada"));
  EXPECT_THAT([&] { Recognizer(*gallery_, {.false_alarm = 1}); }, FailsWith(Errc::invalid_argument));
  EXPECT_THAT([] { view_of(cv::Mat(2, 2, CV_32FC3)); }, FailsWith(Errc::invalid_argument, "CV_8UC3"));
  EXPECT_THAT(gallery_->people(), IsEmpty());
}

}  // namespace
}  // namespace l1face::test
