#include "engine/vision/resized_picture.h"

#include "simd/dispatch.h"

namespace l1face {
namespace {

/// The cache is asked for the samples of the output row this far down. Nearer comes too late from memory.
constexpr int kRowsAhead = 2;

int samples_a_pixel(PixelFormat format, size_t plane) {
  return plane == 1 && format == PixelFormat::nv12 ? 2 : bytes_per_pixel(format);
}

}  // namespace

// Output i averages the samples under a box at start + (i + 0.5) * step, which is never narrower than one sample.
void ResizedPicture::Filter::make(int outputs, double start, double step, int samples) {
  const double width = std::min<double>(std::max(step, 1.0), samples);
  copies = step == 1 && start == std::floor(start);
  const int count = copies ? 1 : std::min(static_cast<int>(std::ceil(width - 1e-3)) + 1, samples);
  taps = count;
  const auto outputs_before = [&](double position) {
    return static_cast<int>(std::clamp<double>(std::ceil((position - start) / step - 0.5), 0, outputs));
  };
  covered = {outputs_before(0), outputs_before(samples)};
  const int padded = outputs + static_cast<int>(simd::kFilterSlack);
  first.resize(padded);
  weights.resize(taps * padded);
  // The first tap's row holds where each box starts, until its own turn comes.
  float* const lefts = weights.data();
  for (int i = 0; i < padded; ++i) {
    const double left = std::min(std::max(start + (i + 0.5) * step - width / 2, 0.0), samples - width);
    first[i] = std::min(static_cast<int>(left), samples - count);
    lefts[i] = static_cast<float>(left - first[i]);
  }
  const auto box = static_cast<float>(width);
  for (int tap = count - 1; tap >= 0; --tap) {
    const auto sample = static_cast<float>(tap);
    float* const row = &weights[static_cast<size_t>(tap) * padded];
    for (int i = 0; i < padded; ++i) {
      const float left = lefts[i];
      const float overlap = std::min(sample + 1, left + box) - std::max(sample, left);
      row[i] = (overlap + std::abs(overlap)) * (0.5F / box);  // With a third comparison, the loop stays scalar.
    }
  }
}

void ResizedPicture::show(const ImageView& image, Point origin, float scale, nn::Size size) {
  image_ = image;
  colours_ = colour_map(image, order_, {mean_, mean_, mean_}, {std_, std_, std_});
  for (size_t plane = 0; plane < plane_count(image.format); ++plane) {
    const int divisor = plane == 0 ? 1 : 2;
    const int width = ceil_div(image.width, divisor);
    blended_[plane].resize(static_cast<size_t>(width) * samples_a_pixel(image.format, plane) + simd::kFilterSlack);
    if (plane > 1) continue;
    const double step = 1.0 / scale / divisor;
    filters_[plane].x.make(size.width, static_cast<double>(origin.x) / divisor, step, width);
    filters_[plane].y.make(size.height, static_cast<double>(origin.y) / divisor, step, ceil_div(image.height, divisor));
  }
}

simd::RowBlend ResizedPicture::rows_for(size_t plane, int y, nn::Range samples) const {
  const simd::RowFilter filter = filters_[plane == 0 ? 0 : 1].y.from(y);
  const Plane& rows = image_.planes[plane];
  const bool needs_last = filter.weights[(filter.taps - 1) * filter.weight_stride] != 0;
  return {rows.row(filter.first[0]) + samples.begin,
          rows.stride,
          needs_last ? filter.taps : filter.taps - 1,
          filter.weights,
          filter.weight_stride,
          static_cast<size_t>(samples.size()),
          (filter.first[kRowsAhead] - filter.first[0]) * rows.stride};
}

void ResizedPicture::read_inside(int y, nn::Range columns, float* out) {
  const simd::PictureKernels& kernels = simd::active_kernels().picture;
  const PixelFormat format = image_.format;
  const auto samples_of = [&](size_t plane) {
    const Filter& filter = filters_[plane == 0 ? 0 : 1].x;
    const int step = samples_a_pixel(format, plane);
    return nn::Range{filter.first[columns.begin] * step,
                     (filter.first[columns.end - 1] + static_cast<int>(filter.taps)) * step};
  };
  // A photo at its own size often needs only its bytes widened.
  const PixelFormat wanted = order_ == ChannelOrder::bgr ? PixelFormat::bgr : PixelFormat::rgb;
  if (filters_[0].x.copies && format == wanted && mean_ == 0 && std_ == 1)
    return kernels.blend_rows(rows_for(0, y, samples_of(0)), out);

  simd::RowResize row{
      components_of(format), static_cast<size_t>(bytes_per_pixel(format)), {}, {}, static_cast<size_t>(columns.size())};
  for (size_t plane = 0; plane < plane_count(format); ++plane) {
    const nn::Range samples = samples_of(plane);
    kernels.blend_rows(rows_for(plane, y, samples), &blended_[plane][samples.begin]);
    row.planes[plane] = blended_[plane].data();
    if (plane < filters_.size()) row.filters[plane] = filters_[plane].x.from(columns.begin);
  }
  kernels.resize_row(row, colours_, out);
}

void ResizedPicture::read(int y, nn::Range columns, float* out) {
  const auto& [along_x, along_y] = filters_[0];
  const float black = colours_.offset[0];
  const nn::Range inside{std::max(columns.begin, along_x.covered.begin), std::min(columns.end, along_x.covered.end)};
  if (y < along_y.covered.begin || y >= along_y.covered.end || inside.size() <= 0) {
    std::fill_n(out, 3 * columns.size(), black);
    return;
  }
  float* const start = std::fill_n(out, 3 * (inside.begin - columns.begin), black);
  read_inside(y, inside, start);
  std::fill_n(start + 3 * inside.size(), 3 * (columns.end - inside.end), black);
}

Image resized_copy(const ImageView& image, float scale) {
  const auto scaled = [&](int side) {
    return std::max(static_cast<int>(std::lround(static_cast<float>(side) * scale)), 1);
  };
  Image copy(PixelFormat::bgr, scaled(image.width), scaled(image.height));
  ResizedPicture picture;
  picture.show(image, {}, scale, {copy.width(), copy.height()});
  std::vector<float> row(3 * static_cast<size_t>(copy.width()));
  for (int y = 0; y < copy.height(); ++y) {
    picture.read(y, {0, copy.width()}, row.data());
    std::ranges::transform(row, copy.row(y), nearest_byte);
  }
  return copy;
}

}  // namespace l1face
