// Computes some rows of one layer, by handing the kernels the right pointers.
#pragma once

#include "engine/nn/plan.h"

namespace l1face::nn {

/// A tensor as it lies in the arena while one strip runs.
struct TensorRows {
  float* data = nullptr;
  const Placement* placement = nullptr;
  size_t channels = 0;
  int first_column = 0;  ///< The column at the start of each stored row.

  float* at(int y, int x) const {
    return data + (y % placement->rows) * placement->row_stride + (x - first_column) * channels;
  }
  /// How many rows of `columns` from `y` on follow each other with no gap. It is at least 1.
  int rows_in_a_run(int y, Range columns) const {
    return columns.size() * channels == placement->row_stride ? placement->rows - y % placement->rows : 1;
  }
};

struct RowTask {
  const PackedLayer& layer;
  const PackedLayer& input_layer;
  const TensorRows& in;
  const TensorRows* residual;
  const TensorRows& out;
  Range rows;
  Range columns;
};

struct Workspace {
  const simd::NetworkKernels& kernels;
  const float* zeros;
  float* patches;
  float* rounding;
};

/// Runs a convolution on `finish.pixels` windows that have been gathered, `stride` floats apart.
void multiply(const PackedLayer& layer, const PackedLayer& input_layer, const float* windows, size_t stride,
              simd::Finish finish, const Workspace& workspace);

/// A layer's bias and activation, for `pixels` pixels at `out`.
simd::Finish finish_of(const PackedLayer& layer, float* out, size_t pixels, const float* residual = nullptr);

/// Requires the input rows that rows_needed() names.
void run_rows(const RowTask& task, const Workspace& workspace);

}  // namespace l1face::nn
