// Chooses how pictures get to the GPU, and takes them there. Needs a current OpenGL context.
#pragma once

#include <memory>
#include <string>

#include "render/window/shader_converter.h"
#include "render/window/texture.h"

namespace l1face::render {

enum class RendererChoice { automatic, cuda, gl };

/// A picture's place on the GPU, which Renderer::upload() fills.
class GpuPicture {
 public:
  /// Null before the first upload.
  Texture* texture() const { return texture_.get(); }

 private:
  friend class Renderer;

  std::shared_ptr<const Image> shown_;
  std::unique_ptr<Texture> texture_;
  std::unique_ptr<Converter> converter_;
  bool through_cuda_ = false;
};

/// Must outlive the pictures that it has filled.
class Renderer {
 public:
  /// Throws if CUDA is demanded and does not work. Left to choose, it falls back to the shader, now or later.
  explicit Renderer(RendererChoice choice);

  /// Does nothing if `image` is null or is there already, so each frame goes up once.
  void upload(const std::shared_ptr<const Image>& image, GpuPicture& picture);

  bool uses_cuda() const { return uses_cuda_; }
  const std::string& device() const { return device_; }
  /// Empty if CUDA is in use or was not wanted.
  const std::string& why_not_cuda() const { return why_not_cuda_; }

 private:
  void convert(const ImageView& image, GpuPicture& picture) const;
  void use_shader();
  void give_up_cuda(const std::string& cause);

  RendererChoice choice_;
  ConversionShader shader_;
  bool uses_cuda_ = false;
  std::string device_;
  std::string why_not_cuda_;
};

}  // namespace l1face::render
