#include "simd/scalar/scalar.h"

namespace l1face::simd {

constexpr PictureKernels kScalarPicture{scalar::blend_rows, scalar::resize_row, scalar::warp_row, scalar::turn_row};

constinit const Kernels kScalar{
    "scalar",
    {kByteLimits, scalar::dot, scalar::round, scalar::bound_scores, scalar::sift, scalar::bound_axis_codes,
     scalar::select, scalar::scan_codes},
    {scalar::kPanelChannels, 0, scalar::multiply, scalar::multiply_shorts, scalar::multiply_words, scalar::round_pixels,
     scalar::multiply_bytes, scalar::depthwise, scalar::max_pool, scalar::scale, scalar::copy_runs},
    kScalarPicture,
};

}  // namespace l1face::simd
