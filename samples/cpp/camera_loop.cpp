// Names the people in front of a camera, in an OpenCV window. Escape quits.
//
//   l1face enroll people/
//   camera_loop [VIDEO]
#include <l1face/opencv.h>
#include <l1face/recognizer.h>

#include <chrono>
#include <iostream>
#include <opencv2/highgui.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>
#include <set>

int main(int argc, char** argv) try {
  const l1face::Models models({.download = true});
  const l1face::Gallery gallery(l1face::Gallery::default_file(), models);
  l1face::Recognizer recognizer(gallery);

  const bool is_file = argc > 1;
  cv::VideoCapture source = is_file ? cv::VideoCapture(argv[1]) : cv::VideoCapture(0);
  if (!source.isOpened()) throw std::runtime_error(std::string(is_file ? argv[1] : "camera 0") + ": cannot be opened");

  const auto start = std::chrono::steady_clock::now();
  std::set<std::string> greeted;
  cv::Mat frame;
  for (int number = 0; source.read(frame); ++number) {
    const std::chrono::duration<double> clock = std::chrono::steady_clock::now() - start;
    const double time = is_file ? number / source.get(cv::CAP_PROP_FPS) : clock.count();

    for (const l1face::TrackedFace& face : recognizer.track(l1face::view_of(frame), time).faces) {
      const cv::Rect box = l1face::rect_of(face.box);
      const cv::Scalar colour = face.name ? cv::Scalar(80, 200, 80) : cv::Scalar(160, 160, 160);
      cv::rectangle(frame, box, colour, 2);
      cv::putText(frame, face.name.value_or("unknown"), box.tl() - cv::Point(0, 8), cv::FONT_HERSHEY_SIMPLEX, 0.6,
                  colour, 2);
      if (face.name && greeted.insert(*face.name).second) std::cout << "Hello, " << *face.name << '\n';
    }
    cv::imshow("l1face", frame);
    if (constexpr int kEscape = 27; cv::waitKey(1) == kEscape) break;
  }
} catch (const std::exception& error) {
  std::cerr << "camera_loop: " << error.what() << '\n';
  return 1;
}
