#include <algorithm>
#include <array>

#include "simd/scalar/scalar.h"

namespace l1face::simd::scalar {
namespace {

using Triple = std::array<float, 3>;

/// Where the samples of one component lie.
struct ComponentPlace {
  size_t plane;
  size_t offset;
  size_t step;
};

ComponentPlace place_of(size_t component, Components components, size_t step) {
  if (component == 0 || components == Components::packed) return {0, component, step};
  return components == Components::paired ? ComponentPlace{1, component - 1, 2} : ComponentPlace{component, 0, 1};
}

size_t count_of(Components components) { return components == Components::one ? 1 : 3; }

float clamped_channel(const ColourMap& colours, size_t channel, const Triple& values) {
  const float* row = colours.matrix[channel];
  return std::clamp(row[0] * values[0] + row[1] * values[1] + row[2] * values[2] + row[3], 0.0F, 255.0F);
}

std::array<float, 2> placed(const Placement& to, float x, float y) {
  return {to.a * x + (to.shift_x - to.b * y), to.b * x + (to.shift_y + to.a * y)};
}

/// `sample(column, row)` is asked only within `width` by `height`.
template <class Sample>
float bilinear(float x, float y, int width, int height, Sample sample) {
  x = std::clamp(x, 0.0F, static_cast<float>(width - 1));
  y = std::clamp(y, 0.0F, static_cast<float>(height - 1));
  const int left = static_cast<int>(x);
  const int top = static_cast<int>(y);
  const auto along = [&](int row) {
    const float first = sample(left, row);
    return first + (x - static_cast<float>(left)) * (sample(std::min(left + 1, width - 1), row) - first);
  };
  const float upper = along(top);
  return upper + (y - static_cast<float>(top)) * (along(std::min(top + 1, height - 1)) - upper);
}

Triple components_at(const Warp& warp, float x, float y) {
  Triple values{};
  for (size_t c = 0; c < count_of(warp.components); ++c) {
    const ComponentPlace place = place_of(c, warp.components, warp.step);
    const auto sample = [&](int column, int row) {
      const uint8_t* bytes = warp.planes[place.plane] + row * warp.strides[place.plane];
      return static_cast<float>(bytes[column * place.step + place.offset]);
    };
    values[c] = place.plane == 0
                    ? bilinear(x, y, warp.width, warp.height, sample)
                    : bilinear(x / 2 - 0.25F, y / 2 - 0.25F, (warp.width + 1) / 2, (warp.height + 1) / 2, sample);
  }
  return values;
}

}  // namespace

void blend_rows(const RowBlend& blend, float* out) noexcept {
  std::fill_n(out, blend.length, 0.0F);
  for (size_t row = 0; row < blend.row_count; ++row) {
    const uint8_t* bytes = blend.rows + static_cast<ptrdiff_t>(row) * blend.stride;
    const float weight = blend.weights[row * blend.weight_stride];
    for (size_t i = 0; i < blend.length; ++i) out[i] += weight * static_cast<float>(bytes[i]);
  }
}

void resize_row(const RowResize& row, const ColourMap& colours, float* out) noexcept {
  for (size_t x = 0; x < row.pixels; ++x) {
    Triple values{};
    for (size_t c = 0; c < count_of(row.components); ++c) {
      const auto [plane, offset, step] = place_of(c, row.components, row.step);
      const RowFilter& filter = row.filters[plane == 0 ? 0 : 1];
      for (size_t tap = 0; tap < filter.taps; ++tap) {
        values[c] +=
            filter.weights[tap * filter.weight_stride + x] * row.planes[plane][(filter.first[x] + tap) * step + offset];
      }
    }
    for (size_t c = 0; c < 3; ++c) *out++ = clamped_channel(colours, c, values) * colours.gain[c] + colours.offset[c];
  }
}

void warp_row(const Warp& warp, const WarpedRow& row, const ColourMap& colours, float* out) noexcept {
  const float spacing = 1 / static_cast<float>(warp.samples);
  const auto shift_of = [&](int sample) { return (spacing - 1) / 2 + static_cast<float>(sample) * spacing; };
  const auto is_within = [](float at, int size) { return at >= -0.5F && at < static_cast<float>(size) - 0.5F; };
  for (size_t pixel = 0; pixel < row.pixels; ++pixel) {
    const float column = row.x + static_cast<float>(pixel) * row.direction;
    Triple sums{};
    for (int j = 0; j < warp.samples; ++j) {
      for (int i = 0; i < warp.samples; ++i) {
        const auto [x, y] = placed(warp.placement, column + shift_of(i), row.y + shift_of(j));
        if (!is_within(x, warp.width) || !is_within(y, warp.height)) continue;
        const Triple values = components_at(warp, x, y);
        for (size_t c = 0; c < 3; ++c) sums[c] += clamped_channel(colours, c, values);
      }
    }
    for (size_t c = 0; c < 3; ++c) *out++ = sums[c] * (colours.gain[c] * spacing * spacing) + colours.offset[c];
  }
}

void turn_row(const Turn& turn, const WarpedRow& row, float* out) noexcept {
  for (size_t pixel = 0; pixel < row.pixels; ++pixel) {
    const auto [x, y] = placed(turn.placement, row.x + static_cast<float>(pixel) * row.direction, row.y);
    for (int c = 0; c < 3; ++c) {
      *out++ = bilinear(x, y, INT32_MAX, INT32_MAX,
                        [&](int column, int line) { return turn.pixels[line * turn.row_floats + 3 * column + c]; });
    }
  }
}

}  // namespace l1face::simd::scalar
