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

class OpenCvNetwork : public ReferenceNetwork {
 public:
  explicit OpenCvNetwork(const std::filesystem::path& file) : net_(cv::dnn::readNetFromONNX(file.string())) {}

  std::vector<float> run(std::span<const float> pixels, int size) const override try {
    const cv::Mat picture(size, size, CV_32FC3, const_cast<float*>(pixels.data()));
    const std::lock_guard lock(mutex_);
    net_.setInput(cv::dnn::blobFromImage(picture));
    const cv::Mat output = net_.forward();
    return {output.ptr<float>(), output.ptr<float>() + output.total()};
  } catch (const cv::Exception& exception) {
    throw refusal(exception);
  }

 private:
  mutable std::mutex mutex_;  // A Net keeps its tensors inside.
  mutable cv::dnn::Net net_;
};

}  // namespace

std::unique_ptr<ReferenceNetwork> load_with_opencv(const std::filesystem::path& onnx_file) try {
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  cv::setNumThreads(1);
  return std::make_unique<OpenCvNetwork>(onnx_file);
} catch (const cv::Exception& exception) {
  throw refusal(exception);
}

}  // namespace l1face
