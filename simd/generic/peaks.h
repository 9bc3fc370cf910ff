#pragma once

#include "simd/generic/vectors.h"

namespace l1face::simd {
namespace {

/// Makes the compiler forget what a register holds, so that it can neither merge nor drop the work on it.
template <class Batch>
L1FACE_INLINE void obscure(Batch& batch) {
#if defined(__aarch64__)
  asm volatile("" : "+w"(batch.data));
#else
  asm volatile("" : "+v"(batch.data));
#endif
}

/// Applies `step(sum, operand)` to enough sums to hide its latency, and returns the number of lanes that it did.
template <class Batch, class Step>
L1FACE_INLINE size_t repeat(size_t rounds, Step step) {
  constexpr size_t kSums = 12;
  Batch operand(typename Batch::value_type{0});
  Batch sums[kSums];
  L1FACE_UNROLL for (Batch& sum : sums) sum = operand;
  for (size_t round = 0; round < rounds; ++round) {
    L1FACE_UNROLL for (Batch& sum : sums) {
      obscure(operand);
      sum = step(sum, operand);
      obscure(sum);
    }
  }
  return rounds * kSums * Batch::size;
}

template <class Isa>
size_t float_multiply_adds(size_t rounds) noexcept {
  return repeat<Floats<Isa>>(rounds, [](auto sum, auto x) { return multiply_add(x, x, sum); });
}

template <class Isa>
size_t byte_multiply_adds(size_t rounds) noexcept {
  if constexpr (kSumsInWords<Isa>) {
    return 2 * repeat<Words<Isa>>(rounds, [](auto sum, auto x) {
             const auto bytes = __builtin_bit_cast(Ints<Isa>, x);
             return sum + __builtin_bit_cast(Words<Isa>, Isa::multiply_pairs(bytes, bytes));
           });
  } else {
    return 4 * repeat<Ints<Isa>>(rounds, [](auto sum, auto x) { return Isa::dot4(sum, x, x); });
  }
}

template <class Isa>
size_t look_ups(size_t rounds) noexcept {
  return repeat<Bytes<Isa>>(rounds, [](auto sum, auto x) { return sum + Isa::look_up(x, x); });
}

template <class Isa>
size_t read(const uint8_t* bytes, size_t count) noexcept {
  for (size_t i = 0; i < count; i += 256) {
    L1FACE_UNROLL for (size_t j = 0; j < 256; j += sizeof(Ints<Isa>)) {
      Ints<Isa> value = load_bytes<Isa>(bytes + i + j);
      obscure(value);
    }
  }
  return count;
}

}  // namespace
}  // namespace l1face::simd
