// The float product for a layer of one vector of channels.
#pragma once

#include "simd/generic/finish.h"

namespace l1face::simd {
namespace {

/// For a layer whose channels fill just one vector. FloatTile would load an input for every multiply-add, and loads
/// would bind it. Here a load brings two inputs, and neighbouring lanes keep a channel's even and odd terms apart.
template <class Isa>
class PairedProduct {
 public:
  static constexpr size_t kPixels = 8;
  static constexpr size_t kMaxPairs = 32;

  static bool suits(const Product& product, const Finish& finish) {
    return finish.channels == F::size && product.depth >= 2 && product.runs * (product.depth + 1) / 2 <= kMaxPairs;
  }

  static void run(const Product& product, const Finish& finish) {
    Pair pairs[kMaxPairs];
    const Pair* const end = pair_up(product, pairs);
    tiles<1>(pairs, end, product.in_stride, finish, tiles<kPixels>(pairs, end, product.in_stride, finish, 0));
  }

 private:
  using F = Floats<Isa>;
  static constexpr std::make_index_sequence<F::size> kLanes{};

  struct Pair {
    F weights[2];  ///< For the lower and the upper half of the channels.
    const float* in;
  };

  /// The lanes of one half of `a` and `b`, in turns.
  template <size_t Half, size_t... Lane>
  L1FACE_INLINE static F weave(F a, F b, std::index_sequence<Lane...> /*lanes*/) {
    return __builtin_shufflevector(a.data, b.data, (Half * F::size / 2 + Lane / 2 + Lane % 2 * F::size)...);
  }

  /// Goes on from `pixel` while a whole tile fits, and returns where it stopped.
  template <size_t Pixels>
  static size_t tiles(const Pair* pairs, const Pair* end, size_t stride, const Finish& finish, size_t pixel) {
    const F bias = F::load_aligned(finish.bias);
    const F starts[2] = {weave<0>(bias, F(0.0F), kLanes), weave<1>(bias, F(0.0F), kLanes)};
    for (; pixel + Pixels <= finish.pixels; pixel += Pixels) {
      F halves[Pixels][2];
      L1FACE_UNROLL for (size_t i = 0; i < 2 * Pixels; ++i) halves[i / 2][i % 2] = starts[i % 2];
      const Pair* pair = pairs;
      do {
        const float* in = pair->in + pixel * stride;
        L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) {
          double both = 0;
          __builtin_memcpy(&both, in + p * stride, sizeof both);
          const auto two = __builtin_bit_cast(F, xsimd::batch<double, typename Isa::Arch>(both));
          L1FACE_UNROLL for (size_t h = 0; h < 2; ++h) halves[p][h] = multiply_add(two, pair->weights[h], halves[p][h]);
        }
      } while (++pair != end);
      F sums[Pixels][1];
      L1FACE_UNROLL for (size_t p = 0; p < Pixels; ++p) {
        sums[p][0] = alternate_lanes<0>(halves[p][0], halves[p][1]) + alternate_lanes<1>(halves[p][0], halves[p][1]);
      }
      finish_tile<Isa>(sums, finish, pixel, 0);
    }
    return pixel;
  }

  /// An odd run's last input is paired with the one before it, at a weight of zero.
  static Pair* pair_up(const Product& product, Pair* pair) {
    for (size_t run = 0; run < product.runs; ++run) {
      const auto weight = [&](size_t k) {
        return F::load_aligned(product.weights + (run * product.depth + k) * F::size);
      };
      for (size_t k = 0; k < product.depth; k += 2, ++pair) {
        const size_t first = lesser(k, product.depth - 2);
        const F even = first == k ? weight(k) : F(0.0F);
        *pair = {{weave<0>(even, weight(first + 1), kLanes), weave<1>(even, weight(first + 1), kLanes)},
                 product.in[run] + first};
      }
    }
    return pair;
  }
};

}  // namespace
}  // namespace l1face::simd
