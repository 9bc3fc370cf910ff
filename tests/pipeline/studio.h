// Films portraits of the sample media on a plain backdrop.
#pragma once

#include <map>
#include <opencv2/imgproc.hpp>

#include "engine/media/photo/photo.h"
#include "engine/vision/stills.h"
#include "tests/support/support.h"

namespace l1face::test {

class Studio {
 public:
  struct Head {
    const char* photo;
    float x;
    double blur = 0;
  };

  /// 640 by 360.
  Image frame(const FaceModels& models, const std::vector<Head>& heads) {
    Image image(PixelFormat::bgr, 640, 360);
    cv::Mat picture(image.height(), image.width(), CV_8UC3, image.row(0));
    picture = cv::Scalar::all(40);
    picture.rowRange(280, 360) = cv::Scalar::all(220);
    for (const Head& head : heads) {
      cv::Mat place = picture(cv::Rect(static_cast<int>(head.x) - 55, 80, 110, 150));
      portrait(models, head.photo).copyTo(place);
      if (head.blur > 0) cv::GaussianBlur(place, place, {}, head.blur);
    }
    return image;
  }

 private:
  /// A 110 by 150 picture with the face 100 high in its middle.
  const cv::Mat& portrait(const FaceModels& models, const std::string& file) {
    cv::Mat& known = portraits_[file];
    if (!known.empty()) return known;
    Image photo = read_photo(sample_media(file));
    const Box box = Stills(models).detect(photo.view()).at(0).box;
    const float scale = 100 / box.height;
    cv::Mat resized;
    cv::resize(cv::Mat(photo.height(), photo.width(), CV_8UC3, photo.row(0)), resized, {}, scale, scale,
               cv::INTER_AREA);
    cv::getRectSubPix(resized, {110, 150}, {box.centre().x * scale, box.centre().y * scale}, known);
    return known;
  }

  std::map<std::string, cv::Mat> portraits_;
};

}  // namespace l1face::test
