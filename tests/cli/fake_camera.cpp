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
#include <cstdlib>
#include <deque>
#include <fstream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace {

constexpr uint32_t kBufferBytes = 1 << 20;
constexpr useconds_t kFrameMicroseconds = 50'000;

int camera = -1;
bool streaming = false;
std::vector<char*> buffers;
std::deque<uint32_t> queued;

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
    wanted.fmt.pix_mp = {
        .width = plain.width, .height = plain.height, .pixelformat = plain.pixelformat, .num_planes = 1};
    wanted.fmt.pix_mp.plane_fmt[0].bytesperline = plain.bytesperline;
  }
  return 0;
}

int capture(v4l2_buffer& buffer, std::ifstream& picture) {
  if (!streaming || queued.empty()) return EINVAL;
  static bool is_ready = false;
  is_ready = !is_ready;
  if (!is_ready) return EAGAIN;
  usleep(kFrameMicroseconds);
  buffer.index = queued.front();
  queued.pop_front();
  buffer.bytesused = picture.read(buffers.at(buffer.index), kBufferBytes).gcount();
  if (V4L2_TYPE_IS_MULTIPLANAR(buffer.type)) {
    buffer.m.planes[0] = {.bytesused = std::exchange(buffer.bytesused, 0)};
    buffer.length = 1;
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
      buffers.assign(static_cast<v4l2_requestbuffers*>(argument)->count, nullptr);
      queued.clear();
      streaming = false;
      return 0;
    case VIDIOC_QUERYBUF:
      if (V4L2_TYPE_IS_MULTIPLANAR(buffer->type)) {
        buffer->m.planes[0] = {.length = kBufferBytes, .m = {.mem_offset = buffer->index * kBufferBytes}};
        buffer->length = 1;
        return 0;
      }
      buffer->length = kBufferBytes;
      buffer->m.offset = buffer->index * kBufferBytes;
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
