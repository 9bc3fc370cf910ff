// Layers that slide a window over each channel, or each pair of channels, by itself.
#pragma once

#include "simd/generic/finish.h"
#include "simd/generic/reach.h"

namespace l1face::simd {
namespace {

template <class F>
L1FACE_INLINE F swap_partners(F value) {
  return [&]<size_t... Lane>(std::index_sequence<Lane...>) {
    return F(__builtin_shufflevector(value.data, value.data, (Lane ^ 1)...));
  }(std::make_index_sequence<F::size>{});
}

/// A 3x3 window with one column of padding at most, over one vector of channels. The weights stay in registers along
/// the row, and each input column is loaded once: it ends one output's sum and feeds those that follow.
template <class Isa, size_t Stride, size_t Rows, bool Paired>
class Window3x3 {
 public:
  L1FACE_INLINE Window3x3(const WindowRow& window, const DepthwiseFilter& filter, const Finish& finish, size_t channel)
      : outs_{finish.out + channel, Rows == 2 ? filter.second_out + channel : nullptr} {
    L1FACE_UNROLL for (size_t y = 0; y < kHeight; ++y) rows_[y] = window.rows[y] + channel;
    L1FACE_UNROLL for (size_t set = 0; set < kSets; ++set) {
      const float* weights = (set == 0 ? filter.weights : filter.partner_weights) + channel;
      L1FACE_UNROLL for (size_t i = 0; i < 9; ++i) taps_[set][i] = F::load_aligned(weights + i * finish.channels);
      L1FACE_UNROLL for (size_t row = 0; row < Rows; ++row) {
        start_.of[row][set] = set == 0 ? F::load_aligned(finish.bias + channel) : F(0.0F);
      }
    }
  }

  template <class Activate>
  L1FACE_INLINE void run(const WindowRow& window, size_t pixels, size_t channels, Activate activate) const {
    const auto store = [&](const Sums& sums, size_t to) __attribute__((always_inline)) {
      L1FACE_UNROLL for (size_t row = 0; row < Rows; ++row) {
        const F sum = Paired ? sums.of[row][0] + swap_partners(sums.of[row][kSets - 1]) : sums.of[row][0];
        activate(sum).store_aligned(outs_[row] + to);
      }
    };
    // Every window but the last has all the columns to its right.
    const size_t last = (pixels - 1) * channels;
    const bool last_is_whole = (pixels - 1) * Stride + 2 - window.pad < window.columns;
    size_t at = (1 - window.pad) * channels;
    Sums sums = window.pad == 0 ? add(start_, load(0), 0) : start_;
    if constexpr (Stride == 1) {
      Column in = load(at);
      sums = add(sums, in, 1);
      Sums following = add(start_, in, 0);
      for (size_t to = 0; to != last; to += channels) {
        in = load(at += channels);
        store(add(sums, in, 2), to);
        sums = add(following, in, 1);
        following = add(start_, in, 0);
      }
    } else {
      for (size_t to = 0; to != last; to += channels, at += 2 * channels) {
        sums = add(sums, load(at), 1);
        const Column shared = load(at + channels);
        store(add(sums, shared, 2), to);
        sums = add(start_, shared, 0);
      }
      sums = add(sums, load(at), 1);
    }
    store(last_is_whole ? add(sums, load(at + channels), 2) : sums, last);
  }

 private:
  using F = Floats<Isa>;
  static constexpr size_t kHeight = 3 + (Rows - 1) * Stride;
  static constexpr size_t kSets = Paired ? 2 : 1;

  struct Column {
    F of[kHeight];
  };
  struct Sums {
    F of[Rows][kSets];
  };

  L1FACE_INLINE Column load(size_t at) const {
    Column column;
    L1FACE_UNROLL for (size_t y = 0; y < kHeight; ++y) column.of[y] = in_register(F::load_aligned(rows_[y] + at));
    return column;
  }

  L1FACE_INLINE Sums add(Sums sums, const Column& in, size_t x) const {
    L1FACE_UNROLL for (size_t y = 0; y < 3; ++y) {
      L1FACE_UNROLL for (size_t i = 0; i < Rows * kSets; ++i) {
        F& sum = sums.of[i / kSets][i % kSets];
        sum = multiply_add(in.of[i / kSets * Stride + y], taps_[i % kSets][3 * y + x], sum);
      }
    }
    return sums;
  }

  const float* rows_[kHeight];
  float* outs_[2];
  F taps_[kSets][9];
  Sums start_;
};

template <class Isa, size_t Stride, size_t Rows, bool Paired>
void depthwise_3x3(const WindowRow& window, const DepthwiseFilter& filter, const Finish& finish) {
  using F = Floats<Isa>;
  const Activation& activation = finish.activation;
  const F low(activation.low);
  const F high(activation.high);
  const auto run = [&](auto activation_at) __attribute__((always_inline)) {
    for (size_t channel = 0; channel < finish.channels; channel += F::size) {
      Window3x3<Isa, Stride, Rows, Paired>(window, filter, finish, channel)
          .run(window, finish.pixels, finish.channels, activation_at(channel));
    }
  };
  if (activation.slope != nullptr) {
    run([&](size_t channel) {
      return [slope = F::load_aligned(activation.slope + channel)](F sum) { return Isa::leaky(sum, slope); };
    });
  } else if (activation.high < kInfinity) {
    run([&](size_t /*channel*/) { return [&](F sum) { return xsimd::min(xsimd::max(sum, low), high); }; });
  } else {
    run([&](size_t /*channel*/) { return [&](F sum) { return xsimd::max(sum, low); }; });
  }
}

/// Column by column, as Window3x3 goes: a strip may take either way, and the rounding must not show which.
template <class Isa>
void depthwise_any(const WindowRow& window, const DepthwiseFilter& filter, const Finish& finish) {
  using F = Floats<Isa>;
  const size_t channels = finish.channels;
  for (size_t pixel = 0; pixel < finish.pixels; ++pixel) {
    const Reach reach(window, pixel);
    for (size_t channel = 0; channel < channels; channel += F::size) {
      const auto add = [&](F sum, const float* weights) {
        for (size_t x = reach.begin; x < reach.end; ++x) {
          for (size_t y = 0; y < window.height; ++y) {
            sum = multiply_add(F::load_aligned(window.rows[y] + (reach.column + x) * channels + channel),
                               F::load_aligned(weights + (y * window.width + x) * channels + channel), sum);
          }
        }
        return sum;
      };
      F sum[1][1] = {{add(F::load_aligned(finish.bias + channel), filter.weights)}};
      if (filter.partner_weights != nullptr) sum[0][0] += swap_partners(add(F(0.0F), filter.partner_weights));
      finish_tile<Isa>(sum, finish, pixel, channel);
    }
  }
}

template <class Isa>
void depthwise(const WindowRow& window, const DepthwiseFilter& filter, const Finish& finish) noexcept {
  const Activation& activation = finish.activation;
  const bool slope_and_clamp =
      activation.slope != nullptr && (activation.low > -kInfinity || activation.high < kInfinity);
  const bool paired = filter.partner_weights != nullptr;
  const bool slides = window.height == 3 && window.width == 3 && window.pad <= 1 && !slope_and_clamp &&
                      window.stride <= (paired ? 1 : 2) &&
                      (finish.pixels - 1) * window.stride + 1 - window.pad < window.columns;
  const auto of_stride = [&](auto* one, auto* two) { return window.stride == 1 ? one : two; };
  if (slides && !paired && filter.second_out != nullptr) {
    return of_stride(depthwise_3x3<Isa, 1, 2, false>, depthwise_3x3<Isa, 2, 2, false>)(window, filter, finish);
  }
  WindowRow row = window;
  Finish end = finish;
  for (size_t y = 0; y < (filter.second_out != nullptr ? 2 : 1); ++y) {
    if (!slides) {
      depthwise_any<Isa>(row, filter, end);
    } else if (paired) {
      depthwise_3x3<Isa, 1, 1, true>(row, filter, end);
    } else {
      of_stride(depthwise_3x3<Isa, 1, 1, false>, depthwise_3x3<Isa, 2, 1, false>)(row, filter, end);
    }
    row.rows += window.stride;
    end.out = filter.second_out;
  }
}

}  // namespace
}  // namespace l1face::simd
