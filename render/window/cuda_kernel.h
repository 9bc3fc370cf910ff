#pragma once

#include <cuda_runtime_api.h>

#include "render/window/pixel.h"

namespace l1face::render {

/// Queues the conversion of `picture`, which is in the GPU's memory, into an RGBA8 surface of its size.
cudaError_t launch_conversion(const Samples& picture, cudaSurfaceObject_t target, cudaStream_t stream);

}  // namespace l1face::render
