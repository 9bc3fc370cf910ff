#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "tests/simd/cases.h"

namespace l1face::test {
namespace {

using simd::Kernels;

/// The endings that a layer can have, as bits.
enum Ending { kSlope = 1, kLow = 2, kHigh = 4, kResidual = 8 };

struct LayerCall : KernelCall {
  LayerCall(const Kernels& table, size_t pixels, size_t channels, int ending)
      : kernels(table.network),
        bias(noise(channels, 11)),
        slope(noise(channels, 12)),
        residual(noise(pixels * channels, 13)),
        out(guarded(pixels * channels)),
        finish{bias.data(),
               (ending & kResidual) != 0 ? residual.data() : nullptr,
               {(ending & kSlope) != 0 ? slope.data() : nullptr, (ending & kLow) != 0 ? -0.25F : -INFINITY,
                (ending & kHigh) != 0 ? 0.75F : INFINITY},
               out.data(),
               pixels,
               channels} {}
  std::vector<double> results() const override { return joined(out); }

  const simd::NetworkKernels& kernels;
  AlignedVector<float> bias, slope, residual, out;
  simd::Finish finish;
};

/// Lays [channel][depth] weights out in panels.
template <class T>
AlignedVector<T> in_panels(const AlignedVector<T>& plain, size_t depth, size_t panel) {
  constexpr size_t kLane = sizeof(uint32_t) / sizeof(T);
  const size_t channels = plain.size() / depth;
  AlignedVector<T> packed(plain.size());
  for (size_t c = 0; c < channels; ++c) {
    const size_t first = c / panel * panel;
    const size_t width = std::min(panel, channels - first);
    for (size_t k = 0; k < depth; ++k)
      packed[first * depth + (k / kLane * width + c - first) * kLane + k % kLane] = plain[c * depth + k];
  }
  return packed;
}

struct Multiply : LayerCall {
  Multiply(const Kernels& table, const Kernels& /*tested*/, size_t pixels, size_t depth, size_t channels, int ending)
      : LayerCall(table, pixels, channels, ending),
        in(noise((pixels + 1) * (depth + 3), 1)),
        weights(in_panels(noise(depth * channels, 2), depth, kernels.panel_channels)),
        runs{in.data() + 2, in.data(), in.data() + 3},
        product{runs.data(), depth % 3 == 0 ? 3U : 1U, depth + 3, depth % 3 == 0 ? depth / 3 : depth, weights.data()} {}
  void run() override { kernels.multiply(product, finish); }

  AlignedVector<float> in, weights;
  std::array<const float*, 3> runs;
  simd::Product product;
};

struct MultiplyShorts : LayerCall {
  MultiplyShorts(const Kernels& table, const Kernels& /*tested*/, size_t pixels, size_t depth, size_t channels,
                 int ending)
      : LayerCall(table, pixels, channels, ending),
        in(noise(pixels * (depth + 3), 1)),
        scales(noise(channels, 3, 0, 1.0F / INT16_MAX)),
        weights(in_panels(noise<int16_t>(depth * channels, 2, -INT16_MAX, INT16_MAX), depth, kernels.panel_channels)),
        product{in.data(), depth + 3, depth, weights.data(), scales.data()} {}
  void run() override { kernels.multiply_shorts(product, finish); }

  AlignedVector<float> in, scales;
  AlignedVector<int16_t> weights;
  simd::ShortProduct product;
};

/// Windows of three rows that overlap, as a picture's do. Inputs are whole steps, which every table rounds alike.
struct MultiplyWords : LayerCall {
  MultiplyWords(const Kernels& table, const Kernels& /*tested*/, size_t pixels, size_t depth, size_t channels,
                int ending)
      : LayerCall(table, pixels, channels, ending), scales(noise(channels, 3, 0, 1.0F / INT16_MAX)) {
    for (const int steps : noise<int>(6 * pixels + depth + 32, 1, -simd::kWordLimit, simd::kWordLimit))
      in.push_back(static_cast<float>(steps) / 2048);
    const size_t even = round_up<size_t>(depth, 2);
    AlignedVector<int16_t> plain = noise<int16_t>(3 * even * channels, 2, -INT16_MAX, INT16_MAX);
    for (size_t i = depth; depth != even && i < plain.size(); i += even) plain[i] = 0;
    weights = in_panels(plain, 3 * even, kernels.panel_channels);
    runs = {in.data() + 2, in.data(), in.data() + 7};
    product = {runs.data(), runs.size(), 6, depth, 1.0F / 2048, weights.data(), scales.data()};
  }
  void run() override { kernels.multiply_words(product, finish); }

  AlignedVector<float> in, scales;
  AlignedVector<int16_t> weights;
  std::array<const float*, 3> runs{};
  simd::WordProduct product{};
};

/// Rounds pixels and multiplies them. Inputs lie near whole steps, so that every table rounds them alike. `extreme`
/// makes all bytes as large as can be. Pixels come in one row or two, and each tap reads them in another order.
struct MultiplyBytes : LayerCall {
  MultiplyBytes(const Kernels& table, const Kernels& /*tested*/, size_t pixels, size_t taps, size_t depth,
                size_t channels, int ending, bool is_signed, bool extreme)
      : LayerCall(table, pixels, channels, ending),
        in(noise(pixels * depth, 1, -0.3F, 0.3F)),
        scales(noise(channels, 3, 0, 1.0F / 127 / static_cast<float>(taps * depth))),
        rounded(guarded<uint8_t>(pixels * (depth + simd::kScaleBytes))),
        corrections(taps * channels) {
    const float top = is_signed ? 127 : 255;
    const auto steps = noise<int>(in.size(), 4, is_signed ? 1 - top : 1, top);
    for (size_t i = 0; i < in.size(); ++i) {
      const size_t pixel = i / depth;
      const bool largest = extreme || i % depth == 7 * pixel % depth;
      const float sign = is_signed && pixel % 2 == 1 ? -1 : 1;
      in[i] = sign * (largest ? top : in[i] + static_cast<float>(steps[i])) / 256 / static_cast<float>(1 + pixel % 3);
    }
    const auto limit = static_cast<float>(simd::kMostWordWeight) / 8;
    const auto plain = noise<int8_t>(taps * depth * channels, 2, extreme ? limit : -limit, limit + 0.5F);
    for (size_t i = 0; i < plain.size(); ++i) {
      corrections[i / depth % taps * channels + i / depth / taps] -=
          (kernels.unsigned_zero + (is_signed ? 128 : 0)) * plain[i];
    }
    weights = in_panels(plain, taps * depth, kernels.panel_channels);
    const auto pixel_at = [&](size_t pixel) { return &rounded[pixel * (depth + simd::kScaleBytes)]; };
    for (size_t i = 0; i < taps * pixels; ++i) addresses.push_back(pixel_at((i + i / pixels) % pixels));
    const size_t row_count = 2 - pixels % 2;
    rows = {pixel_at(pixels - pixels / row_count), pixel_at(0)};
    rounding = {in.data(), rows.data(), row_count, pixels / row_count, depth, is_signed};
    product = {addresses.data(), taps, depth, weights.data(), scales.data(), corrections.data(), weights.data()};
  }
  void run() override {
    kernels.round_pixels(rounding);
    kernels.multiply_bytes(product, finish);
  }
  std::vector<double> results() const override { return joined(out, std::span(rounded).last(64)); }

  AlignedVector<float> in, scales;
  AlignedVector<uint8_t> rounded;
  AlignedVector<int8_t> weights;
  AlignedVector<int32_t> corrections;
  std::array<uint8_t*, 2> rows{};
  std::vector<const uint8_t*> addresses;
  simd::PixelRounding rounding{};
  simd::ByteProduct product{};
};

struct WindowCall : LayerCall {
  WindowCall(const Kernels& table, const Kernels& /*tested*/, size_t columns, size_t channels, size_t size,
             size_t stride, size_t pad_before, size_t pad_after, int ending)
      : LayerCall(table, (columns + pad_before + pad_after - size) / stride + 1, channels, ending),
        weights(noise(2 * size * size * channels, 1)) {
    for (size_t y = 0; y < size + stride; ++y) rows.push_back(in.emplace_back(noise(columns * channels, 2 + y)).data());
    window = {rows.data(), size, size, stride, pad_before, columns};
  }

  AlignedVector<float> weights;
  std::vector<AlignedVector<float>> in;
  std::vector<const float*> rows;
  simd::WindowRow window{};
};

/// `form` has a bit for two rows at once, and one for channels in pairs.
struct Depthwise : WindowCall {
  template <class... Shape>
  Depthwise(const Kernels& table, const Kernels& tested, int form, Shape... shape)
      : WindowCall(table, tested, shape...),
        second(out),
        filter{weights.data(), (form & 2) != 0 ? &weights[weights.size() / 2] : nullptr,
               (form & 1) != 0 ? second.data() : nullptr} {}
  void run() override { kernels.depthwise(window, filter, finish); }
  std::vector<double> results() const override { return joined(out, second); }

  AlignedVector<float> second;
  simd::DepthwiseFilter filter;
};

struct MaxPool : WindowCall {
  using WindowCall::WindowCall;
  void run() override { kernels.max_pool(window, finish.out, finish.pixels, finish.channels); }
};

struct Scale : LayerCall {
  Scale(const Kernels& table, const Kernels& /*tested*/, size_t pixels, size_t channels, int ending)
      : LayerCall(table, pixels, channels, ending), in(noise(pixels * channels, 1)), factors(noise(channels, 2)) {}
  void run() override { kernels.scale(in.data(), factors.data(), finish); }

  AlignedVector<float> in, factors;
};

struct CopyRuns : KernelCall {
  CopyRuns(const Kernels& table, const Kernels& /*tested*/, size_t run_length, size_t run_count)
      : kernels(table.network),
        length(run_length),
        count(run_count),
        from(noise(6 * count + stride(), 1)),
        to(guarded(count * stride())) {}
  size_t stride() const { return length + simd::kChannelStep - 1; }
  void run() override { kernels.copy_runs(from.data(), 6, to.data(), stride(), length, count); }
  std::vector<double> results() const override {
    std::vector<double> all = joined(to);
    for (size_t i = 0; i < count * stride(); ++i) all[i] = i % stride() < length ? all[i] : 0;
    return all;
  }

  const simd::NetworkKernels& kernels;
  size_t length, count;
  AlignedVector<float> from, to;
};

void add_window_cases(std::vector<KernelCase>& cases) {
  int ending = 0;
  for (const size_t size : {2, 3, 5}) {
    for (const size_t stride : {1, 2, 3}) {
      for (const size_t columns : {1, 2, 3, 8, 9}) {
        for (size_t before = 0; before < size; ++before) {
          for (size_t after = 0; after < size; ++after) {
            if (columns + before + after < size) continue;
            ending = (ending + 1) % 7;
            for (int form = 0; form < 4; ++form) {
              cases.push_back(make_case<Depthwise>("depthwise", sum_tolerance(2 * size * size), 0, form, columns, 32,
                                                   size, stride, before, after, ending));
            }
            cases.push_back(make_case<MaxPool>("max_pool", 0, 0, columns, 32, size, stride, before, after, 0));
          }
        }
      }
    }
  }
  cases.push_back(make_case<Depthwise>("depthwise", sum_tolerance(9), 2 * 9 * 28 * 64, 1, 28, 64, 3, 1, 1, 1, +kLow));
  cases.push_back(make_case<Depthwise>("depthwise", sum_tolerance(9), 2 * 9 * 14 * 64, 1, 28, 64, 3, 2, 1, 1, +kLow));
  cases.push_back(make_case<MaxPool>("max_pool", 0, 2 * 28 * 64, 28, 64, 2, 2, 0, 0, 0));
}

}  // namespace

std::vector<KernelCase> network_cases() {
  std::vector<KernelCase> cases;
  int ending = 0;
  for (const size_t channels : {16, 32, 48, 64, 80, 144}) {
    for (size_t pixels = 0; pixels <= 17; ++pixels) {
      ending = (ending + 1) % 16;
      cases.push_back(make_case<Multiply>("multiply", sum_tolerance(27), 0, pixels, 27, channels, ending));
      cases.push_back(make_case<MultiplyShorts>("multiply_shorts", sum_tolerance(26), 0, pixels, 26, channels, ending));
      cases.push_back(
          make_case<MultiplyWords>("multiply_words", sum_tolerance(8), 0, pixels, 8 + pixels % 2, channels, ending));
      for (const bool is_signed : {false, true}) {
        cases.push_back(make_case<MultiplyBytes>("multiply_bytes", sum_tolerance(1), 0, pixels, 1 + pixels % 5 / 2,
                                                 16 + 16 * (pixels % 9), channels, ending, is_signed, pixels % 4 == 1));
      }
      cases.push_back(make_case<Scale>("scale", sum_tolerance(1), 0, pixels, channels, ending));
    }
  }
  cases.push_back(make_case<MultiplyShorts>("multiply_shorts", sum_tolerance(4096), 4096 * 128, 1, 4096, 128, 0));
  cases.push_back(
      make_case<MultiplyWords>("multiply_words", sum_tolerance(8), 400 * 27 * 16, 400, 9, 16, kLow | kResidual));
  for (const size_t side : {16, 64, 256}) {
    cases.push_back(make_case<MultiplyBytes>("multiply_bytes", sum_tolerance(1), static_cast<double>(48 * side * side),
                                             48, 1, side, side, +kLow, false, false));
    cases.push_back(make_case<Multiply>("multiply", sum_tolerance(side), static_cast<double>(48 * side * side), 48,
                                        side, side, +kLow));
  }
  cases.push_back(make_case<Scale>("scale", sum_tolerance(1), 48 * 64, 48, 64, +kResidual));
  add_window_cases(cases);
  for (const size_t length : {0, 1, 9, 16, 31, 32, 33, 1280}) {
    cases.push_back(make_case<CopyRuns>("copy_runs", 0, length == 9 ? 9 * 48 : 0, length, 48));
  }
  return cases;
}

}  // namespace l1face::test
