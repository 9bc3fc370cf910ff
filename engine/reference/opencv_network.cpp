#include "engine/reference/opencv_network.h"

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/dnn.hpp>

#include "engine/core/idle_pool.h"

namespace l1face {
namespace {

Error refusal(const cv::Exception& exception) {
  std::string reason = exception.err.substr(0, exception.err.find('\n'));
  return {Errc::unsupported, "OpenCV cannot run it either (" + reason + ")"};
}

/// OpenCV logs what it throws. The level is the whole process's, and the caller may use OpenCV too.
class Silence {
 public:
  Silence() {
    const std::lock_guard lock(mutex);
    if (holders++ == 0) before = cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  }
  ~Silence() {
    const std::lock_guard lock(mutex);
    if (--holders == 0) cv::utils::logging::setLogLevel(before);
  }
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;

 private:
  static inline BriefMutex mutex;
  static inline int holders = 0;
  static inline cv::utils::logging::LogLevel before;
};

class OpenCvNetwork : public ReferenceNetwork {
 public:
  explicit OpenCvNetwork(std::filesystem::path file) : file_(std::move(file)) {
    nets_.with([](const Net& /*net*/) { return true; }, file_);  // A file that cannot be read fails here.
  }

  std::vector<float> run(std::span<const float> pixels, int size) const override try {
    const cv::Mat picture(size, size, CV_32FC3, const_cast<float*>(pixels.data()));
    const Silence silence;
    const auto forward = [&](Net& net) {
      net.setInput(cv::dnn::blobFromImage(picture));
      const cv::Mat output = net.forward();
      return std::vector(output.ptr<float>(), output.ptr<float>() + output.total());
    };
    return nets_.with(forward, file_);
  } catch (const cv::Exception& exception) {
    throw refusal(exception);
  }

 private:
  /// It keeps its tensors inside, so each thread at work needs its own.
  struct Net : cv::dnn::Net {
    explicit Net(const std::filesystem::path& file) : cv::dnn::Net(cv::dnn::readNetFromONNX(file.string())) {}
  };

  std::filesystem::path file_;
  mutable IdlePool<Net> nets_;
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
