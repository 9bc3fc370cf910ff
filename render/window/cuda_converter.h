// Converts with a CUDA kernel, from pinned memory into a texture that CUDA and OpenGL share.
// Every failure is an Error with Errc::unsupported, whose message is the bare cause.
#pragma once

#include <memory>
#include <string>

#include "render/window/texture.h"

namespace l1face::render {

/// Chooses the GPU that holds the current OpenGL context, proves it by converting a small picture, and names it.
std::string probe_cuda();

/// Requires a probe on this thread. `target` must outlive the converter.
std::unique_ptr<Converter> make_cuda_converter(Texture& target);

}  // namespace l1face::render
