// A camera, straight through Video4Linux. libavdevice would load SDL, X11 and three sound systems into every run.
#include <fcntl.h>
#include <linux/videodev2.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <span>
#include <system_error>
#include <vector>

#include "engine/media/live/feed.h"

namespace l1face {
namespace {

// A camera answers with the nearest that it has.
constexpr uint32_t kWidth = 1280;
constexpr uint32_t kHeight = 720;
constexpr uint32_t kFramesPerSecond = 30;
constexpr uint32_t kBuffers = 4;
constexpr int kPollMilliseconds = 100;
constexpr uint32_t kCapture = V4L2_BUF_TYPE_VIDEO_CAPTURE;
constexpr const char* kHowToList = "`v4l2-ctl --list-devices` lists the cameras";

FeedError camera_error(const std::string& title, int cause) {
  switch (cause) {
    case ENOENT:
    case ENODEV:
    case ENXIO:
      return {Errc::not_found, title, "no such camera",
              "plug one in, or give another source: a number, an rtsp:// or http:// address, or a video"};
    case EACCES:
    case EPERM:
      return {Errc::io, title, "no permission to use the camera",
              "run `sudo usermod -aG video $USER`, and log in again"};
    case EBUSY:
      return {Errc::io, title, "the camera is busy", "close the program that is using it"};
    case ENOTTY:
      return {Errc::bad_format, title, "not a camera", kHowToList};
    case ENOSPC:
      return {Errc::io, title, "the USB bus has no room for this camera", "plug it into another port"};
    default:
      return {Errc::io, title, "the camera failed (" + std::generic_category().message(cause) + ")",
              "plug it in again"};
  }
}

class Device {
 public:
  explicit Device(const SourceAddress& address)
      : title_(address.title), descriptor_(open(address.location.c_str(), O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) {
    if (descriptor_ < 0) throw camera_error(title_, errno);
  }
  /// Closing also ends the capture.
  ~Device() {
    for (const std::span<uint8_t> memory : mapped_) munmap(memory.data(), memory.size());
    close(descriptor_);
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  /// Returns 0, or errno.
  int try_to(unsigned long request, void* argument) const {
    while (ioctl(descriptor_, request, argument) != 0) {
      if (errno != EINTR) return errno;
    }
    return 0;
  }
  void must(unsigned long request, void* argument) const {
    if (const int failure = try_to(request, argument)) throw camera_error(title_, failure);
  }

  void map(const v4l2_buffer& buffer) {
    void* memory = mmap(nullptr, buffer.length, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, buffer.m.offset);
    if (memory == MAP_FAILED) throw camera_error(title_, errno);
    mapped_.emplace_back(static_cast<uint8_t*>(memory), buffer.length);
  }
  std::span<const uint8_t> contents(const v4l2_buffer& buffer) const {
    const std::span<const uint8_t> memory = mapped_.at(buffer.index);
    return memory.first(std::min<size_t>(buffer.bytesused, memory.size()));
  }

  void wait_a_little() const {
    pollfd readable{descriptor_, POLLIN, 0};
    if (poll(&readable, 1, kPollMilliseconds) > 0 && (readable.revents & POLLIN) == 0)
      throw camera_error(title_, ENODEV);
  }

 private:
  std::string title_;
  int descriptor_;
  std::vector<std::span<uint8_t>> mapped_;
};

v4l2_buffer buffer_request(uint32_t index = 0) {
  return {.index = index, .type = kCapture, .memory = V4L2_MEMORY_MMAP};
}

class CameraFeed final : public Feed {
 public:
  CameraFeed(const SourceAddress& address, KeepWaiting keep_waiting)
      : title_(address.title), keep_waiting_(std::move(keep_waiting)), device_(address) {
    require_capture();
    choose_format();
    describe_format();
    start();
  }

  FeedFormat format() const override { return {parameters_.get()}; }

  bool read(AVPacket& packet) override {
    while (keep_waiting_()) {
      v4l2_buffer buffer = buffer_request();
      const int failure = device_.try_to(VIDIOC_DQBUF, &buffer);
      if (failure == EAGAIN) {
        device_.wait_a_little();
        continue;
      }
      if (failure != 0) throw camera_error(title_, failure);
      const bool whole = (buffer.flags & V4L2_BUF_FLAG_ERROR) == 0 && copy(device_.contents(buffer), packet);
      device_.must(VIDIOC_QBUF, &buffer);
      if (whole) return true;
    }
    throw FeedError(Errc::io, title_, "the camera sends nothing", "plug it in again");
  }

 private:
  bool is_raw() const { return pixels_.pixelformat == V4L2_PIX_FMT_YUYV; }

  void require_capture() const {
    v4l2_capability about{};
    device_.must(VIDIOC_QUERYCAP, &about);
    constexpr uint32_t kNeeded = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
    const uint32_t abilities =
        (about.capabilities & V4L2_CAP_DEVICE_CAPS) != 0 ? about.device_caps : about.capabilities;
    // Most webcams have a second device, which carries only metadata.
    if ((abilities & kNeeded) != kNeeded)
      throw FeedError(Errc::unsupported, title_, "this device gives no video", kHowToList);
  }

  /// MJPEG comes first, since USB 2 carries YUYV of this size only ten times a second.
  void choose_format() {
    for (const uint32_t wanted : {V4L2_PIX_FMT_MJPEG, V4L2_PIX_FMT_JPEG, V4L2_PIX_FMT_YUYV}) {
      v4l2_format format{.type = kCapture};
      format.fmt.pix = {.width = kWidth, .height = kHeight, .pixelformat = wanted, .field = V4L2_FIELD_ANY};
      const int failure = device_.try_to(VIDIOC_S_FMT, &format);
      if (failure != 0 && failure != EINVAL) throw camera_error(title_, failure);
      pixels_ = format.fmt.pix;
      if (failure == 0 && pixels_.pixelformat == wanted) return;
    }
    throw FeedError(Errc::unsupported, title_, "the camera offers neither MJPEG nor YUYV", kHowToList);
  }

  void describe_format() {
    parameters_->codec_type = AVMEDIA_TYPE_VIDEO;
    parameters_->codec_id = is_raw() ? AV_CODEC_ID_RAWVIDEO : AV_CODEC_ID_MJPEG;
    parameters_->width = static_cast<int>(pixels_.width);
    parameters_->height = static_cast<int>(pixels_.height);
    if (!is_raw()) return;
    const bool bt709 = pixels_.ycbcr_enc == V4L2_YCBCR_ENC_709 ||
                       (pixels_.ycbcr_enc == V4L2_YCBCR_ENC_DEFAULT && pixels_.colorspace == V4L2_COLORSPACE_REC709);
    const bool full = pixels_.quantization == V4L2_QUANTIZATION_FULL_RANGE ||
                      (pixels_.quantization == V4L2_QUANTIZATION_DEFAULT && pixels_.colorspace == V4L2_COLORSPACE_JPEG);
    parameters_->format = AV_PIX_FMT_YUYV422;
    parameters_->color_space = bt709 ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
    parameters_->color_range = full ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  }

  void start() {
    v4l2_streamparm pace{.type = kCapture};
    pace.parm.capture.timeperframe = {1, kFramesPerSecond};
    device_.try_to(VIDIOC_S_PARM, &pace);  // Not every camera lets us choose.

    v4l2_requestbuffers buffers{.count = kBuffers, .type = kCapture, .memory = V4L2_MEMORY_MMAP};
    device_.must(VIDIOC_REQBUFS, &buffers);
    for (uint32_t index = 0; index < buffers.count; ++index) {
      v4l2_buffer buffer = buffer_request(index);
      device_.must(VIDIOC_QUERYBUF, &buffer);
      device_.map(buffer);
      device_.must(VIDIOC_QBUF, &buffer);
    }
    uint32_t type = kCapture;
    device_.must(VIDIOC_STREAMON, &type);
  }

  /// Returns whether `frame` was whole. Raw rows lose their padding, and a JPEG counts as one row.
  bool copy(std::span<const uint8_t> frame, AVPacket& packet) const {
    const size_t rows = is_raw() ? pixels_.height : 1;
    const size_t row_bytes = is_raw() ? size_t{2} * pixels_.width : frame.size();
    const size_t stride = std::max<size_t>(pixels_.bytesperline, row_bytes);
    if (frame.empty() || frame.size() < (rows - 1) * stride + row_bytes) return false;
    if (av_new_packet(&packet, static_cast<int>(rows * row_bytes)) < 0) throw std::bad_alloc();
    for (size_t y = 0; y < rows; ++y) std::memcpy(packet.data + y * row_bytes, &frame[y * stride], row_bytes);
    packet.flags = AV_PKT_FLAG_KEY;
    return true;
  }

  std::string title_;
  KeepWaiting keep_waiting_;
  Device device_;
  v4l2_pix_format pixels_{};
  av::Owned<AVCodecParameters> parameters_ = av::own(avcodec_parameters_alloc());
};

}  // namespace

std::unique_ptr<Feed> open_camera(const SourceAddress& address, Feed::KeepWaiting keep_waiting) {
  av::silence();
  return std::make_unique<CameraFeed>(address, std::move(keep_waiting));
}

}  // namespace l1face
