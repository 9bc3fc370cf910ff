#include "tests/render/gl_context.h"

#include <epoxy/egl.h>
#include <l1face/error.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

namespace l1face::render {
namespace {

bool is_nvidias(EGLDeviceEXT device) {
  const char* extensions = eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
  return extensions != nullptr && std::string_view(extensions).find("EGL_NV_device_cuda") != std::string_view::npos;
}

bool make_current(EGLDisplay display) {
  constexpr std::array<EGLint, 5> kKind{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                                        EGL_NONE};
  constexpr std::array<EGLint, 5> kVersion{EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint found = 0;
  if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API) ||
      !eglChooseConfig(display, kKind.data(), &config, 1, &found) || found == 0)
    return false;
  EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, kVersion.data());
  return context != EGL_NO_CONTEXT && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

}  // namespace

GlContext::GlContext() {
  if (std::getenv("DISPLAY") != nullptr) {
    window_.emplace("test", 480, 270);
    return;
  }
  std::array<EGLDeviceEXT, 64> all{};
  EGLint count = 0;
  if (epoxy_has_egl() && epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device"))
    eglQueryDevicesEXT(all.size(), all.data(), &count);
  const std::span devices(all.data(), count);
  std::ranges::partition(devices, is_nvidias);
  for (EGLDeviceEXT device : devices) {
    display_ = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    if (make_current(display_)) return;
  }
  throw Error(Errc::unsupported, "there is no display, and EGL has no device with OpenGL 3.1");
}

GlContext::~GlContext() {
  if (display_ == nullptr) return;
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglTerminate(display_);
}

}  // namespace l1face::render
