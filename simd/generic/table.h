// Fills a table with the generic kernels, compiled for one instruction set.
#pragma once

#include "simd/generic/axis_scan.h"
#include "simd/generic/byte_product.h"
#include "simd/generic/code_scan.h"
#include "simd/generic/depthwise.h"
#include "simd/generic/exact_scan.h"
#include "simd/generic/max_pool.h"
#include "simd/generic/peaks.h"
#include "simd/generic/product.h"
#include "simd/generic/resize.h"
#include "simd/generic/rounding.h"
#include "simd/generic/rows.h"
#include "simd/generic/short_product.h"
#include "simd/generic/sieve.h"
#include "simd/generic/warp.h"
#include "simd/generic/word_product.h"

namespace l1face::simd {
namespace {

template <class Isa>
constexpr PictureKernels make_picture_table() {
  return {blend_rows<Isa>, resize_row<Isa>, warp_row<Isa>, turn_row<Isa>};
}

template <class Isa>
constexpr Kernels make_table(const char* name, const PictureKernels& picture) {
  return {
      name,
      {kSumsInWords<Isa> ? kWordLimits : kByteLimits, dot<Isa>, round<Isa>, bound_scores<Isa>, sift<Isa>,
       bound_axis_codes<Isa>, select<Isa>, scan_codes<Isa>},
      {kPanelChannels<Isa>, Isa::kUnsignedBias - 128, multiply<Isa>, multiply_shorts<Isa>, multiply_words<Isa>,
       round_pixels<Isa>, multiply_bytes<Isa>, depthwise<Isa>, max_pool<Isa>, scale<Isa>, copy_runs<Isa>},
      picture,
      {float_multiply_adds<Isa>, byte_multiply_adds<Isa>, look_ups<Isa>, read<Isa>},
  };
}

template <const Kernels& kBase, auto kGroup, auto kKernel, class... Arguments>
void call_base(Arguments... arguments) noexcept {
  (kBase.*kGroup.*kKernel)(arguments...);
}

/// For an instruction set that adds only integer products to that of `kBase`. The large kernels without any are not
/// compiled a second time.
template <class Isa, const Kernels& kBase>
constexpr Kernels extend_table(const char* name, const PictureKernels& picture) {
  Kernels table = make_table<Isa>(name, picture);
  table.match.scan_codes = call_base<kBase, &Kernels::match, &MatchKernels::scan_codes>;
  table.network.multiply = call_base<kBase, &Kernels::network, &NetworkKernels::multiply>;
  table.network.multiply_shorts = call_base<kBase, &Kernels::network, &NetworkKernels::multiply_shorts>;
  table.network.round_pixels = call_base<kBase, &Kernels::network, &NetworkKernels::round_pixels>;
  table.network.depthwise = call_base<kBase, &Kernels::network, &NetworkKernels::depthwise>;
  return table;
}

}  // namespace
}  // namespace l1face::simd
