#include <opencv2/imgproc.hpp>

#include "engine/vision/resized_picture.h"
#include "engine/vision/warp.h"
#include "tests/support/support.h"

namespace l1face {
namespace {

constexpr int kWidth = 240;
constexpr int kHeight = 180;

cv::Mat smooth_picture() {
  cv::Mat coarse(4, 5, CV_8UC3);
  cv::RNG(1).fill(coarse, cv::RNG::UNIFORM, 30, 225);
  cv::Mat picture;
  cv::resize(coarse, picture, {kWidth, kHeight});
  return picture;
}

ImageView view_of(const cv::Mat& picture, PixelFormat format = PixelFormat::bgr) {
  return ImageView::packed(format, picture.data, picture.cols, picture.rows, static_cast<std::ptrdiff_t>(picture.step));
}

/// Reads in two strips, as the executor may.
cv::Mat read_all(nn::PictureSource& source, nn::Size size) {
  cv::Mat values(size.height, size.width + 1, CV_32FC3);
  for (int y = 0; y < size.height; ++y) {
    source.read(y, {0, 7}, values.ptr<float>(y));
    source.read(y, {7, size.width}, values.ptr<float>(y, 7));
  }
  return values.colRange(0, size.width);
}

cv::Mat resized(const ImageView& image, float scale, nn::Size size, Point origin = {}) {
  ResizedPicture picture;
  picture.show(image, origin, scale, size);
  return read_all(picture, size);
}

double largest_difference(const cv::Mat& actual, cv::Mat expected) {
  expected.convertTo(expected, CV_32F);
  return cv::norm(actual, expected, cv::NORM_INF);
}

TEST(ResizedPicture, ShrinksByAreaAndGrowsBilinearly) {
  cv::Mat noise(kHeight, kWidth, CV_8UC3);
  cv::RNG(1).fill(noise, cv::RNG::UNIFORM, 0, 256);
  for (const double scale : {0.1, 0.25, 0.4, 0.75, 1.0, 2.0}) {
    cv::Mat expected;
    cv::resize(noise, expected, {}, scale, scale, scale < 1 ? cv::INTER_AREA : cv::INTER_LINEAR);
    const cv::Mat actual = resized(view_of(noise), static_cast<float>(scale), {expected.cols, expected.rows});
    EXPECT_LE(largest_difference(actual, expected), 1) << scale;
  }
}

TEST(ResizedPicture, IsBlackOutsideThePicture) {
  cv::Mat expected;
  cv::copyMakeBorder(smooth_picture(), expected, 3, 9, 10, 6, cv::BORDER_CONSTANT);
  EXPECT_EQ(largest_difference(resized(view_of(smooth_picture()), 1, {256, 192}, {-10, -3}), expected), 0);
}

TEST(WarpedPicture, EqualsOpenCvsWarp) {
  const Similarity placement{1.1F, 0.3F, {-60, -90}};
  cv::Mat expected;
  cv::warpAffine(smooth_picture(), expected, cv::Matx23f(1.1F, -0.3F, -60, 0.3F, 1.1F, -90), {112, 112});
  const cv::Mat picture = smooth_picture();
  WarpedPicture warped(view_of(picture), placement, ChannelOrder::bgr);
  EXPECT_LE(largest_difference(read_all(warped, {112, 112}), expected), 1);
}

TEST(Pictures, EveryFormatGivesTheSameColours) {
  const cv::Mat bgr = smooth_picture();
  const auto converted = [&](cv::ColorConversionCodes code) {
    cv::Mat result;
    cv::cvtColor(bgr, result, code);
    return result;
  };
  const cv::Mat rgb = converted(cv::COLOR_BGR2RGB), rgba = converted(cv::COLOR_BGR2RGBA);
  const cv::Mat yuv = converted(cv::COLOR_BGR2YUV_I420);
  const cv::Mat u(kHeight / 2, kWidth / 2, CV_8U, yuv.data + kWidth * kHeight), v(u.size(), CV_8U, u.data + u.total());
  cv::Mat uv;
  cv::merge(std::vector{u, v}, uv);
  const Plane luma{yuv.data, kWidth};
  const Similarity placement{0.4F, 0.05F, {-8, -12}};
  for (const ImageView& view :
       {view_of(rgb, PixelFormat::rgb), view_of(rgba, PixelFormat::rgba),
        ImageView{PixelFormat::i420, kWidth, kHeight, {luma, {u.data, kWidth / 2}, {v.data, kWidth / 2}}},
        ImageView{PixelFormat::nv12, kWidth, kHeight, {luma, {uv.data, kWidth}}}}) {
    SCOPED_TRACE(static_cast<int>(view.format));
    const double allowed = is_yuv(view.format) ? 5 : 0;
    EXPECT_LE(largest_difference(resized(view, 0.4F, {96, 72}), resized(view_of(bgr), 0.4F, {96, 72})), allowed);
    WarpedPicture actual(view, placement, ChannelOrder::rgb), expected(view_of(bgr), placement, ChannelOrder::rgb);
    EXPECT_LE(largest_difference(read_all(actual, {64, 48}), read_all(expected, {64, 48})), allowed);
  }
  const cv::Mat grey = converted(cv::COLOR_BGR2GRAY);
  cv::Mat three;
  cv::cvtColor(grey, three, cv::COLOR_GRAY2BGR);
  EXPECT_EQ(largest_difference(resized(view_of(grey, PixelFormat::grey), 1, {kWidth, kHeight}), three), 0);
}

}  // namespace
}  // namespace l1face
