#include "render/window/renderer.h"

#include <epoxy/gl.h>
#include <l1face/error.h>

#include "render/window/cuda_converter.h"

namespace l1face::render {

Renderer::Renderer(RendererChoice choice) : choice_(choice) {
  use_shader();
  if (choice == RendererChoice::gl) return;
  try {
    device_ = probe_cuda();
    uses_cuda_ = true;
  } catch (const Error& error) {
    give_up_cuda(error.what());
  }
}

void Renderer::upload(const std::shared_ptr<const Image>& image, GpuPicture& picture) {
  if (!image || image->empty() || image == picture.shown_) return;
  try {
    convert(image->view(), picture);
  } catch (const Error& error) {
    if (!uses_cuda_ || error.code() != Errc::unsupported) throw;
    give_up_cuda(error.what());
    convert(image->view(), picture);
  }
  picture.shown_ = image;
}

void Renderer::convert(const ImageView& image, GpuPicture& picture) const {
  const Texture* old = picture.texture();
  if (!picture.converter_ || picture.through_cuda_ != uses_cuda_ || old->width() != image.width ||
      old->height() != image.height) {
    picture.converter_.reset();
    picture.texture_ = std::make_unique<Texture>(image.width, image.height);
    picture.converter_ = uses_cuda_ ? make_cuda_converter(*picture.texture_) : shader_.converter_for(*picture.texture_);
    picture.through_cuda_ = uses_cuda_;
  }
  picture.converter_->convert(image);
  picture.texture_->changed();
}

void Renderer::use_shader() {
  uses_cuda_ = false;
  device_ = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
}

void Renderer::give_up_cuda(const std::string& cause) {
  if (choice_ == RendererChoice::cuda) {
    throw Error(Errc::unsupported, "CUDA cannot draw here (" + cause + "); use --renderer gl");
  }
  why_not_cuda_ = cause;
  use_shader();
}

}  // namespace l1face::render
