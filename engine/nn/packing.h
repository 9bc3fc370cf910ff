// Puts a layer's weights in the forms and orders that the kernels read.
#pragma once

#include "engine/core/aligned.h"
#include "engine/nn/graph.h"
#include "simd/kernels.h"

namespace l1face::nn {

/// How a convolution keeps its weights, and so which kernel runs it. Shorts meet floats, and words meet words.
enum class WeightType { floats, shorts, bytes, words };

/// Only the arrays of its type are filled.
struct PackedWeights {
  WeightType type = WeightType::floats;
  AlignedVector<float> floats;
  AlignedVector<int16_t> shorts;  ///< Or words.
  AlignedVector<int8_t> bytes;
  AlignedVector<float> scales;         ///< What an integer's step is worth, for each output channel.
  AlignedVector<int32_t> corrections;  ///< As simd::ByteProduct has them.

  size_t size_in_bytes() const {
    return floats.size() * sizeof(float) + shorts.size() * sizeof(int16_t) + bytes.size();
  }
};

/// `channels` and `input_stride` are the layer's output and input channels with their padding.
PackedWeights pack_convolution(const Layer& layer, WeightType type, size_t channels, size_t input_stride,
                               bool signed_input, const simd::NetworkKernels& kernels);
/// [tap][channel], for a depthwise or a scale layer. A paired one has a second such array, for the partners.
PackedWeights pack_taps(const Layer& layer, size_t channels);

}  // namespace l1face::nn
