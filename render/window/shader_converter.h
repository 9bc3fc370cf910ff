// Converts with a fragment shader, on any OpenGL 3.3.
#pragma once

#include <memory>

#include "render/window/texture.h"

namespace l1face::render {

/// The compiled shader, which all textures of a context share.
class ConversionShader {
 public:
  ConversionShader();
  ~ConversionShader();
  ConversionShader(const ConversionShader&) = delete;
  ConversionShader& operator=(const ConversionShader&) = delete;

  /// This and `target` must outlive the converter.
  std::unique_ptr<Converter> converter_for(Texture& target) const;

 private:
  unsigned program_ = 0;
};

}  // namespace l1face::render
