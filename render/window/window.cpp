#include "render/window/window.h"

#include <epoxy/gl.h>  // Before GLFW's header, which would bring in the system's gl.h.

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <l1face/error.h>

#include <algorithm>
#include <cstdlib>
#include <span>

#include "render/window/theme.h"

namespace l1face::render {
namespace {

constexpr int kFramesToSettle = 3;  // Dear ImGui takes that many to size and focus what an input has opened.

#if IMGUI_VERSION_NUM < 18900
void tell_modifiers(int /*modifiers*/) {}

void tell_mouse(ImVec2 place, std::span<const bool> buttons) {
  ImGui::GetIO().MousePos = place;
  std::ranges::copy(buttons, ImGui::GetIO().MouseDown);
}
#else
/// As they were at the time of the key. The backend reads them as they are now.
void tell_modifiers(int modifiers) {
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Ctrl, (modifiers & GLFW_MOD_CONTROL) != 0);
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Shift, (modifiers & GLFW_MOD_SHIFT) != 0);
}

void tell_mouse(ImVec2 place, std::span<const bool> buttons) {
  ImGuiIO& io = ImGui::GetIO();
  io.ConfigInputTrickleEventQueue = false;  // Window::feed_input() has spread the input over frames already.
  io.AddMousePosEvent(place.x, place.y);
  for (int button = 0; button < std::ssize(buttons); ++button) io.AddMouseButtonEvent(button, buttons[button]);
}
#endif

std::string last_cause() {
  const char* cause = nullptr;
  glfwGetError(&cause);
  return cause != nullptr ? cause : "no reason given";
}

/// Shrinks a new window that is larger than the desktop.
void keep_on_screen(GLFWwindow* window) {
  GLFWmonitor* monitor = glfwGetPrimaryMonitor();
  if (monitor == nullptr) return;
  int width = 0, height = 0, most_width = 0, most_height = 0;
  glfwGetWindowSize(window, &width, &height);
  glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &most_width, &most_height);
  if (width > most_width || height > most_height)
    glfwSetWindowSize(window, std::min(width, most_width), std::min(height, most_height));
}

GLFWwindow* open_window(const char* title, int width, int height) {
#ifdef GLFW_PLATFORM
  // GLFW 3.4 would try Wayland first, whose library prints a complaint where there is none.
  if (std::getenv("WAYLAND_DISPLAY") == nullptr) glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
  if (glfwInit() == GLFW_FALSE) {
    throw Error(Errc::not_found, "there is no display to open a window on (" + last_cause() +
                                     "); run this on a desktop or through ssh -X, or add --headless");
  }
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 1);  // All that a Raspberry Pi has. Others give their newest.
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);
  GLFWwindow* window = glfwCreateWindow(width, height, title, nullptr, nullptr);
  if (window != nullptr) {
    keep_on_screen(window);
    return window;
  }
  const std::string cause = last_cause();
  glfwTerminate();
  throw Error(Errc::unsupported, "this display has no OpenGL 3.1 (" + cause +
                                     "); install its driver or libgl1-mesa-dri, or add --headless");
}

Window& owner(GLFWwindow* handle) { return *static_cast<Window*>(glfwGetWindowUserPointer(handle)); }

/// The monitor that holds the point, or else the main one.
GLFWmonitor* monitor_at(int x, int y) {
  int count = 0;
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  for (int i = 0; i < count; ++i) {
    int left = 0, top = 0, width = 0, height = 0;
    glfwGetMonitorWorkarea(monitors[i], &left, &top, &width, &height);
    if (x >= left && x < left + width && y >= top && y < top + height) return monitors[i];
  }
  return glfwGetPrimaryMonitor();
}

}  // namespace

void Window::Close::operator()(GLFWwindow* window) const {
  glfwDestroyWindow(window);
  glfwTerminate();
}

Window::Window(const char* title, int width, int height) : handle_(open_window(title, width, height)) {
  glfwSetWindowSizeLimits(handle_.get(), 480, 270, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwMakeContextCurrent(handle_.get());
  glfwSwapInterval(1);
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplGlfw_InitForOpenGL(handle_.get(), false);
  ImGui_ImplOpenGL3_Init("#version 140");
  listen();
}

Window::~Window() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
}

void Window::listen() {
  GLFWwindow* handle = handle_.get();
  glfwSetWindowUserPointer(handle, this);
  glfwSetKeyCallback(handle, [](GLFWwindow* w, int key, int code, int action, int modifiers) {
    if (action == GLFW_REPEAT) return;
    // Letters and digits arrive as characters, and need no frame of their own unless they are part of a shortcut.
    const bool ends_frame = key >= GLFW_KEY_ESCAPE || (modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_SUPER)) != 0;
    const auto apply = [=] {
      if (action == GLFW_PRESS) owner(w).pressed_ = key;
      ImGui_ImplGlfw_KeyCallback(w, key, code, action, modifiers);
      tell_modifiers(modifiers);
    };
    owner(w).inputs_.push_back({apply, ends_frame});
  });
  glfwSetCharCallback(handle, [](GLFWwindow* w, unsigned character) {
    owner(w).inputs_.push_back({.apply = [=] { ImGui_ImplGlfw_CharCallback(w, character); }, .is_text = true});
  });
  glfwSetScrollCallback(handle, [](GLFWwindow* w, double x, double y) {
    owner(w).inputs_.push_back({[=] { ImGui_ImplGlfw_ScrollCallback(w, x, y); }});
  });
  glfwSetCursorPosCallback(handle, [](GLFWwindow* w, double x, double y) {
    owner(w).inputs_.push_back({[=] { owner(w).pointer_ = {static_cast<float>(x), static_cast<float>(y)}; }});
  });
  glfwSetMouseButtonCallback(handle, [](GLFWwindow* w, int button, int action, int) {
    if (button >= std::ssize(owner(w).buttons_)) return;
    owner(w).inputs_.push_back({[] {}, true});  // A widget must be hovered before it can be pressed.
    owner(w).inputs_.push_back({[=] { owner(w).buttons_[button] = action == GLFW_PRESS; }, true});
  });
  glfwSetWindowRefreshCallback(handle, [](GLFWwindow* w) { owner(w).frames_to_settle_ = kFramesToSettle; });
  glfwSetFramebufferSizeCallback(handle, [](GLFWwindow* w, int, int) { owner(w).frames_to_settle_ = kFramesToSettle; });
}

bool Window::wait(double seconds) {
  const auto busy = [&] { return !inputs_.empty() || frames_to_settle_ > 0; };
  busy() || seconds <= 0 ? glfwPollEvents() : glfwWaitEventsTimeout(seconds);
  return busy();
}

void Window::feed_input() {
  frames_to_settle_ = inputs_.empty() ? std::max(frames_to_settle_ - 1, 0) : kFramesToSettle;
  pressed_.reset();
  for (bool more = true, typed = false; more && !inputs_.empty(); inputs_.pop_front()) {
    const Input& input = inputs_.front();
    // Text comes first, since a field ignores what is typed in the same frame as Enter or Backspace.
    if (input.ends_frame && typed) break;
    typed |= input.is_text;
    input.apply();
    more = !input.ends_frame;
  }
}

void Window::begin_frame() {
  feed_input();
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGuiIO& io = ImGui::GetIO();
  const ImVec2 density = io.DisplayFramebufferScale;
  io.DisplaySize = {io.DisplaySize.x * density.x, io.DisplaySize.y * density.y};
  io.DisplayFramebufferScale = {1, 1};
  tell_mouse({pointer_.x * density.x, pointer_.y * density.y}, buttons_);
  ImGui::NewFrame();
}

void Window::end_frame() {
  ImGui::Render();
  const ImVec4 backdrop = ImGui::ColorConvertU32ToFloat4(theme::kBackdrop);
  glClearColor(backdrop.x, backdrop.y, backdrop.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

Image Window::capture() const {
  const int width = static_cast<int>(ImGui::GetIO().DisplaySize.x);
  const int height = static_cast<int>(ImGui::GetIO().DisplaySize.y);
  Image picture(PixelFormat::rgb, width, height);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, picture.row(0));
  for (int y = 0; y < height / 2; ++y)
    std::swap_ranges(picture.row(y), picture.row(y + 1), picture.row(height - 1 - y));
  return picture;
}

void Window::present() { glfwSwapBuffers(handle_.get()); }

float Window::scale() const {
  float scale = 1;
  glfwGetWindowContentScale(handle_.get(), &scale, nullptr);
  return std::clamp(scale, 1.0F, 4.0F);
}

bool Window::full_screen() const { return glfwGetWindowMonitor(handle_.get()) != nullptr; }

void Window::toggle_full_screen() {
  auto& [x, y, width, height] = windowed_;
  if (full_screen()) return glfwSetWindowMonitor(handle_.get(), nullptr, x, y, width, height, GLFW_DONT_CARE);
  glfwGetWindowPos(handle_.get(), &x, &y);
  glfwGetWindowSize(handle_.get(), &width, &height);
  GLFWmonitor* monitor = monitor_at(x + width / 2, y + height / 2);
  const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
  if (mode != nullptr) glfwSetWindowMonitor(handle_.get(), monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
}

void Window::close() { glfwSetWindowShouldClose(handle_.get(), GLFW_TRUE); }
bool Window::closing() const { return glfwWindowShouldClose(handle_.get()) == GLFW_TRUE; }

}  // namespace l1face::render
