// Where every tensor of a network lies in one arena, and in what pieces it is computed, for one input size.
//
// Layers that feed only the next one form a chain. A chain runs over column strips and, within a strip, over bands of
// rows, so its inner tensors are never whole: each is a ring of the few rows that its reader still needs.
// Where a reader's windows do not overlap, as in rounding and pooling, there is not even a ring: the two layers take
// turns on a tile that stays in L1.
#pragma once

#include <vector>

#include "engine/nn/network.h"

namespace l1face::nn {

/// Rows or columns [begin, end).
struct Range {
  int begin = 0;
  int end = 0;

  int size() const { return end - begin; }
};

/// The input columns and rows that a layer needs for some of its output's.
Range columns_needed(const PackedLayer& layer, Range outputs, Size input);
Range rows_needed(const PackedLayer& layer, Range outputs, Size input);

enum class Kept { whole, ring, tile };

struct Placement {
  Size size;
  Kept kept = Kept::whole;
  int rows = 0;           ///< How many it holds.
  int band = 0;           ///< The most rows that are computed at once.
  Size tile;              ///< If its input is kept as a tile: the pieces in which a band is computed.
  size_t row_stride = 0;  ///< In floats, as all sizes and offsets here.
  size_t offset = 0;
  int last_reader = 0;  ///< The end of the last chain that needs it.

  size_t floats() const { return rows * row_stride; }
};

struct Chain {
  int first = 0;
  int last = 0;
  int strip_width = 0;  ///< In columns of the last layer.
};

struct Plan {
  /// Plans for `input`, with rings that take about `cache_bytes` a chain. Only the first call allocates.
  void make(const Network& network, Size input, size_t cache_bytes);

  std::vector<Placement> tensors;
  std::vector<Chain> chains;
  size_t zero_floats = 0;  ///< The arena opens with a row of zeros, which stands for the padding above and below.
  size_t patches_offset = 0;
  size_t most_tap_addresses = 0;
  size_t arena_floats = 0;
};

/// How many pictures share one reading of a closing dense layer's weights.
inline constexpr size_t kMostBatchedPictures = 8;

/// The most pixels that one integer product takes. It needs the address of each one's taps.
size_t byte_product_pixels(const PackedLayer& layer);

/// How a convolution with a window copies its input pixels into rows of a matrix.
struct PatchLayout {
  PatchLayout(const PackedLayer& layer, const PackedLayer& input);

  size_t depth;
  size_t stride;  ///< Leaves room for the copy to run over.
  size_t count;   ///< Patches that are gathered before a product.
};

}  // namespace l1face::nn
