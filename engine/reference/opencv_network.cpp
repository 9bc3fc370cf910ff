#include "engine/reference/opencv_network.h"

#include <mutex>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/dnn.hpp>

namespace l1face {
namespace {

Error refusal(const cv::Exception& exception) {
  std::string reason = exception.err.substr(0, exception.err.find('\n'));
  return {Errc::unsupported, "OpenCV cannot run it either (" + reason + ")"};
}

/// OpenCV logs what it throws. The level is the whole process's, and the caller may use OpenCV too.
class Silence {
 public:
  Silence() = default;
  ~Silence() { cv::utils::logging::setLogLevel(before_); }
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;

 private:
  static inline std::mutex mutex;
  std::lock_guard<std::mutex> turn_{mutex};
  cv::utils::logging::LogLevel before_ = cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
};

class OpenCvNetwork : public ReferenceNetwork {
 public:
  explicit OpenCvNetwork(const std::filesystem::path& file) : net_(cv::dnn::readNetFromONNX(file.string())) {}

  std::vector<float> run(std::span<const float> pixels, int size) const override try {
    const cv::Mat picture(size, size, CV_32FC3, const_cast<float*>(pixels.data()));
    const Silence silence;  // Its lock also guards the tensors, which a Net keeps inside.
    net_.setInput(cv::dnn::blobFromImage(picture));
    const cv::Mat output = net_.forward();
    return {output.ptr<float>(), output.ptr<float>() + output.total()};
  } catch (const cv::Exception& exception) {
    throw refusal(exception);
  }

 private:
  mutable cv::dnn::Net net_;
};

}  // namespace

std::unique_ptr<ReferenceNetwork> load_with_opencv(const std::filesystem::path& onnx_file) try {
  const Silence silence;
  return std::make_unique<OpenCvNetwork>(onnx_file);
} catch (const cv::Exception& exception) {
  throw refusal(exception);
}

void keep_opencv_on_one_core() { cv::setNumThreads(1); }

}  // namespace l1face
