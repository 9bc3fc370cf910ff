#include <array>

#include "tests/simd/cases.h"

namespace l1face::test {
namespace {

using simd::Components;

/// It clamps at both ends, and treats no two channels alike.
constexpr simd::ColourMap kTestColours{
    {{1.2F, 0, 1.6F, -220}, {1.2F, -0.4F, -0.8F, 135}, {1.1F, 2, 0.1F, -280}}, {1, 0.5F, 0.25F}, {-3, 0, 7}};
constexpr double kColourTolerance = 4 * 255 * 1.2e-7 * 16;

/// The pixel formats, as the kernels know them.
struct SampleLayout {
  Components components;
  int step;

  int planes() const { return components == Components::planar ? 3 : components == Components::paired ? 2 : 1; }
  int step_of(int plane) const { return plane > 0 && components == Components::paired ? 2 : step; }
};
constexpr std::array<SampleLayout, 5> kLayouts{{{Components::planar, 1},
                                                {Components::packed, 3},
                                                {Components::packed, 4},
                                                {Components::paired, 1},
                                                {Components::one, 1}}};

struct PictureCall : KernelCall {
  PictureCall(const simd::Kernels& table, size_t floats) : kernels(table.picture), out(guarded(floats)) {}
  std::vector<double> results() const override { return joined(out); }

  const simd::PictureKernels& kernels;
  AlignedVector<float> out;
};

struct BlendRows : PictureCall {
  BlendRows(const simd::Kernels& table, const simd::Kernels& /*tested*/, size_t rows, size_t length)
      : PictureCall(table, length),
        bytes(noise<uint8_t>(rows * length, 1, 0, 255.9F)),
        weights(noise(2 * rows, 2)),
        blend{bytes.data() + (rows - 1) * length, -static_cast<ptrdiff_t>(length), rows, weights.data(), 2, length, 0} {
  }
  void run() override { kernels.blend_rows(blend, out.data()); }

  AlignedVector<uint8_t> bytes;
  AlignedVector<float> weights;
  simd::RowBlend blend;
};

struct ResizeRow : PictureCall {
  /// Outputs lie `tenths` of a pixel apart.
  ResizeRow(const simd::Kernels& table, const simd::Kernels& /*tested*/, size_t layout, size_t pixels, size_t tenths)
      : PictureCall(table, 3 * pixels),
        row{kLayouts[layout].components, static_cast<size_t>(kLayouts[layout].step), {}, {}, pixels} {
    const size_t outputs = pixels + simd::kFilterSlack;
    for (size_t i = 0; i < 2; ++i) {
      const size_t unit = 10 << i, taps = tenths / unit + 2;
      for (size_t x = 0; x < outputs; ++x) first[i].push_back(static_cast<int32_t>(x * tenths / unit));
      weights[i] = noise(taps * outputs, 4 + i, 0, 2 / static_cast<float>(taps));
      row.filters[i] = {first[i].data(), weights[i].data(), outputs, taps};
    }
    for (int plane = 0; plane < kLayouts[layout].planes(); ++plane) {
      const simd::RowFilter& filter = row.filters[std::min(plane, 1)];
      const size_t width = filter.first[outputs - 1] + filter.taps;
      samples[plane] = noise(width * kLayouts[layout].step_of(plane) + simd::kFilterSlack, 1 + plane, 0, 255);
      row.planes[plane] = samples[plane].data();
    }
  }
  void run() override { kernels.resize_row(row, kTestColours, out.data()); }

  simd::RowResize row;
  std::array<std::vector<int32_t>, 2> first;
  std::array<AlignedVector<float>, 2> weights;
  std::array<AlignedVector<float>, 3> samples;
};

/// Places are sums of a few powers of two, so that every table finds the same ones. A long row crosses the picture.
struct WarpRow : PictureCall {
  WarpRow(const simd::Kernels& table, const simd::Kernels& /*tested*/, size_t layout, size_t pixels, int width,
          int height, int samples, bool mirrored)
      : PictureCall(table, 3 * pixels),
        warp{kLayouts[layout].components,
             kLayouts[layout].step,
             width,
             height,
             {},
             {},
             {0.875F, 0.1875F, -1, -1.5F},
             samples},
        row{mirrored ? static_cast<float>(pixels) : 0, 1, mirrored ? -1.0F : 1.0F, pixels} {
    for (int plane = 0; plane < kLayouts[layout].planes(); ++plane) {
      const ptrdiff_t rows = plane == 0 ? height : (height + 1) / 2;
      const ptrdiff_t stride = (plane == 0 ? width : (width + 1) / 2) * kLayouts[layout].step_of(plane) + plane;
      bytes[plane] = noise<uint8_t>(rows * stride, 1 + plane, 0, 255.9F);
      warp.planes[plane] = bytes[plane].data() + (mirrored ? (rows - 1) * stride : 0);
      warp.strides[plane] = mirrored ? -stride : stride;
    }
  }
  void run() override { kernels.warp_row(warp, row, kTestColours, out.data()); }

  simd::Warp warp;
  simd::WarpedRow row;
  std::array<AlignedVector<uint8_t>, 3> bytes;
};

struct TurnRow : PictureCall {
  static constexpr int kSide = 128;

  TurnRow(const simd::Kernels& table, const simd::Kernels& /*tested*/, size_t length)
      : PictureCall(table, 3 * length + 1), pixels(length), picture(noise(3 * kSide * kSide + 1, 1)) {}
  void run() override {
    kernels.turn_row({picture.data(), 3 * kSide, {0.8125F, -0.5625F, 2, 100}}, {3, 5, 1, pixels}, out.data());
    out[3 * pixels] = 0;
  }

  size_t pixels;
  AlignedVector<float> picture;
};

}  // namespace

std::vector<KernelCase> picture_cases() {
  std::vector<KernelCase> cases;
  for (const size_t pixels : {0, 1, 3, 4, 7, 9, 15, 16, 17, 63, 64, 65, 112}) {
    const double work = pixels == 112 ? 112 : 0;
    cases.push_back(make_case<BlendRows>("blend_rows", 255 * sum_tolerance(3), 3 * work, 3, pixels));
    cases.push_back(make_case<TurnRow>("turn_row", sum_tolerance(4), work, pixels));
    for (size_t layout = 0; layout < kLayouts.size(); ++layout) {
      for (const size_t tenths : {4, 13, 19, 22, 30, 75}) {
        cases.push_back(make_case<ResizeRow>("resize_row", kColourTolerance, tenths == 13 || tenths == 22 ? work : 0,
                                             layout, pixels, tenths));
      }
      cases.push_back(make_case<WarpRow>("warp_row", kColourTolerance, work, layout, pixels, 128, 64, 1, false));
      for (const int width : {simd::kLeastWarpWidth, 4, 41}) {
        for (const int height : {1, 2, 5, 30}) {
          cases.push_back(make_case<WarpRow>("warp_row", kColourTolerance, 0, layout, pixels, width, height,
                                             1 << pixels % 3, pixels % 2 == 1));
        }
      }
    }
  }
  return cases;
}

}  // namespace l1face::test
