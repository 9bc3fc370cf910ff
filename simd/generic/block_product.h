// The products of queries with blocks of faces in int8, and the bounds that follow from them.
#pragma once

#include "simd/generic/vectors.h"

namespace l1face::simd {
namespace {

/// A vector's worth of the faces in some blocks.
template <class Isa>
class Lanes {
 public:
  static constexpr size_t kRowBytes = 4 * kBlockFaces;

  Lanes(const uint8_t* blocks, size_t dim, size_t face)
      : values_(blocks + face / kBlockFaces * (dim * kBlockFaces + sizeof(BlockTrailer)) + face % kBlockFaces * 4),
        trailer_(values_ + dim * kBlockFaces) {}

  const uint8_t* values_from(size_t place) const { return values_ + place * kBlockFaces; }
  // These are of the faces that lie `vector` vectors further on, in the same block.
  Floats<Isa> scale(size_t vector) const { return as_floats(row(0, vector) & Ints<Isa>(~0xFFFF)); }
  Floats<Isa> bias(size_t vector) const { return as_floats(row(0, vector) << 16); }
  Floats<Isa> tail(size_t vector, size_t head) const {
    return xsimd::batch_cast<float>((row(1, vector) >> static_cast<int>(8 * head)) & Ints<Isa>(0xFF));
  }

 private:
  Ints<Isa> row(size_t number, size_t vector) const {
    return load_bytes<Isa>(trailer_ + number * kRowBytes + vector * sizeof(Ints<Isa>));
  }
  static Floats<Isa> as_floats(Ints<Isa> bits) { return __builtin_bit_cast(Floats<Isa>, bits); }

  const uint8_t* values_;
  const uint8_t* trailer_;
};

/// A query, made ready for the product of its values [begin, end) with those of many faces.
template <class Isa>
struct Multiplier {
  static constexpr size_t kMostRuns = kSumsInWords<Isa> ? kMaxDim / kRunValues : 1;

  /// Where the sum that takes in the value at `place` is widened.
  static size_t end_of_run(size_t place, size_t end) { return lesser((place / kRunValues + 1) * kRunValues, end); }

  // Each sum starts at minus what the faces' 128 will add. One of 16 bits may wrap round on its way, and comes back.
  L1FACE_INLINE void prepare(const RoundedQuery& query, size_t begin, size_t end, int32_t slack) {
    values = query.values;
    addend = slack;
    for (size_t run = 0, run_end = 0; begin < end; ++run, begin = run_end) {
      run_end = end_of_run(begin, end);
      const auto half = [&](size_t which) {
        const uint16_t* sums = query.half_sums + which;
        return -Isa::kUnsignedBias * static_cast<int16_t>(sums[run_end / kDimStep * 2] - sums[begin / kDimStep * 2]);
      };
      if constexpr (kSumsInWords<Isa>) {
        starts[run] = static_cast<int32_t>(static_cast<uint16_t>(half(0)) | static_cast<uint32_t>(half(1)) << 16);
      } else {
        addend += half(0) + half(1);
      }
    }
  }

  const int8_t* values;
  int32_t addend;
  int32_t starts[kMostRuns];  ///< Of the sums in 16 bits.
};

/// Adds the products of the values [begin, end) to sums of 16 or 32 bits. `between_steps` gets the address of the next
/// faces' values.
template <class Isa, size_t Parts, size_t Queries, size_t Vectors, class BetweenSteps>
L1FACE_INLINE void add_products(Ints<Isa> (&parts)[Parts][Queries][Vectors], const Multiplier<Isa>* queries,
                                const Lanes<Isa>& lanes, size_t begin, size_t end, BetweenSteps between_steps) {
  using I = Ints<Isa>;
  using W = Words<Isa>;
  const uint8_t* row = lanes.values_from(begin);
  do {
    between_steps(row);
    L1FACE_UNROLL for (size_t step = 0; step < kDimStep / 4; ++step, row += Lanes<Isa>::kRowBytes) {
      I operands[Vectors];
      L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) operands[v] =
          Isa::as_operand(load_bytes<Isa>(row + v * sizeof(I)));
      L1FACE_UNROLL for (size_t q = 0; q < Queries; ++q) {
        const I four = broadcast_four_bytes<Isa>(queries[q].values + begin + step * 4);
        L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
          I& sum = parts[step % Parts][q][v];
          if constexpr (kSumsInWords<Isa>) {
            const auto pairs = __builtin_bit_cast(W, Isa::multiply_pairs(operands[v], four));
            sum = in_register(__builtin_bit_cast(I, __builtin_bit_cast(W, sum) + pairs));
          } else {
            sum = Isa::dot4(sum, operands[v], four);
          }
        }
      }
    }
  } while ((begin += kDimStep) != end);
}

/// Sets `sums` to those products, plus the slack. Where a step waits for the last one's result, each has `Splits`
/// parts.
template <class Isa, size_t Splits, size_t Queries, size_t Vectors, class BetweenSteps>
L1FACE_INLINE void multiply_lanes(Ints<Isa> (&sums)[Queries][Vectors], const Multiplier<Isa>* queries,
                                  const Lanes<Isa>& lanes, size_t begin, size_t end, BetweenSteps between_steps) {
  using I = Ints<Isa>;
  const auto each = [&](auto apply) __attribute__((always_inline)) {
    L1FACE_UNROLL for (size_t q = 0; q < Queries; ++q) {
      L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) apply(q, v);
    }
  };
  if constexpr (kSumsInWords<Isa>) {
    alignas(kLineBytes) int32_t earlier[Queries][Vectors][I::size];
    for (size_t run = 0;; ++run) {
      I words[1][Queries][Vectors];
      each([&](size_t q, size_t v) { words[0][q][v] = I(queries[q].starts[run]); });
      const size_t run_end = Multiplier<Isa>::end_of_run(begin, end);
      add_products(words, queries, lanes, begin, run_end, between_steps);
      const auto widen = [&](I before, size_t q, size_t v) {
        sums[q][v] = Isa::dot2(before, words[0][q][v], I(0x00010001));
      };
      if (run == 0) {
        each([&](size_t q, size_t v) { widen(I(queries[q].addend), q, v); });
      } else {
        each([&](size_t q, size_t v) { widen(I::load_aligned(earlier[q][v]), q, v); });
      }
      if (run_end == end) break;
      begin = run_end;
      each([&](size_t q, size_t v) { sums[q][v].store_aligned(earlier[q][v]); });
      asm("" : "+m"(earlier));  // Or the compiler tries to keep them in the registers that the next run needs.
    }
  } else {
    I parts[Splits][Queries][Vectors];
    L1FACE_UNROLL for (size_t s = 0; s < Splits; ++s)
        each([&](size_t q, size_t v) { parts[s][q][v] = I(s == 0 ? queries[q].addend : 0); });
    add_products(parts, queries, lanes, begin, end, between_steps);
    L1FACE_UNROLL for (size_t s = 1; s < Splits; ++s)
        each([&](size_t q, size_t v) { parts[0][q][v] += parts[s][q][v]; });
    each([&](size_t q, size_t v) { sums[q][v] = parts[0][q][v]; });
  }
}

template <class Isa>
L1FACE_INLINE Floats<Isa> bound_of(Ints<Isa> sum, Floats<Isa> scale, Floats<Isa> query_scale, Floats<Isa> rest) {
  return multiply_add(xsimd::batch_cast<float>(sum) * scale, query_scale, rest);
}

}  // namespace
}  // namespace l1face::simd
