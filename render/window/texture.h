// Pictures on the GPU. Everything here needs a current OpenGL context, from its birth to its end.
#pragma once

#include <l1face/image.h>

namespace l1face::render {

/// An RGBA texture of a fixed size, with its top row first.
class Texture {
 public:
  /// Throws if the GPU cannot hold that size.
  Texture(int width, int height);
  explicit Texture(const Image& rgba);
  ~Texture();
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;

  unsigned id() const { return id_; }
  int width() const { return width_; }
  int height() const { return height_; }

  /// Says that the pixels have been replaced.
  void changed() { mipmaps_current_ = false; }
  /// Readies it to be drawn at `scale` times its size.
  void ready_for(float scale);
  /// For tests: the pixels as RGBA.
  Image read() const;

 private:
  unsigned id_ = 0;
  int width_;
  int height_;
  bool mipmaps_current_ = false;
};

/// Fills one texture from pictures of its size, in any format.
class Converter {
 public:
  virtual ~Converter() = default;
  /// The pixels of `picture` are not used after the call.
  virtual void convert(const ImageView& picture) = 0;
};

}  // namespace l1face::render
