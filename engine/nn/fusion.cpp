#include "engine/nn/fusion.h"

#include <algorithm>
#include <utility>

namespace l1face::nn {
namespace {

/// Wider heads fill their vectors by themselves.
constexpr int kMostHeadChannels = 64;

void append(std::vector<float>& to, const std::vector<float>& more) { to.insert(to.end(), more.begin(), more.end()); }

bool scales_nothing(const Layer& layer) {
  return std::ranges::all_of(layer.weights, [](float weight) { return weight == 1; });
}

bool only_clamps(const Layer& layer) {
  return scales_nothing(layer) && layer.residual == kNoLayer && layer.activation.slope.empty() &&
         std::ranges::all_of(layer.bias, [](float bias) { return bias == 0; });
}

class Fuser {
 public:
  explicit Fuser(Graph graph)
      : input_size_(graph.size(0)), outputs_(std::move(graph.outputs)), layers_(std::move(graph).release_layers()) {}

  Graph run() {
    for (int index = 1; index < count(); ++index) absorb_scale(index);
    for (size_t first = 0; first < outputs_.size(); ++first) {
      for (size_t second = first + 1; second < outputs_.size(); ++second)
        merge_heads(outputs_[first], outputs_[second]);
    }
    return without_dead_layers();
  }

 private:
  int count() const { return static_cast<int>(layers_.size()); }
  int readers(int layer) const { return count_readers(layers_, outputs_)[layer]; }

  /// Moves a scale layer's work into the layer that feeds it.
  void absorb_scale(int index) {
    Layer& scale = layers_[index];
    if (scale.op != Op::scale) return;
    if (scale.residual > scale.input && scales_nothing(scale)) std::swap(scale.input, scale.residual);
    const int target = scale.input;
    Layer& producer = layers_[target];
    if (!producer.has_weights() || readers(target) != 1) return;
    if (!producer.activation.is_identity() && !only_clamps(scale)) return;
    if (producer.residual != kNoLayer && (scale.residual != kNoLayer || !scales_nothing(scale))) return;
    if (scale.residual != kNoLayer && (scale.residual > target || producer.op == Op::depthwise)) return;

    const size_t per_channel = producer.weights.size() / producer.channels;
    for (size_t c = 0; c < producer.bias.size(); ++c) {
      const float gain = scale.weights[c];
      for (float& weight : std::span(producer.weights).subspan(c * per_channel, per_channel)) weight *= gain;
      producer.bias[c] = producer.bias[c] * gain + scale.bias[c];
    }
    if (scale.residual != kNoLayer) producer.residual = scale.residual;
    Activation& activation = producer.activation;
    if (activation.slope.empty()) activation.slope = std::move(scale.activation.slope);
    for (float* limit : {&activation.low, &activation.high}) {
      *limit = std::min(std::max(*limit, scale.activation.low), scale.activation.high);
    }
    scale = {};
    for (Layer& layer : layers_) {
      if (layer.input == index) layer.input = target;
      if (layer.residual == index) layer.residual = target;
    }
    for (Output& output : outputs_) {
      if (output.layer == index) output.layer = target;
    }
  }

  /// A head is a convolution, and perhaps a depthwise layer after it, that do nothing else and feed only outputs.
  /// Returns the layers of the one that ends in `last`, backwards, or none.
  std::vector<int> head_of(int last) const {
    const auto is_plain = [&](int index, Op op) {
      const Layer& layer = layers_[index];
      return layer.op == op && layer.residual == kNoLayer && layer.activation.is_identity() && !layer.paired;
    };
    if (readers(last) != std::ranges::count(outputs_, last, &Output::layer)) return {};
    if (is_plain(last, Op::convolution)) return {last};
    const int first = layers_[last].input;
    if (is_plain(last, Op::depthwise) && is_plain(first, Op::convolution) && readers(first) == 1) return {last, first};
    return {};
  }

  /// A detector's heads have a few channels each, and would each be padded to a whole vector and read the same input.
  void merge_heads(const Output& kept, Output& joining) {
    const std::vector<int> head = head_of(kept.layer);
    const std::vector<int> other = head_of(joining.layer);
    const auto window_of = [&](int index) { return layers_[index].window; };
    if (head.empty() || head == other || !std::ranges::equal(head, other, {}, window_of, window_of) ||
        layers_[head.back()].input != layers_[other.back()].input || readers(joining.layer) != 1 ||
        layers_[kept.layer].channels + layers_[joining.layer].channels > kMostHeadChannels) {
      return;
    }
    joining.layer = kept.layer;
    joining.first_channel += layers_[kept.layer].channels;
    for (size_t i = 0; i < head.size(); ++i) {
      Layer& to = layers_[head[i]];
      const Layer from = std::exchange(layers_[other[i]], {});
      to.channels += from.channels;
      append(to.weights, from.weights);
      append(to.bias, from.bias);
    }
  }

  Graph without_dead_layers() {
    std::vector<bool> needed(layers_.size());
    for (const Output& output : outputs_) needed[output.layer] = true;
    for (int index = count() - 1; index > 0; --index) {
      if (!needed[index]) continue;
      needed[layers_[index].input] = true;
      if (layers_[index].residual != kNoLayer) needed[layers_[index].residual] = true;
    }
    Graph graph(layers_[0].channels, input_size_);
    std::vector<int> renumbered(layers_.size());
    for (int index = 1; index < count(); ++index) {
      if (!needed[index]) continue;
      Layer& layer = layers_[index];
      layer.input = renumbered[layer.input];
      if (layer.residual != kNoLayer) layer.residual = renumbered[layer.residual];
      renumbered[index] = graph.add(std::move(layer));
    }
    for (Output& output : outputs_) output.layer = renumbered[output.layer];
    graph.outputs = std::move(outputs_);
    return graph;
  }

  Size input_size_;
  std::vector<Output> outputs_;
  std::vector<Layer> layers_;
};

}  // namespace

Graph fuse(Graph graph) { return Fuser(std::move(graph)).run(); }

}  // namespace l1face::nn
