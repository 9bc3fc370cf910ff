// A graph made ready for one kernel table: fused, with its weights packed. It never changes, so threads share it.
#pragma once

#include <l1face/precision.h>

#include <filesystem>

#include "engine/nn/packing.h"

namespace l1face::nn {

/// A Layer whose channels are padded with zeros to whole vectors, and whose weights are in the kernels' order.
struct PackedLayer {
  Op op = Op::input;
  int input = kNoLayer;
  int residual = kNoLayer;
  Window window;
  size_t channels = 0;       ///< Floats in a pixel, with the padding. A picture that only convolutions read has none.
                             ///< A rounded pixel counts the floats that would fill its bytes.
  size_t multiply_adds = 0;  ///< For one pixel, without the padding.
  bool never_negative = false;
  bool paired = false;
  PackedWeights weights;
  AlignedVector<float> bias;
  AlignedVector<float> slope;
  float low = -INFINITY;
  float high = INFINITY;
  const void* next_weights = nullptr;  ///< Those of the next convolution in bytes.
};

class Network {
 public:
  Network(Graph graph, const simd::Kernels& kernels, Precision precision);
  Network(Network&&) = default;
  Network& operator=(Network&&) = default;

  /// Reads an ONNX file or dlib's model, for the active kernels. `size` stands in for an input size that the file
  /// leaves open. Errors name the file.
  static Network load_onnx(const std::filesystem::path& file, Size size, Precision precision = Precision::fp32);
  static Network load_dlib(const std::filesystem::path& file, Precision precision = Precision::fp32);

  /// The size that the file was made for.
  Size input_size() const { return input_size_; }
  int input_channels() const { return input_channels_; }
  bool was_quantised() const { return was_quantised_; }
  const std::vector<PackedLayer>& layers() const { return layers_; }
  const std::vector<Output>& outputs() const { return outputs_; }
  /// How many layers and outputs read a layer.
  int readers(int layer) const { return readers_[layer]; }
  const simd::NetworkKernels& kernels() const { return *kernels_; }

 private:
  void add_layer(const Layer& layer, int input, int residual, size_t channels, WeightType type);
  /// Returns the layer that rounds `source`, which is added if there is none yet.
  int rounding_of(int source);

  const simd::NetworkKernels* kernels_;
  Size input_size_;
  int input_channels_;
  bool was_quantised_;
  std::vector<PackedLayer> layers_;
  std::vector<Output> outputs_;
  std::vector<int> readers_;
};

}  // namespace l1face::nn
