// Lets l1face read a cv::Mat in place. No other header needs OpenCV, and this one takes whichever version you use.
//
//   const l1face::FrameResult result = recognizer.track(l1face::view_of(frame), seconds);
//
// Threads: a view never writes, so any number of threads may read through it.
#pragma once

#include <l1face/error.h>
#include <l1face/geometry.h>
#include <l1face/image.h>

#include <opencv2/core.hpp>

namespace l1face {

/// Takes 8-bit BGR, BGRA or grey, whole or a region of a larger one. The view lasts as long as the pixels do.
inline ImageView view_of(const cv::Mat& picture) {
  if (picture.empty()) throw Error(Errc::invalid_argument, "the cv::Mat is empty");
  if (picture.dims != 2 || (picture.type() != CV_8UC3 && picture.type() != CV_8UC4 && picture.type() != CV_8UC1)) {
    throw Error(Errc::invalid_argument, "a cv::Mat must be CV_8UC3, CV_8UC4 or CV_8UC1; convert it with cv::cvtColor");
  }
  const PixelFormat colour = picture.channels() == 3 ? PixelFormat::bgr : PixelFormat::bgra;
  return ImageView::packed(picture.channels() == 1 ? PixelFormat::grey : colour, picture.data, picture.cols,
                           picture.rows, static_cast<std::ptrdiff_t>(picture.step[0]));
}

inline cv::Rect2f rect_of(const Box& box) { return {box.x, box.y, box.width, box.height}; }

}  // namespace l1face
