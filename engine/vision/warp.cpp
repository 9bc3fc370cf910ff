#include "engine/vision/warp.h"

#include "simd/dispatch.h"

namespace l1face {
namespace {

constexpr float kMaxSamples = 6;

simd::Warp warp_of(const ImageView& image, const Similarity& to_source) {
  const auto& [first, second, third] = image.planes;
  return {components_of(image.format),
          bytes_per_pixel(image.format),
          image.width,
          image.height,
          {first.data, second.data, third.data},
          {first.stride, second.stride, third.stride},
          placement_of(to_source),
          static_cast<int>(std::fmax(std::fmin(to_source.scale() + 0.25F, kMaxSamples), 1.0F))};
}

bool suits_vectors(const ImageView& image) {
  const auto is_near = [&](const Plane& plane) { return std::abs(plane.stride) < INT32_MAX / image.height; };
  return image.width >= simd::kLeastWarpWidth && image.height > 0 && std::ranges::all_of(image.planes, is_near);
}

}  // namespace

WarpedPicture::WarpedPicture(const ImageView& image, const Similarity& placement, ChannelOrder order,
                             const std::array<float, 3>& mean, const std::array<float, 3>& std)
    : warp_(warp_of(image, placement.inverse())),
      colours_(colour_map(image, order, mean, std)),
      kernels_(&(suits_vectors(image) ? simd::active_kernels() : simd::kScalar).picture) {}

float WarpedPicture::largest() const {
  float most = 0;
  for (int c = 0; c < 3; ++c)
    most = std::max({most, std::abs(colours_.offset[c]), std::abs(colours_.offset[c] + 255 * colours_.gain[c])});
  return most;
}

void WarpedPicture::read(int y, nn::Range columns, float* out) {
  const auto first = static_cast<float>(columns.begin);
  const simd::WarpedRow row{mirror_axis_ ? 2 * *mirror_axis_ - first : first, static_cast<float>(y),
                            mirror_axis_ ? -1.0F : 1.0F, static_cast<size_t>(columns.size())};
  kernels_->warp_row(warp_, row, colours_, out);
}

}  // namespace l1face
