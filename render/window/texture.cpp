#include "render/window/texture.h"

#include <epoxy/gl.h>
#include <fmt/format.h>
#include <l1face/error.h>

#include <algorithm>
#include <bit>

namespace l1face::render {

Texture::Texture(int width, int height) : width_(width), height_(height) {
  GLint limit = 0;
  glGetIntegerv(GL_MAX_TEXTURE_SIZE, &limit);
  if (std::max(width, height) > limit) {
    throw Error(Errc::limit_exceeded,
                fmt::format("a picture of {}x{} is more than this GPU can show, {} a side", width, height, limit));
  }
  glGenTextures(1, &id_);
  glBindTexture(GL_TEXTURE_2D, id_);
  // Every level is made now, since a texture's storage must not move once CUDA has registered it.
  const int levels = std::bit_width(static_cast<unsigned>(std::max(width, height)));
  for (int level = 0; level < levels; ++level) {
    glTexImage2D(GL_TEXTURE_2D, level, GL_RGBA8, std::max(width >> level, 1), std::max(height >> level, 1), 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, nullptr);
  }
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

Texture::Texture(const Image& rgba) : Texture(rgba.width(), rgba.height()) {
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width_, height_, GL_RGBA, GL_UNSIGNED_BYTE, rgba.view().planes[0].data);
}

Texture::~Texture() { glDeleteTextures(1, &id_); }

void Texture::ready_for(float scale) {
  glBindTexture(GL_TEXTURE_2D, id_);
  if (scale < 0.5F && !mipmaps_current_) {  // Down to a half, plain filtering skips no pixel.
    glGenerateMipmap(GL_TEXTURE_2D);
    mipmaps_current_ = true;
  }
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, mipmaps_current_ ? GL_LINEAR_MIPMAP_NEAREST : GL_LINEAR);
}

Image Texture::read() const {
  Image pixels(PixelFormat::rgba, width_, height_);
  glBindTexture(GL_TEXTURE_2D, id_);
  glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels.row(0));
  return pixels;
}

}  // namespace l1face::render
