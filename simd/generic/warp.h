// Bilinear sampling along a slanted line. A run of pixels takes three passes: vectors find where each sample's
// neighbours lie, plain loads fetch exactly their bytes, and vectors blend them.
#pragma once

#include "simd/generic/colours.h"

namespace l1face::simd {
namespace {

/// Long enough that one pass's stores have landed before the next loads them, and short enough to stay in L1.
constexpr size_t kWarpRun = 64;

template <class F>
L1FACE_INLINE F lane_numbers() {
  return [&]<size_t... Lane>(std::index_sequence<Lane...>) {
    return F(typename F::register_type{static_cast<float>(Lane)...});
  }(std::make_index_sequence<F::size>{});
}

template <class F>
struct Points {
  F x;
  F y;
};

/// The places of a vector of a row's pixels, from `pixel` on.
template <class F>
L1FACE_INLINE Points<F> placed_points(const Placement& to, const WarpedRow& row, size_t pixel, float shift_x = 0,
                                      float shift_y = 0) {
  const F numbers = lane_numbers<F>() + F(static_cast<float>(static_cast<int>(pixel)));
  const F columns = multiply_add(numbers, F(row.direction), F(row.x)) + F(shift_x);
  const float y = row.y + shift_y;
  return {multiply_add(F(to.a), columns, F(to.shift_x - to.b * y)),
          multiply_add(F(to.b), columns, F(to.shift_y + to.a * y))};
}

/// The upper left neighbour of each sample in a run, and the shares of those to its right and below.
struct alignas(kLineBytes) Neighbours {
  int32_t columns[kWarpRun];  ///< In bytes.
  int32_t rows[kWarpRun];
  float right[kWarpRun];
  float below[kWarpRun];
};

/// A sample on the last column or row takes the one before as its first neighbour, so that all four exist.
template <class Isa>
L1FACE_INLINE void find_neighbours(Points<Floats<Isa>> points, int width, int height, int step, size_t at,
                                   Neighbours& neighbours) {
  using F = Floats<Isa>;
  using I = Ints<Isa>;
  const auto split = [](F place, int size, float* shares) {
    place = xsimd::min(xsimd::max(place, F(0.0F)), F(static_cast<float>(size - 1)));
    const I first = xsimd::min(xsimd::to_int(place), I(size > 1 ? size - 2 : 0));
    (place - xsimd::to_float(first)).store_aligned(shares);
    return first;
  };
  (split(points.x, width, neighbours.right + at) * I(step)).store_aligned(neighbours.columns + at);
  split(points.y, height, neighbours.below + at).store_aligned(neighbours.rows + at);
}

/// The bytes of four neighbours for each sample in a run, in as few 32-bit words as hold them.
template <size_t Step>
struct alignas(kLineBytes) Corners {
  static constexpr size_t kWords = Step < 3 ? Step : 4;

  template <class Isa>
  L1FACE_INLINE void fetch(const uint8_t* plane, ptrdiff_t stride, int height, const Neighbours& neighbours,
                           size_t count) {
    using I = Ints<Isa>;
    const uint8_t* next = height > 1 ? plane + stride : plane;
    for (size_t at = 0; at < count; at += I::size) {
      (I::load_aligned(neighbours.rows + at) * I(static_cast<int32_t>(stride)) +
       I::load_aligned(neighbours.columns + at))
          .store_aligned(offsets + at);
    }
    for (size_t at = 0; at < count; at += 4) {
      L1FACE_UNROLL for (size_t i = at; i < at + 4; ++i) {
        const ptrdiff_t offset = offsets[i];
        if constexpr (Step == 1) {
          __builtin_memcpy(words[0][i], plane + offset, 2);
          __builtin_memcpy(words[0][i] + 2, next + offset, 2);
        } else {
          __builtin_memcpy(words[0][i], plane + offset, 4);
          __builtin_memcpy(words[1][i], next + offset, 4);
        }
        if constexpr (Step >= 3) {  // These start a byte early, so as not to pass the row's end.
          __builtin_memcpy(words[2][i], plane + offset + Step - 1, 4);
          __builtin_memcpy(words[3][i], next + offset + Step - 1, 4);
        }
        asm("" ::: "memory");  // Compilers otherwise build vectors from these bytes, which is slower.
      }
    }
  }

  template <class Isa>
  L1FACE_INLINE Floats<Isa> blend(int component, const Neighbours& neighbours, size_t at) const {
    using F = Floats<Isa>;
    const auto corner = [&](int row, int column) {
      const int word = Step == 1 ? 0 : Step == 2 ? row : row + 2 * column;
      const int byte = Step == 1 ? 2 * row + column : component + (Step == 2 ? 2 * column : column);
      return xsimd::to_float((load_bytes<Isa>(words[word][at]) >> (8 * byte)) & Ints<Isa>(255));
    };
    const auto between = [](F first, F second, F share) { return multiply_add(share, second - first, first); };
    const F right = F::load_aligned(neighbours.right + at);
    return between(between(corner(0, 0), corner(0, 1), right), between(corner(1, 0), corner(1, 1), right),
                   F::load_aligned(neighbours.below + at));
  }

  int32_t offsets[kWarpRun];
  uint8_t words[kWords][kWarpRun][4];
};

/// Adds one sample's colour to `sums`, for `count` pixels of `row`.
template <class Isa, Components Kind, size_t Step>
void add_samples(const Warp& warp, const WarpedRow& row, const ColourMap& colours, size_t start, size_t count,
                 float shift_x, float shift_y, Trio<Floats<Isa>>* sums) {
  using F = Floats<Isa>;
  constexpr bool kHasHalves = Kind == Components::paired || Kind == Components::planar;
  const int half_height = (warp.height + 1) / 2;
  Neighbours full, half;
  F is_inside[kWarpRun / F::size];
  for (size_t at = 0; at < count; at += F::size) {
    const auto [x, y] = placed_points<F>(warp.placement, row, start + at, shift_x, shift_y);
    const auto inside = (x >= F(-0.5F)) & (x < F(static_cast<float>(warp.width) - 0.5F)) & (y >= F(-0.5F)) &
                        (y < F(static_cast<float>(warp.height) - 0.5F));
    is_inside[at / F::size] = xsimd::select(inside, F(1.0F), F(0.0F));
    const Points<F> points{xsimd::select(inside, x, F(0.0F)), xsimd::select(inside, y, F(0.0F))};  // Never NaN.
    find_neighbours<Isa>(points, warp.width, warp.height, Step, at, full);
    if constexpr (kHasHalves) {
      const auto halved = [](F place) { return multiply_add(place, F(0.5F), F(-0.25F)); };
      find_neighbours<Isa>({halved(points.x), halved(points.y)}, (warp.width + 1) / 2, half_height,
                           Kind == Components::paired ? 2 : 1, at, half);
    }
  }
  Corners<Step> first;
  Corners<Kind == Components::paired ? 2 : 1> second, third;
  first.template fetch<Isa>(warp.planes[0], warp.strides[0], warp.height, full, count);
  if constexpr (kHasHalves) second.template fetch<Isa>(warp.planes[1], warp.strides[1], half_height, half, count);
  if constexpr (Kind == Components::planar)
    third.template fetch<Isa>(warp.planes[2], warp.strides[2], half_height, half, count);
  for (size_t at = 0; at < count; at += F::size) {
    Trio<F> values{{first.template blend<Isa>(0, full, at), F(0.0F), F(0.0F)}};
    L1FACE_UNROLL for (int c = 1; c < 3; ++c) {
      if constexpr (Kind == Components::packed) values.parts[c] = first.template blend<Isa>(c, full, at);
      if constexpr (Kind == Components::paired) values.parts[c] = second.template blend<Isa>(c - 1, half, at);
      if constexpr (Kind == Components::planar)
        values.parts[c] = (c == 1 ? second : third).template blend<Isa>(0, half, at);
    }
    const Trio<F> channels = clamped_channels(colours, values);
    L1FACE_UNROLL for (size_t c = 0; c < 3; ++c) {
      F& sum = sums[at / F::size].parts[c];
      sum = multiply_add(channels.parts[c], is_inside[at / F::size], sum);
    }
  }
}

template <class Isa>
void warp_row(const Warp& warp, const WarpedRow& row, const ColourMap& colours, float* out) noexcept {
  using F = Floats<Isa>;
  auto* add = warp.step == 3 ? add_samples<Isa, Components::packed, 3> : add_samples<Isa, Components::packed, 4>;
  if (warp.components == Components::one) add = add_samples<Isa, Components::one, 1>;
  if (warp.components == Components::paired) add = add_samples<Isa, Components::paired, 1>;
  if (warp.components == Components::planar) add = add_samples<Isa, Components::planar, 1>;
  const float spacing = 1 / static_cast<float>(warp.samples);
  const auto shift_of = [&](int sample) { return (spacing - 1) / 2 + static_cast<float>(sample) * spacing; };
  for (size_t start = 0; start < row.pixels; start += kWarpRun) {
    const size_t count = lesser(kWarpRun, row.pixels - start);
    Trio<F> sums[kWarpRun / F::size];
    L1FACE_UNROLL for (Trio<F>& sum : sums) sum = {{in_register(F(0.0F)), F(0.0F), F(0.0F)}};
    for (int j = 0; j < warp.samples; ++j) {
      for (int i = 0; i < warp.samples; ++i) add(warp, row, colours, start, count, shift_of(i), shift_of(j), sums);
    }
    for (size_t at = 0; at < count; at += F::size)
      store_pixels(sums[at / F::size], colours, spacing * spacing, count - at, out + 3 * (start + at));
  }
}

template <class Isa>
void turn_row(const Turn& turn, const WarpedRow& row, float* out) noexcept {
  using F = Floats<Isa>;
  using I = Ints<Isa>;
  const float* const upper_row = turn.pixels;
  const float* const lower_row = turn.pixels + turn.row_floats;
  for (size_t start = 0; start < row.pixels; start += kWarpRun) {
    const size_t count = lesser(kWarpRun, row.pixels - start);
    alignas(kLineBytes) int32_t offsets[kWarpRun];
    alignas(kLineBytes) float right[kWarpRun], below[kWarpRun];
    for (size_t at = 0; at < count; at += F::size) {
      const auto [x, y] = placed_points<F>(turn.placement, row, start + at);
      const I left = xsimd::to_int(x), top = xsimd::to_int(y);
      (top * I(turn.row_floats) + left + left + left).store_aligned(offsets + at);
      (x - xsimd::to_float(left)).store_aligned(right + at);
      (y - xsimd::to_float(top)).store_aligned(below + at);
    }
    for (size_t i = 0; i < count; ++i, out += 3) {
      const auto along = [&](const float* line) {
        const Quad first = load_quad(line + offsets[i]);
        return first + right[i] * (load_quad(line + offsets[i] + 3) - first);
      };
      const Quad upper = along(upper_row);
      const Quad pixel = upper + below[i] * (along(lower_row) - upper);
      __builtin_memcpy(out, &pixel, sizeof pixel);
    }
  }
}

}  // namespace
}  // namespace l1face::simd
