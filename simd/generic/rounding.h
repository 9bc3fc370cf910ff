// Rounds pixels to bytes, each with a scale of its own.
#pragma once

#include "simd/generic/vectors.h"

namespace l1face::simd {
namespace {

/// Lane i is the largest lane of `of(first + i)`, once Count is the number of lanes. That takes three operations a
/// pixel, where reducing each by itself would take eight.
template <class F, size_t Count, class Of>
L1FACE_INLINE F largest_of_each(size_t first, const Of& of) {
  if constexpr (Count == 1) {
    return of(first);
  } else {
    const F low = largest_of_each<F, Count / 2>(first, of);
    const F high = largest_of_each<F, Count / 2>(first + Count / 2, of);
    return xsimd::max(alternate_lanes<0>(low, high), alternate_lanes<1>(low, high));
  }
}

/// `Channels` is their number, or 0 to leave it to run time.
template <class Isa, size_t Channels>
void round_pixels_of(const PixelRounding& rounding) {
  using F = Floats<Isa>;
  const size_t channels = Channels != 0 ? Channels : rounding.channels;
  const size_t pixels = rounding.rows * rounding.columns;
  const size_t row_bytes = rounding.columns * (channels + kScaleBytes);
  const float limit = rounding.is_signed ? 127 : 255;
  const F zero(rounding.is_signed ? 128 : 0);
  const float* in = rounding.in;
  uint8_t* const* next_row = rounding.out;
  uint8_t* out = nullptr;
  const uint8_t* row_end = nullptr;
  for (size_t first = 0; first < pixels; first += F::size) {
    const size_t count = lesser(F::size, pixels - first);
    const F range = xsimd::max(
        F(kSmallestRange), largest_of_each<F, F::size>(0, [&](size_t p) __attribute__((always_inline)) {
          if (p >= count) return F(0.0F);
          const float* pixel = in + p * channels;
          F peak = Isa::larger_magnitude(F::load_aligned(pixel), F::load_aligned(pixel + channels - F::size));
          for (size_t k = F::size; k + F::size < channels; k += F::size)
            peak = Isa::larger_magnitude(peak, F::load_aligned(pixel + k));
          return peak;
        }));
    alignas(kLineBytes) float steps[F::size];
    alignas(kLineBytes) float scales[F::size];
    F(limit / range.data).store_aligned(steps);  // On Arm, xsimd's division is an estimate.
    (range * (1 / limit)).store_aligned(scales);
    for (size_t p = 0; p < count; ++p, in += channels, out += channels + kScaleBytes) {
      if (out == row_end) {
        out = *next_row++;
        row_end = out + row_bytes;
      }
      const F factor(steps[p]);
      const auto rounded = [&](size_t k) {
        return Isa::nearest(multiply_add(F::load_aligned(in + k), factor, zero)) + (Isa::kUnsignedBias - 128);
      };
      size_t k = 0;
      for (; k + 4 * F::size <= channels; k += 4 * F::size) {
        Isa::pack_operands(rounded(k), rounded(k + F::size), rounded(k + 2 * F::size), rounded(k + 3 * F::size))
            .store_unaligned(out + k);
      }
      if (k + 2 * F::size <= channels) {
        const Bytes<Isa> twice = Isa::pack_operands(rounded(k), rounded(k + F::size), rounded(k), rounded(k + F::size));
        __builtin_memcpy(out + k, &twice, 2 * F::size);
        k += 2 * F::size;
      }
      if (k < channels) Isa::narrow(rounded(k), out + k);
      __builtin_memcpy(out + channels, &scales[p], kScaleBytes);
    }
  }
}

/// With few channels, the loops over them would cost more than their work.
template <class Isa>
void round_pixels(const PixelRounding& rounding) noexcept {
  switch (rounding.channels) {
    case 16:
      return round_pixels_of<Isa, 16>(rounding);
    case 32:
      return round_pixels_of<Isa, 32>(rounding);
    case 64:
      return round_pixels_of<Isa, 64>(rounding);
    case 128:
      return round_pixels_of<Isa, 128>(rounding);
    default:
      return round_pixels_of<Isa, 0>(rounding);
  }
}

}  // namespace
}  // namespace l1face::simd
