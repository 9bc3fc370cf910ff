#include "engine/vision/warp.h"

namespace l1face {
namespace {

constexpr float kMaxSamples = 6;

/// The four samples around a point, with the edge repeated, and their shares.
struct Neighbours {
  Neighbours(Point point, int width, int height) {
    const float x = std::clamp(point.x, 0.0F, static_cast<float>(width - 1));
    const float y = std::clamp(point.y, 0.0F, static_cast<float>(height - 1));
    left = static_cast<int>(x);
    top = static_cast<int>(y);
    right = std::min(left + 1, width - 1);
    bottom = std::min(top + 1, height - 1);
    right_share = x - static_cast<float>(left);
    bottom_share = y - static_cast<float>(top);
  }

  float blend(const ImageView& image, const Component& component) const {
    const auto along = [&](int y) {
      const uint8_t* row = image.planes[component.plane].row(y) + component.offset;
      const int first = row[left * component.step];
      return static_cast<float>(first) + right_share * static_cast<float>(row[right * component.step] - first);
    };
    const float upper = along(top);
    return upper + bottom_share * (along(bottom) - upper);
  }

  int left, top, right, bottom;
  float right_share, bottom_share;
};

}  // namespace

WarpedPicture::WarpedPicture(const ImageView& image, const Similarity& placement, ChannelOrder order,
                             const std::array<float, 3>& mean, const std::array<float, 3>& std)
    : image_(image),
      components_(components_of(image.format)),
      colours_(image, order),
      to_source_(placement.inverse()),
      samples_(static_cast<int>(std::fmax(std::fmin(to_source_.scale() + 0.25F, kMaxSamples), 1.0F))) {
  const Pixel scale = 1 / Pixel{std[0], std[1], std[2], 1};
  gain_ = scale;
  offset_ = -Pixel{mean[0], mean[1], mean[2], 0} * scale;
}

float WarpedPicture::largest() const {
  float most = 0;
  for (int c = 0; c < 3; ++c) most = std::max({most, std::abs(offset_[c]), std::abs(offset_[c] + 255 * gain_[c])});
  return most;
}

inline Pixel WarpedPicture::colour_at(Point point) const {
  if (!is_inside(point)) return Pixel{};
  const Neighbours full(point, image_.width, image_.height);
  const Neighbours others = components_[1].shift == 0 ? full
                                                      : Neighbours({point.x / 2 - 0.25F, point.y / 2 - 0.25F},
                                                                   (image_.width + 1) / 2, (image_.height + 1) / 2);
  return colours_(full.blend(image_, components_[0]), others.blend(image_, components_[1]),
                  others.blend(image_, components_[2]));
}

void WarpedPicture::read(int y, nn::Range columns, float* out) {
  const float spacing = 1 / static_cast<float>(samples_);
  const Pixel gain = gain_ * (spacing * spacing);
  const float start = (spacing - 1) / 2;
  for (int x = columns.begin; x < columns.end; ++x, out += 3) {
    const float column = mirror_axis_ ? 2 * *mirror_axis_ - static_cast<float>(x) : static_cast<float>(x);
    Pixel sum{};
    for (int j = 0; j < samples_; ++j) {
      for (int i = 0; i < samples_; ++i) {
        sum += colour_at(to_source_({column + start + static_cast<float>(i) * spacing,
                                     static_cast<float>(y) + start + static_cast<float>(j) * spacing}));
      }
    }
    store_pixel(sum * gain + offset_, out);
  }
}

}  // namespace l1face
