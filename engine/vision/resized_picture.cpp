#include "engine/vision/resized_picture.h"

#include "simd/dispatch.h"

namespace l1face {
namespace {

/// One row of a component, and the filter that runs along it.
struct FilteredRow {
  const float* samples;
  int step;
  const int* first;
  const float* weights;
  int taps;

  /// `Taps` is `taps`, or 0 to leave it to run time.
  template <int Taps>
  float at(int x) const {
    const int count = Taps != 0 ? Taps : taps;
    const float* from = samples + first[x] * step;
    const float* weight = weights + x * count;
    float sum = weight[0] * from[0];
    for (int i = 1; i < count; ++i) sum += weight[i] * from[i * step];
    return sum;
  }
};

template <int Taps, int OtherTaps>
void convert(const std::array<FilteredRow, 3> rows, const ColourMap colours, nn::Range columns, float* out) {
  for (int x = columns.begin; x < columns.end; ++x, out += 3) {
    store_pixel(colours(rows[0].at<Taps>(x), rows[1].at<OtherTaps>(x), rows[2].at<OtherTaps>(x)), out);
  }
}

/// The usual tap counts get loops that the compiler can unroll.
auto* converter_for(int taps, int other_taps) {
  if (taps == 2 && other_taps == 2) return convert<2, 2>;
  if (taps == 3 && other_taps == 2) return convert<3, 2>;
  if (taps == 4 && other_taps == 3) return convert<4, 3>;
  if (taps == 5 && other_taps == 3) return convert<5, 3>;
  return convert<0, 0>;
}

}  // namespace

// Output i averages the samples under a box at start + (i + 0.5) * step, which is never narrower than one sample.
void ResizedPicture::Filter::make(int outputs, double start, double step, int samples) {
  const double width = std::min<double>(std::max(step, 1.0), samples);
  taps = std::min(static_cast<int>(std::ceil(width - 1e-3)) + 1, samples);
  const auto outputs_before = [&](double position) {
    return static_cast<int>(std::clamp<double>(std::ceil((position - start) / step - 0.5), 0, outputs));
  };
  covered = {outputs_before(0), outputs_before(samples)};
  first.resize(outputs);
  weights.resize(static_cast<size_t>(outputs) * taps);
  for (int i = 0; i < outputs; ++i) {
    const double left = std::clamp(start + (i + 0.5) * step - width / 2, 0.0, samples - width);
    first[i] = std::min(static_cast<int>(left), samples - taps);
    for (int tap = 0; tap < taps; ++tap) {
      const double sample = first[i] + tap;
      weights[i * taps + tap] =
          static_cast<float>(std::max(std::min(sample + 1, left + width) - std::max(sample, left), 0.0) / width);
    }
  }
}

void ResizedPicture::show(const ImageView& image, Point origin, float scale, nn::Size size) {
  image_ = image;
  for (const Component& component : components_of(image.format)) {
    if (component.offset != 0) continue;
    const int divisor = 1 << component.shift;
    const int width = ceil_div(image.width, divisor);
    blended_[component.plane].resize(static_cast<size_t>(width) * component.step);
    if (component.plane > 1) continue;
    const double step = 1.0 / scale / divisor;
    filters_[component.shift].x.make(size.width, static_cast<double>(origin.x) / divisor, step, width);
    filters_[component.shift].y.make(size.height, static_cast<double>(origin.y) / divisor, step,
                                     ceil_div(image.height, divisor));
  }
  rows_.resize(filters_[0].y.taps + 1);
}

const float* ResizedPicture::blend(const Component& component, int y, nn::Range columns) {
  const auto& [along_x, along_y] = filters_[component.shift];
  float* blended = blended_[component.plane].data();
  if (component.offset != 0) return blended + component.offset;  // An earlier component has blended this plane.
  const int begin = along_x.first[columns.begin] * component.step;
  const int end = (along_x.first[columns.end - 1] + along_x.taps) * component.step;
  for (int i = 0; i < along_y.taps; ++i) rows_[i] = image_.planes[component.plane].row(along_y.first[y] + i) + begin;
  simd::active_kernels().network.blend_rows(rows_.data(), &along_y.weights[y * along_y.taps], along_y.taps, end - begin,
                                            blended + begin);
  return blended;
}

void ResizedPicture::read(int y, nn::Range columns, float* out) {
  const auto& [along_x, along_y] = filters_[0];
  const nn::Range inside{std::max(columns.begin, along_x.covered.begin), std::min(columns.end, along_x.covered.end)};
  if (y < along_y.covered.begin || y >= along_y.covered.end || inside.size() <= 0) {
    std::fill_n(out, 3 * columns.size(), black_);
    return;
  }
  const std::array<Component, 3> components = components_of(image_.format);
  std::array<FilteredRow, 3> rows{};
  for (size_t i = 0; i < rows.size(); ++i) {
    const Filter& filter = filters_[components[i].shift].x;
    const bool repeats_first = i > 0 && image_.format == PixelFormat::grey;
    rows[i] = {repeats_first ? rows[0].samples : blend(components[i], y, inside), components[i].step,
               filter.first.data(), filter.weights.data(), filter.taps};
  }
  float* const start = std::fill_n(out, 3 * (inside.begin - columns.begin), black_);
  converter_for(rows[0].taps, rows[1].taps)(rows, ColourMap(image_, order_).scaled(gain_, black_), inside, start);
  std::fill_n(start + 3 * inside.size(), 3 * (columns.end - inside.end), black_);
}

}  // namespace l1face
