// Changes a picture's pixel format and size, through libswscale.
#pragma once

#include <l1face/image.h>

#include <memory>
#include <optional>

struct AVFrame;

namespace l1face {

/// A copy of `image` in another format. YUV keeps its colour space, and RGB becomes limited-range BT.601.
Image convert_image(const ImageView& image, PixelFormat format);
/// Makes `copy` a copy of `image`, and keeps its memory if it has the same shape.
void copy_into(const ImageView& image, Image& copy);

/// A view of a decoded frame's own planes, if they are I420 or NV12.
std::optional<ImageView> view_of(const AVFrame& frame);
/// Copies as much of `image` as fits into a frame of the same pixel format.
void copy_into(const ImageView& image, AVFrame& frame);

/// Brings pictures to one size and format, quickly rather than exactly. One thread at a time uses a Resizer.
class Resizer {
 public:
  Resizer(PixelFormat format, int width, int height);
  ~Resizer();

  /// Valid until the next call, and while `image` is. Colours are kept as by convert_image().
  ImageView resize(const ImageView& image);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Fits pictures of any shape and colour space into one, between black bars. One thread at a time uses a Letterbox.
class Letterbox {
 public:
  /// Both sides are even.
  Letterbox(int width, int height, ColourSpace colour);
  ~Letterbox();

  /// Returns I420 that is valid until the next call.
  ImageView fit(const ImageView& image);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Brings decoded frames of any format and size to one. One thread at a time uses a Scaler.
class Scaler {
 public:
  Scaler(int width, int height);
  ~Scaler();

  /// Returns I420, valid until the next call. A frame of another shape gets black bars, as in a player.
  /// `aspect` is the frame's width over its height, as it is shown.
  ImageView fit(const AVFrame& frame, double aspect);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace l1face
