// Computes some rows of one layer, by handing the kernels the right pointers.
#pragma once

#include "engine/nn/plan.h"

namespace l1face::nn {

/// A tensor as it lies in the arena while one strip or tile runs.
struct TensorRows {
  float* data = nullptr;
  Size size;
  size_t channels = 0;
  int rows = 0;  ///< How many it holds. They wrap round.
  size_t row_stride = 0;
  int first_row = 0;     ///< The row at the start of the memory.
  int first_column = 0;  ///< The column at the start of each stored row.
  float largest = 0;     ///< For the picture and its scalings: no value has a larger magnitude.

  /// Only rings wrap, and a division is much of a small call.
  int slot_of(int y) const { return y - first_row < rows ? y - first_row : (y - first_row) % rows; }
  float* at(int y, int x) const { return data + slot_of(y) * row_stride + (x - first_column) * channels; }
  /// How many rows of `columns` from `y` on follow each other with no gap. It is at least 1.
  int rows_in_a_run(int y, Range columns) const {
    return columns.size() * channels == row_stride ? rows - slot_of(y) : 1;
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
  const uint8_t** tap_addresses;
};

/// Runs a dense layer on `finish.pixels` copies of its input tensor, which follow each other from `copies` on.
void multiply_copies(const PackedLayer& layer, const TensorRows& in, const float* copies, const simd::Finish& finish,
                     const Workspace& workspace);

/// A layer's bias and activation, for `pixels` pixels at `out`.
simd::Finish finish_of(const PackedLayer& layer, float* out, size_t pixels, const float* residual = nullptr);

/// Requires the input rows that rows_needed() names.
void run_rows(const RowTask& task, const Workspace& workspace);

}  // namespace l1face::nn
