// A camera, straight through Video4Linux. libavdevice would load SDL, X11 and three sound systems into every run.
#include <fcntl.h>
#include <linux/videodev2.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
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
constexpr const char* kHowToList = "`v4l2-ctl --list-devices` lists the cameras";

struct CameraFormat {
  uint32_t code;
  AVPixelFormat raw;  ///< None for JPEG.
};

/// In the order of our wishes. USB 2 carries raw pictures of our size only ten times a second.
constexpr auto kCameraFormats = std::to_array<CameraFormat>({{V4L2_PIX_FMT_MJPEG, AV_PIX_FMT_NONE},
                                                             {V4L2_PIX_FMT_JPEG, AV_PIX_FMT_NONE},
                                                             {V4L2_PIX_FMT_NV12, AV_PIX_FMT_NV12},
                                                             {V4L2_PIX_FMT_YUV420, AV_PIX_FMT_YUV420P},
                                                             {V4L2_PIX_FMT_NV12M, AV_PIX_FMT_NV12},
                                                             {V4L2_PIX_FMT_YUV420M, AV_PIX_FMT_YUV420P},
                                                             {V4L2_PIX_FMT_YUYV, AV_PIX_FMT_YUYV422},
                                                             {V4L2_PIX_FMT_UYVY, AV_PIX_FMT_UYVY422}});

bool is_multi_planar(uint32_t type) { return type == V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE; }

/// A Raspberry Pi's own connector gives the sensor's bare values, which only libcamera makes pictures of.
bool is_ribbon_camera(std::string_view driver) {
  return driver.starts_with("unicam") || driver.starts_with("rp1-cfe") || driver.starts_with("pispbe");
}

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

  std::span<const uint8_t> map(size_t bytes, off_t offset) {
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, offset);
    if (memory == MAP_FAILED) throw camera_error(title_, errno);
    return mapped_.emplace_back(static_cast<uint8_t*>(memory), bytes);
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

/// The driver's word on one buffer. A device with a single plane looks here like one with several.
class BufferRequest {
 public:
  explicit BufferRequest(uint32_t type, uint32_t index = 0)
      : buffer{.index = index, .type = type, .memory = V4L2_MEMORY_MMAP} {
    if (!is_multi_planar(type)) return;
    buffer.m.planes = planes_.data();
    buffer.length = planes_.size();
  }
  BufferRequest(const BufferRequest&) = delete;
  BufferRequest& operator=(const BufferRequest&) = delete;

  std::span<const v4l2_plane> planes() {
    if (is_multi_planar(buffer.type)) return std::span(planes_).first(std::min<size_t>(buffer.length, planes_.size()));
    planes_[0] = {.bytesused = buffer.bytesused, .length = buffer.length, .m = {.mem_offset = buffer.m.offset}};
    return std::span(planes_).first(1);
  }

  v4l2_buffer buffer;

 private:
  std::array<v4l2_plane, VIDEO_MAX_PLANES> planes_{};
};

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
      BufferRequest filled(type_);
      const int failure = device_.try_to(VIDIOC_DQBUF, &filled.buffer);
      if (failure == EAGAIN) {
        device_.wait_a_little();
        continue;
      }
      if (failure != 0) throw camera_error(title_, failure);
      const bool whole = (filled.buffer.flags & V4L2_BUF_FLAG_ERROR) == 0 && copy(contents(filled), packet);
      device_.must(VIDIOC_QBUF, &filled.buffer);
      if (whole) return true;
    }
    throw FeedError(Errc::io, title_, "the camera sends nothing", "plug it in again");
  }

 private:
  using Planes = std::vector<std::span<const uint8_t>>;

  bool is_raw() const { return raw_ != AV_PIX_FMT_NONE; }

  void require_capture() {
    v4l2_capability about{};
    device_.must(VIDIOC_QUERYCAP, &about);
    if (is_ribbon_camera({reinterpret_cast<const char*>(about.driver), sizeof about.driver})) {
      throw FeedError(Errc::unsupported, title_, "a Raspberry Pi's ribbon camera cannot be read directly",
                      "run `rpicam-vid -t 0 --codec mjpeg -o - | ffmpeg -f mjpeg -i - -c copy -f mpjpeg -listen 1 "
                      "http://127.0.0.1:8080`, and give that address");
    }
    const uint32_t abilities =
        (about.capabilities & V4L2_CAP_DEVICE_CAPS) != 0 ? about.device_caps : about.capabilities;
    // Most webcams have a second device, which carries only metadata.
    if ((abilities & V4L2_CAP_STREAMING) == 0 ||
        (abilities & (V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_CAPTURE_MPLANE)) == 0)
      throw FeedError(Errc::unsupported, title_, "this device gives no video", kHowToList);
    if ((abilities & V4L2_CAP_VIDEO_CAPTURE) == 0) type_ = V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE;
  }

  void choose_format() {
    for (const auto& [wanted, raw] : kCameraFormats) {
      v4l2_format format{.type = type_};
      // Both kinds of format start with these four.
      format.fmt.pix = {.width = kWidth, .height = kHeight, .pixelformat = wanted, .field = V4L2_FIELD_ANY};
      const int failure = device_.try_to(VIDIOC_S_FMT, &format);
      if (failure != 0 && failure != EINVAL) throw camera_error(title_, failure);
      if (failure != 0 || format.fmt.pix.pixelformat != wanted) continue;
      raw_ = raw;
      pixels_ = format.fmt.pix;
      strides_ = {pixels_.bytesperline};
      if (!is_multi_planar(type_)) return;
      const v4l2_pix_format_mplane planar = format.fmt.pix_mp;
      pixels_.colorspace = planar.colorspace;
      pixels_.ycbcr_enc = planar.ycbcr_enc;
      pixels_.quantization = planar.quantization;
      for (size_t plane = 0; plane < strides_.size(); ++plane) strides_[plane] = planar.plane_fmt[plane].bytesperline;
      return;
    }
    throw FeedError(Errc::unsupported, title_, "the camera offers none of MJPEG, NV12, I420, YUYV and UYVY",
                    kHowToList);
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
    parameters_->format = raw_;
    parameters_->color_space = bt709 ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
    parameters_->color_range = full ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  }

  void start() {
    v4l2_streamparm pace{.type = type_};
    pace.parm.capture.timeperframe = {1, kFramesPerSecond};
    device_.try_to(VIDIOC_S_PARM, &pace);  // Not every camera lets us choose.

    v4l2_requestbuffers buffers{.count = kBuffers, .type = type_, .memory = V4L2_MEMORY_MMAP};
    device_.must(VIDIOC_REQBUFS, &buffers);
    for (uint32_t index = 0; index < buffers.count; ++index) {
      BufferRequest empty(type_, index);
      device_.must(VIDIOC_QUERYBUF, &empty.buffer);
      Planes& mapped = buffers_.emplace_back();
      for (const v4l2_plane& plane : empty.planes()) mapped.push_back(device_.map(plane.length, plane.m.mem_offset));
      device_.must(VIDIOC_QBUF, &empty.buffer);
    }
    device_.must(VIDIOC_STREAMON, &type_);
  }

  Planes contents(BufferRequest& filled) const {
    Planes used;
    for (const v4l2_plane& plane : filled.planes()) {
      const std::span<const uint8_t> memory = buffers_.at(filled.buffer.index).at(used.size());
      const size_t end = std::min<size_t>(plane.bytesused, memory.size());
      used.push_back(memory.first(end).subspan(std::min<size_t>(plane.data_offset, end)));
    }
    return used;
  }

  /// Returns whether the frame was whole. Raw rows lose their padding.
  bool copy(const Planes& frame, AVPacket& packet) const {
    if (frame.empty() || frame.front().empty()) return false;
    const int width = parameters_->width, height = parameters_->height;
    const int bytes =
        is_raw() ? av_image_get_buffer_size(raw_, width, height, 1) : static_cast<int>(frame.front().size());
    av_packet_unref(&packet);
    if (av_new_packet(&packet, bytes) < 0) throw std::bad_alloc();
    packet.flags = AV_PKT_FLAG_KEY;
    if (!is_raw()) {
      std::ranges::copy(frame.front(), packet.data);
      return true;
    }
    uint8_t* out = packet.data;
    std::span<const uint8_t> rest = frame.front();
    for (int plane = 0; plane < av_pix_fmt_count_planes(raw_); ++plane) {
      const size_t rows = plane == 0 ? height : (height + 1) / 2, row_bytes = av_image_get_linesize(raw_, width, plane);
      // In one buffer, planes follow each other, and I420's chroma has half the stride.
      const bool has_own_buffer = plane < std::ssize(frame);
      if (has_own_buffer) rest = frame[plane];
      const size_t stated = has_own_buffer ? strides_[plane] : strides_[0] / (raw_ == AV_PIX_FMT_YUV420P ? 2 : 1);
      const size_t stride = std::max(stated, row_bytes);
      if (rest.size() < (rows - 1) * stride + row_bytes) return false;
      for (size_t y = 0; y < rows; ++y) out = std::copy_n(&rest[y * stride], row_bytes, out);
      rest = rest.subspan(std::min(rest.size(), rows * stride));
    }
    return true;
  }

  std::string title_;
  KeepWaiting keep_waiting_;
  Device device_;
  uint32_t type_ = V4L2_BUF_TYPE_VIDEO_CAPTURE;
  v4l2_pix_format pixels_{};
  AVPixelFormat raw_ = AV_PIX_FMT_NONE;
  std::array<uint32_t, 3> strides_{};
  std::vector<Planes> buffers_;
  av::Owned<AVCodecParameters> parameters_ = av::own(avcodec_parameters_alloc());
};

}  // namespace

std::unique_ptr<Feed> open_camera(const SourceAddress& address, Feed::KeepWaiting keep_waiting) {
  av::silence();
  return std::make_unique<CameraFeed>(address, std::move(keep_waiting));
}

}  // namespace l1face
