// Turns a line of text into pixels, with the system's fonts. A character that the main font lacks comes from another
// that has it. Raqm orders the glyphs and has HarfBuzz shape them, as Arabic and Indic scripts need.
#pragma once

#include <l1face/image.h>

#include <memory>
#include <string_view>

namespace l1face {

/// One thread at a time uses a Typesetter.
class Typesetter {
 public:
  enum class Weight { regular, bold };

  /// Throws if the system has no font.
  Typesetter();
  explicit Typesetter(Weight weight);
  ~Typesetter();

  /// A grey picture of how much ink covers each pixel, for a font size of `pixels`. Its height and the place of the
  /// baseline depend on the size alone.
  Image render(std::string_view utf8, int pixels);
  /// How far render() would move the pen.
  int width(std::string_view utf8, int pixels);
  static int height(int pixels) { return pixels * 7 / 5; }

 private:
  class Fonts;
  std::unique_ptr<Fonts> fonts_;
};

}  // namespace l1face
