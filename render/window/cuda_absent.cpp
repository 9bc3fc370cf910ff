// Takes the place of cuda_converter.cpp in a build without nvcc.
#include <l1face/error.h>

#include "render/window/cuda_converter.h"

namespace l1face::render {

constexpr const char* kCause = "built without CUDA";

std::string probe_cuda() { throw Error(Errc::unsupported, kCause); }
std::unique_ptr<Converter> make_cuda_converter(Texture&) { throw Error(Errc::unsupported, kCause); }

}  // namespace l1face::render
