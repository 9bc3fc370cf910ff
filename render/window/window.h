// The system's window, with an OpenGL 3.1 context and Dear ImGui on it. The main thread alone uses it, one at a time.
#pragma once

#include <l1face/geometry.h>
#include <l1face/image.h>

#include <array>
#include <deque>
#include <functional>
#include <memory>
#include <optional>

struct GLFWwindow;

namespace l1face::render {

/// Dear ImGui's coordinates are the framebuffer's pixels, whatever the screen's density.
class Window {
 public:
  /// The size is for a screen of ordinary density. Throws, saying what to do, without a display or OpenGL 3.1.
  Window(const char* title, int width, int height);
  ~Window();

  /// Sleeps until the user acts or `seconds` pass, and returns whether there is something to redraw for.
  bool wait(double seconds);
  void begin_frame();
  /// Whether this frame began with a press of that GLFW key.
  bool pressed(int key) const { return pressed_ == key; }
  /// Draws what Dear ImGui has gathered, out of sight until present().
  void end_frame();
  /// What end_frame() drew, as RGB.
  Image capture() const;
  void present();

  /// Pixels to one pixel of a screen of ordinary density.
  float scale() const;
  void toggle_full_screen();
  bool full_screen() const;
  void close();
  bool closing() const;

 private:
  struct Close {
    void operator()(GLFWwindow* window) const;
  };
  /// Dear ImGui 1.86 sees only states, so a press and its release must reach it in different frames.
  struct Input {
    std::function<void()> apply;
    bool ends_frame = false;
    bool is_text = false;
  };

  void listen();
  void feed_input();

  std::unique_ptr<GLFWwindow, Close> handle_;
  std::deque<Input> inputs_;
  Point pointer_{-1, -1};
  std::array<bool, 3> buttons_{};
  std::optional<int> pressed_;
  int frames_to_settle_ = 1;
  std::array<int, 4> windowed_{};  ///< Place and size, while full screen.
};

}  // namespace l1face::render
