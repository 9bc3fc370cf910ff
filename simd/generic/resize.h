// Resizing: down the columns from bytes to floats, and then along the row.
//
// Gather instructions are avoided here and in warp.h: on many CPUs they are slower than plain loads, and the microcode
// against Downfall makes them several times so.
#pragma once

#include "simd/generic/colours.h"

namespace l1face::simd {
namespace {

template <class Isa, size_t Vectors>
L1FACE_INLINE void blend_vectors(const RowBlend& blend, size_t at, float* out) {
  using F = Floats<Isa>;
  F sums[Vectors];
  L1FACE_UNROLL for (F& sum : sums) sum = F(0.0F);
  const uint8_t* bytes = blend.rows + at;
  for (size_t row = 0; row < blend.row_count; ++row, bytes += blend.stride) {
    const F weight(blend.weights[row * blend.weight_stride]);
    __builtin_prefetch(bytes + blend.ahead, 0, 3);
    L1FACE_UNROLL for (size_t i = 0; i < Vectors; ++i) sums[i] =
        multiply_add(Isa::widen(bytes + i * F::size), weight, sums[i]);
  }
  L1FACE_UNROLL for (size_t i = 0; i < Vectors; ++i) sums[i].store_unaligned(out + at + i * F::size);
}

template <class Isa>
void blend_rows(const RowBlend& given, float* out) noexcept {
  constexpr size_t kLanes = Floats<Isa>::size;
  const RowBlend blend = given;  // A store through `out` could otherwise change it.
  if (blend.length < kLanes) return kScalar.picture.blend_rows(given, out);
  size_t at = 0;
  for (; at + 4 * kLanes <= blend.length; at += 4 * kLanes) blend_vectors<Isa, 4>(blend, at, out);
  // The last vector overlaps the one before, so that it ends with the row.
  for (; at < blend.length; at += kLanes) blend_vectors<Isa, 1>(blend, lesser(at, blend.length - kLanes), out);
}

/// The quads at `samples + step * first[4 * i]`, side by side in a whole vector.
L1FACE_INLINE auto join_quads(const float* samples, const int32_t* first, size_t step) {
  const auto quad = [&](size_t i) { return load_quad(samples + step * first[4 * i]); };
#if defined(__AVX512F__)
  const __m512 half = _mm512_insertf32x4(_mm512_castps128_ps512(quad(0)), quad(1), 1);
  return _mm512_insertf32x4(_mm512_insertf32x4(half, quad(2), 2), quad(3), 3);
#elif defined(__AVX__)
  return _mm256_set_m128(quad(1), quad(0));
#else
  return quad(0);
#endif
}

/// Lane x of `columns[i]` becomes samples[step * first[x] + i]: a load a lane, and a transposition within each quad.
template <class F, size_t... Lane>
L1FACE_INLINE void load_columns(const float* samples, const int32_t* first, size_t step, F (&columns)[4],
                                std::index_sequence<Lane...> /*lanes*/) {
  const auto a = join_quads(samples, first, step), b = join_quads(samples, first + 1, step);
  const auto c = join_quads(samples, first + 2, step), d = join_quads(samples, first + 3, step);
  const auto half = [&]<size_t From>(std::index_sequence<From>) {
    const auto ab = __builtin_shufflevector(a, b, (Lane / 4 * 4 + From + Lane % 4 / 2 + Lane % 2 * F::size)...);
    const auto cd = __builtin_shufflevector(c, d, (Lane / 4 * 4 + From + Lane % 4 / 2 + Lane % 2 * F::size)...);
    columns[From] = F(__builtin_shufflevector(ab, cd, (Lane / 4 * 4 + Lane % 2 + Lane % 4 / 2 * F::size)...));
    columns[From + 1] = F(__builtin_shufflevector(ab, cd, (Lane / 4 * 4 + 2 + Lane % 2 + Lane % 4 / 2 * F::size)...));
  };
  half(std::index_sequence<0>{});
  half(std::index_sequence<2>{});
}

/// Filters `Planes` planes of one component each, for a vector of outputs from `x` on. The vector is cut into `Parts`,
/// and each takes a tap's samples out of one load. False if they lie too far apart for that.
template <class Isa, size_t Planes, size_t Parts>
L1FACE_INLINE bool filter_near(const float* const* planes, const RowFilter& filter, size_t x, Floats<Isa>* sums) {
  using F = Floats<Isa>;
  constexpr size_t kPart = F::size / Parts;
  const int32_t* first = filter.first + x;
  Ints<Isa> lanes[Parts];
  L1FACE_UNROLL for (size_t part = 0; part < Parts; ++part) {
    if (first[part * kPart + kPart - 1] - first[part * kPart] >= static_cast<int>(F::size)) return false;
    lanes[part] = Ints<Isa>::load_unaligned(first) - first[part * kPart];
  }
  const float* weights = filter.weights + x;
  for (size_t tap = 0; tap < filter.taps; ++tap, weights += filter.weight_stride) {
    L1FACE_UNROLL for (size_t plane = 0; plane < Planes; ++plane) {
      F samples = Isa::permute(planes[plane] + first[0] + tap, lanes[0]);
      [&]<size_t... Part>(std::index_sequence<Part...>) {
        ((samples = Isa::template permute_from<(Part + 1) * kPart>(
              samples, planes[plane] + first[(Part + 1) * kPart] + tap, lanes[Part + 1])),
         ...);
      }(std::make_index_sequence<Parts - 1>{});
      sums[plane] = multiply_add(samples, F::load_unaligned(weights), sums[plane]);
    }
  }
  return true;
}

/// The same at any distance.
template <class Isa, size_t Planes>
L1FACE_INLINE void filter_planes(const float* const* planes, const RowFilter& filter, size_t x, Floats<Isa>* sums) {
  using F = Floats<Isa>;
  if constexpr (requires { &Isa::permute; }) {
    if (filter.taps <= 2 && filter_near<Isa, Planes, 1>(planes, filter, x, sums)) return;
    if (filter_near<Isa, Planes, 2>(planes, filter, x, sums)) return;
    if (F::size > 8 && filter_near<Isa, Planes, 4>(planes, filter, x, sums)) return;
  }
  for (size_t tap = 0; tap < filter.taps; tap += 4) {
    L1FACE_UNROLL for (size_t plane = 0; plane < Planes; ++plane) {
      F columns[4];
      load_columns(planes[plane] + tap, filter.first + x, 1, columns, std::make_index_sequence<F::size>{});
      L1FACE_UNROLL for (size_t i = 0; i < 4; ++i) {
        if (tap + i == filter.taps) break;
        const F weight = F::load_unaligned(filter.weights + (tap + i) * filter.weight_stride + x);
        sums[plane] = multiply_add(columns[i], weight, sums[plane]);
      }
    }
  }
}

/// The same for the first three of each pixel's `step` samples.
template <class F>
L1FACE_INLINE Trio<F> filter_packed(const float* samples, size_t step, const RowFilter& filter, size_t x) {
  Trio<F> sums{{F(0.0F), F(0.0F), F(0.0F)}};
  for (size_t tap = 0; tap < filter.taps; ++tap) {
    F columns[4];
    load_columns(samples + tap * step, filter.first + x, step, columns, std::make_index_sequence<F::size>{});
    const F weight = F::load_unaligned(filter.weights + tap * filter.weight_stride + x);
    L1FACE_UNROLL for (size_t c = 0; c < 3; ++c) sums.parts[c] = multiply_add(columns[c], weight, sums.parts[c]);
  }
  return sums;
}

template <class Isa, Components Kind, size_t Step = 1>
void resize_row_of(const RowResize& row, const ColourMap& colours, float* out) {
  using F = Floats<Isa>;
  for (size_t x = 0; x < row.pixels; x += F::size) {
    Trio<F> values{{F(0.0F), F(0.0F), F(0.0F)}};
    if constexpr (Kind == Components::packed) {
      values = filter_packed<F>(row.planes[0], Step, row.filters[0], x);
    } else {
      filter_planes<Isa, 1>(row.planes, row.filters[0], x, values.parts);
    }
    if constexpr (Kind == Components::paired) {
      const Trio<F> pair = filter_packed<F>(row.planes[1], 2, row.filters[1], x);
      values = {{values.parts[0], pair.parts[0], pair.parts[1]}};
    } else if constexpr (Kind == Components::planar) {
      filter_planes<Isa, 2>(row.planes + 1, row.filters[1], x, values.parts + 1);
    }
    store_pixels(clamped_channels(colours, values), colours, 1, row.pixels - x, out + 3 * x);
  }
}

template <class Isa>
void resize_row(const RowResize& row, const ColourMap& colours, float* out) noexcept {
  if (row.components == Components::planar) return resize_row_of<Isa, Components::planar>(row, colours, out);
  if (row.components == Components::paired) return resize_row_of<Isa, Components::paired>(row, colours, out);
  if (row.components == Components::one) return resize_row_of<Isa, Components::one>(row, colours, out);
  if (row.step == 3) return resize_row_of<Isa, Components::packed, 3>(row, colours, out);
  resize_row_of<Isa, Components::packed, 4>(row, colours, out);
}

}  // namespace
}  // namespace l1face::simd
