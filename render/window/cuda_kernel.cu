#include "render/window/cuda_kernel.h"

namespace l1face::render {
namespace {

/// A thread a pixel, and a warp along a row, so that its loads coalesce.
__global__ void convert(const Samples picture, cudaSurfaceObject_t target) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= picture.width || y >= picture.height) return;
  const Rgba pixel = pixel_at(picture, x, y);
  surf2Dwrite(make_uchar4(pixel.red, pixel.green, pixel.blue, pixel.alpha), target, x * int{sizeof(uchar4)}, y);
}

}  // namespace

cudaError_t launch_conversion(const Samples& picture, cudaSurfaceObject_t target, cudaStream_t stream) {
  const dim3 block(32, 8);
  const dim3 grid((picture.width + block.x - 1) / block.x, (picture.height + block.y - 1) / block.y);
  convert<<<grid, block, 0, stream>>>(picture, target);
  return cudaGetLastError();
}

}  // namespace l1face::render
