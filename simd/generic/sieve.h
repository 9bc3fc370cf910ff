// The kernel of an exact search for many queries: it bounds every face by its head, and finishes only those that pass.
#pragma once

#include "simd/generic/block_product.h"

namespace l1face::simd {
namespace {

/// The bounds from the heads, for each vector of faces and each query of a group.
template <class Isa>
struct HeadBounds {
  static constexpr size_t kMost = kMaxSieved / Floats<Isa>::size;

  alignas(kLineBytes) float bounds[kMaxSieved];
  /// Whether any lane has what the query needs. A branch on that would be mispredicted each time that it was taken.
  alignas(kLineBytes) uint8_t is_open[kMost] = {};
};

/// Does `Queries` queries, from `first` on.
template <class Isa, size_t Queries, size_t Vectors, size_t Splits>
[[gnu::noinline]] void bound_heads(const Sieve& given, size_t first, HeadBounds<Isa>& heads) {
  using F = Floats<Isa>;
  const Sieve sieve = given;
  const SieveQuery* queries = sieve.queries + first;
  const size_t faces = sieve.block_count * kBlockFaces;
  Multiplier<Isa> multipliers[Queries];
  L1FACE_UNROLL for (size_t q = 0; q < Queries; ++q) multipliers[q].prepare(queries[q], 0, sieve.head_values,
                                                                            queries[q].slack);
  Prefetcher prefetcher(first == 0 ? sieve.next : Prefetch{},
                        faces / (Vectors * F::size) * (sieve.head_values / kDimStep), sieve.blocks);
  for (size_t face = 0; face < faces; face += Vectors * F::size) {
    const Lanes<Isa> lanes(sieve.blocks, sieve.dim, face);
    Ints<Isa> sums[Queries][Vectors];
    multiply_lanes<Isa, Splits>(sums, multipliers, lanes, 0, sieve.head_values,
                                [&](const uint8_t* /*row*/) { prefetcher.step(); });
    F scales[Vectors];
    F biases[Vectors];
    F tails[Vectors];
    L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
      scales[v] = lanes.scale(v);
      biases[v] = lanes.bias(v);
      tails[v] = lanes.tail(v, sieve.head);
    }
    const size_t corner = face / F::size * kQueryGroup + first;
    float* const bounds = heads.bounds + corner * F::size;
    uint8_t* const is_open = heads.is_open + corner;
    L1FACE_UNROLL for (size_t q = 0; q < Queries; ++q) {
      const F scale(queries[q].scale);
      const F tail_scale(queries[q].tail_scale);
      const F needed(queries[q].needed);
      L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
        const F bound = bound_of<Isa>(sums[q][v], scales[v], scale, multiply_add(tails[v], tail_scale, biases[v]));
        bound.store_aligned(bounds + (v * kQueryGroup + q) * F::size);
        is_open[v * kQueryGroup + q] = Isa::at_least(bound, needed) != 0 ? 1 : 0;
      }
    }
  }
}

/// Puts the tails' products in place of their bounds, for one vector of faces. Returns the end of the hits.
template <class Isa>
L1FACE_INLINE SieveHit* add_hits(const Sieve& sieve, size_t q, size_t face, float* bounds, SieveHit* hit) {
  using F = Floats<Isa>;
  const SieveQuery& query = sieve.queries[q];
  F bound = F::load_aligned(bounds);
  if (sieve.head_values < sieve.dim) {
    const Lanes<Isa> lanes(sieve.blocks, sieve.dim, face);
    Multiplier<Isa> multiplier;
    multiplier.prepare(query, sieve.head_values, sieve.dim, 0);
    Ints<Isa> sum[1][1];
    multiply_lanes<Isa, 2>(sum, &multiplier, lanes, sieve.head_values, sieve.dim, [](const uint8_t* /*row*/) {});
    bound = bound_of<Isa>(sum[0][0], lanes.scale(0), F(query.scale),
                          multiply_add(lanes.tail(0, sieve.head), F(-query.tail_scale), bound));
    bound.store_aligned(bounds);
  }
  for (uint32_t bits = Isa::at_least(bound, F(query.needed)); bits != 0; bits &= bits - 1) {
    const int lane = __builtin_ctz(bits);
    *hit++ = {bounds[lane], static_cast<uint16_t>(face + lane), static_cast<uint16_t>(q)};
  }
  return hit;
}

template <class Isa>
size_t sift(const Sieve& sieve) noexcept {
  using F = Floats<Isa>;
  using B = Bytes<Isa>;
  constexpr size_t kMany = Isa::kRegisters / 4;  // With two vectors of faces, sums take half of the registers.
  constexpr size_t kBlockVectors = kBlockFaces / F::size;
  HeadBounds<Isa> heads;
  size_t q = 0;
  for (; q + kMany <= sieve.query_count; q += kMany) bound_heads<Isa, kMany, 2, 1>(sieve, q, heads);
  for (; q + 2 <= sieve.query_count; q += 2) bound_heads<Isa, 2, 2, 2>(sieve, q, heads);
  if (q < sieve.query_count) bound_heads<Isa, 1, kBlockVectors, 8 / kBlockVectors>(sieve, q, heads);

  SieveHit* hit = sieve.hits;
  for (size_t first = 0; first < sieve.block_count * kBlockVectors * kQueryGroup; first += B::size) {
    for (uint64_t bits = Isa::at_most(B(uint8_t{1}), B::load_aligned(heads.is_open + first)); bits != 0;
         bits &= bits - 1) {
      const size_t place = first + __builtin_ctzll(bits);
      hit =
          add_hits<Isa>(sieve, place % kQueryGroup, place / kQueryGroup * F::size, heads.bounds + place * F::size, hit);
    }
  }
  return hit - sieve.hits;
}

}  // namespace
}  // namespace l1face::simd
