// Preloaded into the program, this makes /dev/zero a webcam that shows one picture. FAKE_CAMERA holds its pixel format,
// width, height and bytes a row, and FAKE_CAMERA_FRAME names the picture. Without that file it is unplugged.
// FAKE_CAMERA_DRIVER is the driver's name, of which "planar" has only the multi-planar interface.
#include <dlfcn.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace {

constexpr uint32_t kBufferBytes = 1 << 20;
constexpr uint32_t kMostPlanes = 3;
constexpr useconds_t kFrameMicroseconds = 50'000;

int camera = -1;
bool streaming = false;
std::vector<char*> buffers;
std::deque<uint32_t> queued;
std::vector<uint32_t> plane_bytes{kBufferBytes};  // The most that each of a buffer's planes is filled with.

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void describe(v4l2_capability& about) {
  const std::string driver = setting("FAKE_CAMERA_DRIVER");
  driver.copy(reinterpret_cast<char*>(about.driver), sizeof about.driver);
  about.capabilities =
      V4L2_CAP_STREAMING | (driver == "planar" ? V4L2_CAP_VIDEO_CAPTURE_MPLANE : V4L2_CAP_VIDEO_CAPTURE);
}

int set_format(v4l2_format& wanted) {
  v4l2_pix_format& format = wanted.fmt.pix;
  std::string code;
  std::istringstream(setting("FAKE_CAMERA")) >> code >> format.width >> format.height >> format.bytesperline;
  if (code == "BUSY") return EBUSY;
  if (code == "DENY") return EACCES;
  format.pixelformat = v4l2_fourcc(code.at(0), code.at(1), code.at(2), code.at(3));
  if (V4L2_TYPE_IS_MULTIPLANAR(wanted.type)) {
    const v4l2_pix_format plain = format;
    const uint32_t luma = plain.bytesperline * plain.height;
    if (code == "NM12") plane_bytes = {luma, luma / 2};
    if (code == "YM12") plane_bytes = {luma, luma / 4, luma / 4};
    const auto planes = static_cast<uint8_t>(plane_bytes.size());
    wanted.fmt.pix_mp = {
        .width = plain.width, .height = plain.height, .pixelformat = plain.pixelformat, .num_planes = planes};
    for (uint32_t plane = 0; plane < planes; ++plane)
      wanted.fmt.pix_mp.plane_fmt[plane].bytesperline = plain.bytesperline / (planes == 3 && plane > 0 ? 2 : 1);
  }
  return 0;
}

uint32_t offset_of(const v4l2_buffer& buffer, uint32_t plane) {
  return (buffer.index * kMostPlanes + plane) * kBufferBytes;
}

int capture(v4l2_buffer& buffer, std::ifstream& picture) {
  if (!streaming || queued.empty()) return EINVAL;
  static bool is_ready = false;
  is_ready = !is_ready;
  if (!is_ready) return EAGAIN;
  usleep(kFrameMicroseconds);
  buffer.index = queued.front();
  queued.pop_front();
  const auto fill = [&](uint32_t plane) -> uint32_t {
    return picture.read(buffers.at(buffer.index * kMostPlanes + plane), plane_bytes[plane]).gcount();
  };
  if (V4L2_TYPE_IS_MULTIPLANAR(buffer.type)) {
    buffer.length = plane_bytes.size();
    for (uint32_t plane = 0; plane < buffer.length; ++plane) buffer.m.planes[plane] = {.bytesused = fill(plane)};
  } else {
    buffer.bytesused = fill(0);
  }
  return 0;
}

/// Returns 0, or errno.
int answer(unsigned long request, void* argument) {
  std::ifstream picture(setting("FAKE_CAMERA_FRAME"), std::ios::binary);
  if (!picture) return ENODEV;
  auto* buffer = static_cast<v4l2_buffer*>(argument);
  switch (request) {
    case VIDIOC_QUERYCAP:
      describe(*static_cast<v4l2_capability*>(argument));
      return 0;
    case VIDIOC_S_FMT:
      return set_format(*static_cast<v4l2_format*>(argument));
    case VIDIOC_REQBUFS:
      buffers.assign(static_cast<v4l2_requestbuffers*>(argument)->count * kMostPlanes, nullptr);
      queued.clear();
      streaming = false;
      return 0;
    case VIDIOC_QUERYBUF:
      if (V4L2_TYPE_IS_MULTIPLANAR(buffer->type)) {
        buffer->length = plane_bytes.size();
        for (uint32_t plane = 0; plane < buffer->length; ++plane)
          buffer->m.planes[plane] = {.length = kBufferBytes, .m = {.mem_offset = offset_of(*buffer, plane)}};
        return 0;
      }
      buffer->length = kBufferBytes;
      buffer->m.offset = offset_of(*buffer, 0);
      return 0;
    case VIDIOC_QBUF:
      queued.push_back(buffer->index);
      return 0;
    case VIDIOC_STREAMON:
      streaming = true;
      return 0;
    case VIDIOC_DQBUF:
      return capture(*buffer, picture);
    default:
      return ENOTTY;
  }
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones.
extern "C" int ioctl(int descriptor, unsigned long request, ...) noexcept {
  std::va_list arguments;
  va_start(arguments, request);
  void* argument = va_arg(arguments, void*);
  va_end(arguments);
  if (_IOC_TYPE(request) != 'V')
    return reinterpret_cast<decltype(&ioctl)>(dlsym(RTLD_NEXT, "ioctl"))(descriptor, request, argument);
  camera = descriptor;
  errno = answer(request, argument);
  return errno == 0 ? 0 : -1;
}

extern "C" void* mmap(void* wanted, size_t bytes, int protection, int flags, int descriptor, off_t offset) noexcept {
  const auto real = reinterpret_cast<decltype(&mmap)>(dlsym(RTLD_NEXT, "mmap"));
  if (descriptor < 0 || descriptor != camera || bytes != kBufferBytes)
    return real(wanted, bytes, protection, flags, descriptor, offset);
  void* memory = real(wanted, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  buffers.at(offset / kBufferBytes) = static_cast<char*>(memory);
  return memory;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
