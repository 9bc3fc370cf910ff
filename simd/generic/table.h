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
      {Isa::kSignedLimit, dot<Isa>, round<Isa>, bound_scores<Isa>, bound_axis_codes<Isa>, select<Isa>, scan_codes<Isa>},
      {kPanelChannels<Isa>, Isa::kUnsignedBias - 128, multiply<Isa>, multiply_shorts<Isa>, multiply_words<Isa>,
       round_pixels<Isa>, multiply_bytes<Isa>, depthwise<Isa>, max_pool<Isa>, scale<Isa>, copy_runs<Isa>},
      picture,
      {float_multiply_adds<Isa>, byte_multiply_adds<Isa>, look_ups<Isa>, read<Isa>},
  };
}

}  // namespace
}  // namespace l1face::simd
