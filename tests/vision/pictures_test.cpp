#include <sys/mman.h>
#include <unistd.h>

#include <opencv2/imgproc.hpp>

#include "engine/vision/resized_picture.h"
#include "engine/vision/roll.h"
#include "engine/vision/turned_picture.h"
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

TEST(TurnedPicture, EqualsAWarpAtItsOwnScale) {
  const cv::Mat picture = smooth_picture();
  for (const float roll : {0.01F, 0.4F, degrees(90), 2.3F, degrees(180), -0.9F}) {
    ResizedPicture upright;
    TurnedPicture turned(upright);
    turned.show(view_of(picture), turning(roll, 1, {48, 32}, {120, 90}), {96, 64});
    WarpedPicture warped(view_of(picture), turning(roll, 1, {47.5F, 31.5F}, {119.5F, 89.5F}).inverse(),
                         ChannelOrder::bgr);
    EXPECT_LE(largest_difference(read_all(turned, {96, 64}), read_all(warped, {96, 64})), 0.01) << roll;
  }
}

/// A page of one value, between two that cannot be read.
class FencedPage {
 public:
  explicit FencedPage(uint8_t value)
      : pages_(static_cast<uint8_t*>(mmap(nullptr, 3 * size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    EXPECT_EQ(mprotect(pages_ + size_, size_, PROT_READ | PROT_WRITE), 0);
    std::fill_n(pages_ + size_, size_, value);
  }
  FencedPage(const FencedPage&) = delete;
  FencedPage& operator=(const FencedPage&) = delete;
  ~FencedPage() { munmap(pages_, 3 * size_); }

  /// Its top row starts the page, or else its rows run upwards and the top one ends it.
  Plane plane(std::ptrdiff_t row_bytes, bool upwards) const {
    return upwards ? Plane{pages_ + 2 * size_ - row_bytes, -row_bytes} : Plane{pages_ + size_, row_bytes};
  }

 private:
  size_t size_ = sysconf(_SC_PAGESIZE);
  uint8_t* pages_;
};

TEST(Pictures, ReadNothingOutsideTheirPlanes) {
  const FencedPage page(128);
  using enum PixelFormat;
  for (const PixelFormat format : {bgr, rgba, grey, nv12, i420}) {
    for (const int width : {1, 2, 3, 4, 17, 67}) {
      for (const int height : {1, 2, 5}) {
        for (const bool upwards : {false, true}) {
          ImageView view{format, width, height, {}, {.full_range = true}};
          for (size_t i = 0; i < 3 && view.row_bytes(i) > 0; ++i)
            view.planes[i] = page.plane(view.row_bytes(i), upwards);
          for (const int scale : {1, 4}) {
            const nn::Size size{width * scale + 8, height * scale};
            cv::Mat expected(size.height, size.width, CV_32FC3, cv::Scalar::all(0));
            expected.colRange(0, width * scale) = cv::Scalar::all(128);
            const auto factor = static_cast<float>(scale);
            WarpedPicture warped(view, {factor, 0, {(factor - 1) / 2, (factor - 1) / 2}}, ChannelOrder::bgr);
            ASSERT_LE(largest_difference(read_all(warped, size), expected), 0.01);
            ASSERT_LE(largest_difference(resized(view, factor, size), expected), 0.01);
          }
        }
      }
    }
  }
}

}  // namespace
}  // namespace l1face
