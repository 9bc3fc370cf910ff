#pragma once

#include <optional>

#include "render/window/window.h"

namespace l1face::render {

/// Makes an OpenGL context current: a window's if there is a display, and else one of EGL's, on an NVIDIA GPU if it
/// can.
class GlContext {
 public:
  GlContext();
  ~GlContext();
  GlContext(const GlContext&) = delete;
  GlContext& operator=(const GlContext&) = delete;

 private:
  std::optional<Window> window_;
  void* display_ = nullptr;
};

}  // namespace l1face::render
