// One line of text to edit. Dear ImGui does the editing, out of sight, and the canvas shows it, shaped.
#pragma once

#include <array>
#include <string>

#include "render/window/canvas.h"

namespace l1face::render {

class TextField {
 public:
  /// Returns whether Enter was pressed. Tab replaces the text with `completion`, unless that is empty.
  bool draw(const Canvas& canvas, float width, const char* hint, std::string_view completion);
  void focus() { wants_focus_ = true; }
  std::string text() const { return bytes_.data(); }

 private:
  /// Dear ImGui's own idea of what is under the pointer rests on a font that nobody sees.
  void follow_pointer(const Canvas& canvas, float left, ImGuiInputTextCallbackData& edit);
  void show(const Canvas& canvas, const Box& inside, const char* hint);
  /// From the first byte in sight up to `end`.
  Text visible(size_t end = std::string::npos) const;

  std::array<char, 1024> bytes_{};
  size_t first_ = 0;  ///< The first byte in sight.
  size_t caret_ = 0;
  size_t anchor_ = 0;  ///< The other end of the selection, or the caret.
  bool dragging_ = false;
  bool wants_focus_ = true;
};

}  // namespace l1face::render
