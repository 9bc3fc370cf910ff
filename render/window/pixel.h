// One pixel's way from stored samples to RGBA. The CUDA kernel and the host compile this same code, so it is plain
// C++17; the shader in shader_converter.cpp follows it line by line.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define L1FACE_HOST_DEVICE __host__ __device__
#else
#define L1FACE_HOST_DEVICE
#endif

namespace l1face::render {

/// Where one of a picture's three components lies.
struct Component {
  int plane;
  int offset;  ///< Of its byte within a pixel of that plane.
  int step;    ///< Bytes from one of its samples to the next.
  int shift;   ///< 1 if it has half the picture's width and height.
};

struct SamplePlane {
  const uint8_t* data;
  std::ptrdiff_t stride;
  int row_bytes;
  int rows;  ///< 0 for a plane that the format lacks.
};

/// A picture of any format, in the host's or the GPU's memory.
struct Samples {
  int width;
  int height;
  SamplePlane planes[3];
  Component components[3];
  float to_rgb[3][4];  ///< Each channel's weights for the three components, and its offset.
};

struct Rgba {
  uint8_t red;
  uint8_t green;
  uint8_t blue;
  uint8_t alpha;
};

L1FACE_HOST_DEVICE inline uint8_t mix_channel(const float (&weights)[4], const float (&values)[3]) {
  const float level = weights[0] * values[0] + weights[1] * values[1] + weights[2] * values[2] + weights[3];
  const float rounded = level + 0.5F;
  return static_cast<uint8_t>(rounded < 0 ? 0 : (rounded > 255 ? 255 : rounded));
}

/// Requires that (x, y) is inside the picture.
L1FACE_HOST_DEVICE inline Rgba pixel_at(const Samples& picture, int x, int y) {
  float values[3];
  for (int i = 0; i < 3; ++i) {
    const Component& at = picture.components[i];
    const SamplePlane& plane = picture.planes[at.plane];
    values[i] = plane.data[(y >> at.shift) * plane.stride + (x >> at.shift) * at.step + at.offset];
  }
  return {mix_channel(picture.to_rgb[0], values), mix_channel(picture.to_rgb[1], values),
          mix_channel(picture.to_rgb[2], values), 255};
}

}  // namespace l1face::render
