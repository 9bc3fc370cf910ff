// What the generic kernels share. Each file in isa/ compiles them once, for an `Isa` that supplies:
//
//   Arch                     the xsimd architecture
//   kRegisters               how many vector registers there are
//   kHasByteDot              whether `dot4` takes any bytes; if not, each two products must fit 16 bits
//   kUnsignedBias            what `dot4` sees added to each byte from `as_operand`: 128 or 0
//   as_operand(bytes)        makes stored bytes, an int8 plus 128 each, fit for `dot4`
//   dot4(sum, operand, s8)   adds four byte products to each 32-bit lane
//   multiply_pairs(operand, s8)  the sums of two such products, in 16 bits; needed without kHasByteDot
//   dot2(sum, a, b)          adds two products of 16-bit integers to each
//   at_least(a, b)           one bit a lane
//   at_most(a, b)            the same for bytes
//   table(bytes)             16 bytes, made fit for `look_up`
//   look_up(table, indices)  one of those for each byte
//   widen(bytes)             a vector of floats from as many bytes
//   permute(floats, lanes)   one of a vector's worth of floats for each lane; optional
//   permute_from<First>(others, floats, lanes)  the same from lane First on, and `others` before it
//   leaky(x, slope)          x < 0 ? slope * x : x
//   larger_magnitude(a, b)   the larger of |a| and |b|
//   nearest(floats)          rounds to integers
//   narrow(ints, bytes)      stores the low byte of each integer
//   narrow_to_words(ints, words)  stores each in 16 bits
//   pack_operands(a, b, c, d)  four vectors of integers, each a byte as `dot4` sees its operand, as one of bytes
//
// Everything here has internal linkage, so that the linker cannot merge two instruction sets' copies. For the same
// reason these files use no function of the standard library.
#pragma once

#include <utility>
#include <xsimd/xsimd.hpp>

#include "simd/kernels.h"

#define L1FACE_INLINE [[gnu::always_inline]] inline
/// For loops over arrays of accumulators, which stay in registers only if every index is a constant.
#define L1FACE_UNROLL _Pragma("GCC unroll 32")

namespace l1face::simd {
namespace {

template <class Isa>
using Floats = xsimd::batch<float, typename Isa::Arch>;
template <class Isa>
using Ints = xsimd::batch<int32_t, typename Isa::Arch>;
template <class Isa>
using Words = xsimd::batch<uint16_t, typename Isa::Arch>;
template <class Isa>
using Bytes = xsimd::batch<uint8_t, typename Isa::Arch>;

/// Without a fused dot product, widening each step's sums would take more operations than the products do.
template <class Isa>
constexpr bool kSumsInWords = !Isa::kHasByteDot;

constexpr float kInfinity = __builtin_huge_valf();
constexpr size_t kLineBytes = 64;

constexpr size_t lesser(size_t a, size_t b) { return a < b ? a : b; }
constexpr float greater(float a, float b) { return a > b ? a : b; }

template <class Isa>
L1FACE_INLINE Ints<Isa> broadcast_four_bytes(const void* bytes) {
  int32_t word = 0;
  __builtin_memcpy(&word, bytes, sizeof word);
  return Ints<Isa>(word);
}

template <class Isa>
L1FACE_INLINE Ints<Isa> load_bytes(const void* bytes) {
  return Ints<Isa>::load_aligned(static_cast<const int32_t*>(bytes));
}

/// a * b + c, rounded once wherever the CPU can. For AVX-512, xsimd 8.1 would leave that to the compiler.
template <class F>
L1FACE_INLINE F multiply_add(F a, F b, F c) {
#if defined(__AVX512F__)
  return _mm512_fmadd_ps(a, b, c);
#else
  return xsimd::fma(a, b, c);
#endif
}

/// Pins a value to a register.  Left alone, the compiler reads memory again in each instruction that uses it, and
/// regroups a run of additions until the sums spill.
template <class Batch>
L1FACE_INLINE Batch in_register(Batch batch) {
#if defined(__aarch64__)
  asm("" : "+w"(batch.data));
#else
  asm("" : "+v"(batch.data));
#endif
  return batch;
}

/// Every second lane of `a` and then of `b`, from lane `First` on.
template <size_t First, class F>
L1FACE_INLINE F alternate_lanes(F a, F b) {
  return [&]<size_t... Lane>(std::index_sequence<Lane...>) {
    return F(__builtin_shufflevector(a.data, b.data, (2 * Lane + First)...));
  }(std::make_index_sequence<F::size>{});
}

/// Folds the lanes of `Size` bytes in halves. xsimd 8.1 has no reductions under the names that 14 has.
template <size_t Size, class Fold>
L1FACE_INLINE float fold_lanes(const void* lanes, Fold fold) {
  if constexpr (Size == sizeof(float)) {
    return *static_cast<const float*>(lanes);
  } else {
    using Half [[gnu::vector_size(Size / 2)]] = float;
    Half halves[2];
    __builtin_memcpy(halves, lanes, Size);
    const Half folded = fold(halves[0], halves[1]);
    return fold_lanes<Size / 2>(&folded, fold);
  }
}

template <class Batch>
L1FACE_INLINE float sum_of_lanes(const Batch& batch) {
  return fold_lanes<sizeof batch>(&batch, [](auto a, auto b) { return a + b; });
}

template <class Batch>
L1FACE_INLINE float largest_lane(const Batch& batch) {
  return fold_lanes<sizeof batch>(&batch, [](auto a, auto b) { return a > b ? a : b; });
}

/// For a loop that streams from far away: its own work fills the CPU's window, so too few loads would be in flight.
template <size_t Count, size_t Distance = 4096>
L1FACE_INLINE void read_ahead(const uint8_t* bytes) {
  L1FACE_UNROLL for (size_t i = 0; i < Count; i += kLineBytes) __builtin_prefetch(bytes + Distance + i, 0, 3);
}

/// Spreads the requests for a Prefetch over `steps` steps: asked for at once, they would stall the load queue.
class Prefetcher {
 public:
  /// An empty range has `idle` fetched again and again, which costs less than a branch.
  Prefetcher(Prefetch range, size_t steps, const uint8_t* idle)
      : next_(range.bytes != 0 ? range.begin : idle),
        lines_(static_cast<uint32_t>(range.bytes / kLineBytes) / static_cast<uint32_t>(steps) + 1),
        stride_(static_cast<uint32_t>(range.bytes) / static_cast<uint32_t>(steps * lines_) +
                (range.bytes != 0 ? 1 : 0)) {}

  L1FACE_INLINE void step() {
    size_t left = lines_;
    do {
      __builtin_prefetch(next_, 0, 2);
      next_ += stride_;
    } while (--left != 0);
  }

 private:
  const uint8_t* next_;
  size_t lines_;
  size_t stride_;
};

}  // namespace
}  // namespace l1face::simd
