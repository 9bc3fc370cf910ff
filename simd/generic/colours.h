// What the picture kernels share: a vector of pixels, held as one vector for each component or channel.
#pragma once

#include "simd/generic/vectors.h"

namespace l1face::simd {
namespace {

/// Four floats, in a vector that every CPU has.
using Quad [[gnu::vector_size(16)]] = float;

L1FACE_INLINE Quad load_quad(const float* values) {
  Quad quad;
  __builtin_memcpy(&quad, values, sizeof quad);
  return quad;
}

template <class F>
struct Trio {
  F parts[3];
};

template <class F>
L1FACE_INLINE Trio<F> clamped_channels(const ColourMap& colours, const Trio<F>& components) {
  Trio<F> channels;
  L1FACE_UNROLL for (size_t c = 0; c < 3; ++c) {
    F sum(colours.matrix[c][3]);
    L1FACE_UNROLL for (size_t i = 0; i < 3; ++i) sum = multiply_add(components.parts[i], F(colours.matrix[c][i]), sum);
    channels.parts[c] = xsimd::min(xsimd::max(sum, F(0.0F)), F(255.0F));
  }
  return channels;
}

/// The pixel whose `channel` lands in this lane of one of three interleaved vectors. Three is prime to the number of
/// lanes, so there is exactly one.
constexpr size_t pixel_in_lane(size_t lane, size_t channel, size_t lanes) {
  while (lane % 3 != channel) lane += lanes;
  return lane / 3;
}

/// One permutation a channel and two blends a vector.
template <class F, size_t... Lane>
L1FACE_INLINE void interleave(const Trio<F>& channels, float* out, std::index_sequence<Lane...> /*lanes*/) {
  constexpr size_t kLanes = F::size;
  const auto &a = channels.parts[0].data, &b = channels.parts[1].data, &c = channels.parts[2].data;
  const auto first = in_register(F(__builtin_shufflevector(a, a, pixel_in_lane(Lane, 0, kLanes)...))).data;
  const auto second = in_register(F(__builtin_shufflevector(b, b, pixel_in_lane(Lane, 1, kLanes)...))).data;
  const auto third = in_register(F(__builtin_shufflevector(c, c, pixel_in_lane(Lane, 2, kLanes)...))).data;
  const auto store = [&]<size_t Start>(std::index_sequence<Start>) {
    const auto two = __builtin_shufflevector(first, second, ((Start + Lane) % 3 == 1 ? kLanes + Lane : Lane)...);
    F(__builtin_shufflevector(two, third, ((Start + Lane) % 3 == 2 ? kLanes + Lane : Lane)...))
        .store_unaligned(out + Start);
  };
  store(std::index_sequence<0>{});
  store(std::index_sequence<kLanes>{});
  store(std::index_sequence<2 * kLanes>{});
}

/// Applies `share` of the map's gain, and its offset. Stores a vector of pixels, or the `left` that remain.
template <class F>
L1FACE_INLINE void store_pixels(Trio<F> channels, const ColourMap& colours, float share, size_t left, float* out) {
  L1FACE_UNROLL for (size_t c = 0; c < 3; ++c) channels.parts[c] =
      multiply_add(channels.parts[c], F(colours.gain[c] * share), F(colours.offset[c]));
  float last[3 * F::size];
  interleave(channels, left >= F::size ? out : last, std::make_index_sequence<F::size>{});
  if (left >= F::size) return;
  size_t done = 0;  // In pieces of fixed sizes: a copy of any size takes longer to start than this to finish.
  L1FACE_UNROLL for (size_t piece = F::size / 2; piece > 0; piece /= 2) {
    if ((left & piece) == 0) continue;
    __builtin_memcpy(out + done, last + done, 3 * piece * sizeof(float));
    done += 3 * piece;
  }
}

}  // namespace
}  // namespace l1face::simd
