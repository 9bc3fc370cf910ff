#include "engine/nn/plan.h"

#include <fmt/format.h>
#include <l1face/error.h>

#include <algorithm>

#include "simd/cpu.h"

namespace l1face::nn {
namespace {

/// A product needs about this many pixels to pay for reading its weights.
constexpr int kBandPixels = 48;
/// A depthwise layer computes this many rows at once, and so reads each input row less often.
constexpr int kRowsTogether = 2;
/// A tile's share of L1. The rest is for what streams in and out. A smaller tile needs more calls.
constexpr size_t kTilesInL1 = 5;
/// The narrow products, which are those in tiles, take this many pixels at once and are slow on what is left over.
constexpr int kKernelPixels = 8;
/// Neighbouring strips both compute the columns between them. Past this share, that costs more than the cache saves.
constexpr double kMostRepeatedWork = 0.1;

Range inputs_needed(Op op, const Slide& slide, Range outputs, int inputs) {
  if (op == Op::upsample) return {outputs.begin / slide.stride, (outputs.end - 1) / slide.stride + 1};
  return {std::clamp(outputs.begin * slide.stride - slide.pad_before, 0, inputs - 1),
          std::clamp((outputs.end - 1) * slide.stride - slide.pad_before + slide.size, 1, inputs)};
}

/// The most inputs that `outputs` neighbouring outputs can need, wherever they lie.
int most_inputs(Op op, const Slide& slide, int outputs, int inputs) {
  return std::min(op == Op::upsample ? outputs / slide.stride + 2 : (outputs - 1) * slide.stride + slide.size, inputs);
}

class Planner {
 public:
  Planner(Plan& plan, const Network& network, size_t cache_bytes)
      : plan_(plan),
        network_(network),
        layers_(network.layers()),
        cache_floats_(cache_bytes / sizeof(float)),
        tile_floats_(std::min(simd::cpu().l1_bytes, cache_bytes) / kTilesInL1 / sizeof(float)) {}

  void run(Size input) {
    size_tensors(input);
    form_chains();
    for (Chain& chain : plan_.chains) cut_strips(chain);
    find_last_readers();
    place_tensors();
  }

 private:
  int count() const { return static_cast<int>(layers_.size()); }

  /// Unpadded rows are written and read with whole vectors, which run over.
  size_t row_stride(int layer, int columns) const {
    const size_t floats = columns * layers_[layer].channels;
    return layers_[layer].channels % simd::kChannelStep == 0
               ? floats
               : round_up(floats, simd::kChannelStep) + simd::kChannelStep;
  }

  void size_tensors(Size input) {
    plan_.tensors.assign(layers_.size(), {});
    for (int i = 0; i < count(); ++i) {
      const PackedLayer& layer = layers_[i];
      const Size size = i == 0 ? input : output_size(layer.op, layer.window, plan_.tensors[layer.input].size);
      if (size.width < 1 || size.height < 1 || size.width > kMaxSide || size.height > kMaxSide ||
          size.pixels() * layer.channels > kMaxTensorValues ||
          (layer.residual != kNoLayer && plan_.tensors[layer.residual].size != residual_size(layer.op, size))) {
        throw Error(Errc::invalid_argument,
                    fmt::format("the network cannot run on a picture of {}x{}", input.width, input.height));
      }
      plan_.tensors[i] = {
          .size = size, .rows = size.height, .band = size.height, .row_stride = row_stride(i, size.width)};
    }
  }

  /// Whether a tensor that only the next layer reads can be a tile. Products of bytes want more pixels than a tile
  /// has, and so does any layer whose weights would crowd it.
  bool can_be_tile(int index) const {
    const auto is_light = [&](const PackedLayer& layer) {
      return layer.op == Op::depthwise || (layer.weights.type != WeightType::bytes &&
                                           layer.weights.size_in_bytes() <= tile_floats_ * sizeof(float) / 2);
    };
    const PackedLayer& reader = layers_[index + 1];
    const auto is_gapless = [](Slide slide) { return slide == Slide{slide.size, slide.size}; };
    return index > 0 && layers_[index].channels % simd::kChannelStep == 0 && is_light(layers_[index]) &&
           is_light(reader) && reader.op != Op::extend && is_gapless(reader.window.x) && is_gapless(reader.window.y) &&
           reader.window.y.size <= kRowsTogether;
  }

  /// A tensor rolls if it would crowd the cache, unless the chain's weights, read again for each band, would.
  /// Each pooling doubles the columns that strips share, so a chain ends after its second, with the last tile.
  void form_chains() {
    plan_.chains.clear();
    plan_.chains.reserve(layers_.size());
    size_t weight_floats = 0;
    int poolings = 0;
    for (int i = 0; i < count(); ++i) {
      const size_t own_weights = layers_[i].weights.size_in_bytes() / sizeof(float);
      const bool follows = i > 0 && layers_[i].input == i - 1 && network_.readers(i - 1) == 1;
      const bool tiled = follows && can_be_tile(i - 1);
      if (tiled || (follows && poolings < 2 && plan_.tensors[i - 1].floats() > cache_floats_ / 8 &&
                    weight_floats + own_weights <= cache_floats_ / 4)) {
        plan_.tensors[i - 1].kept = tiled ? Kept::tile : Kept::ring;
        plan_.chains.back() = {plan_.chains.back().first, i, plan_.tensors[i].size.width};
        weight_floats += own_weights;
      } else {
        plan_.chains.push_back({i, i, plan_.tensors[i].size.width});
        weight_floats = own_weights;
        poolings = 0;
      }
      if (layers_[i].op == Op::max_pool) ++poolings;
    }
  }

  static int band_for(int columns) { return round_up(ceil_div(kBandPixels, columns), kRowsTogether); }

  /// Sizes the tiles that lead to layer `last`, which computes `columns` at a time.
  void size_tiles(int last, int columns) {
    int first = last;
    Size growth{1, 1};
    size_t pixel_floats = 1;  // The most that any of the tiles holds for one of the last layer's pixels.
    for (; plan_.tensors[first - 1].kept == Kept::tile; --first) {
      const Window& window = layers_[first].window;
      growth = {growth.width * window.x.size, growth.height * window.y.size};
      pixel_floats = std::max(pixel_floats, growth.pixels() * layers_[first - 1].channels);
    }
    // A stride makes a depthwise layer read much more than it writes.
    pixel_floats *= layers_[first].op == Op::depthwise ? layers_[first].window.x.stride : 1;
    const int rows = ceil_div(kRowsTogether, growth.height);
    const auto most_columns = static_cast<int>(std::max<size_t>(tile_floats_ / pixel_floats / rows, 1));
    const int even_columns = ceil_div(columns, ceil_div(columns, most_columns));
    const int step = even_columns > kKernelPixels ? kKernelPixels : 1;
    Size tile = plan_.tensors[last].tile = {std::min(round_up(even_columns, step), columns), rows};
    for (int i = last; i > first; --i) {
      tile = {tile.width * layers_[i].window.x.size, tile.height * layers_[i].window.y.size};
      plan_.tensors[i - 1].rows = tile.height;
      plan_.tensors[i - 1].row_stride = row_stride(i - 1, tile.width);
    }
  }

  /// Sizes a chain's rings and tiles for its strip width, and returns their total.
  size_t size_rings(const Chain& chain) {
    size_t floats = 0;
    int columns = chain.strip_width;
    if (chain.first < chain.last) plan_.tensors[chain.last].band = band_for(columns);
    for (int i = chain.last; i > chain.first; --i) {
      const PackedLayer& reader = layers_[i];
      Placement& input = plan_.tensors[i - 1];
      if (input.kept == Kept::tile && plan_.tensors[i].kept != Kept::tile) size_tiles(i, columns);
      columns = most_inputs(reader.op, reader.window.x, columns, input.size.width);
      input.band = most_inputs(reader.op, reader.window.y, plan_.tensors[i].band, input.size.height);
      if (input.kept == Kept::ring) {
        input.rows = input.band;
        input.band = std::min(band_for(columns), input.rows);
        input.row_stride = row_stride(i - 1, columns);
      }
      floats += input.floats();
    }
    return floats;
  }

  double repeated_work(const Chain& chain, int strips) const {
    double once = 1;
    double in_strips = 1;
    int columns = ceil_div(plan_.tensors[chain.last].size.width, strips);
    for (int i = chain.last; i >= chain.first && i > 0; --i) {
      const Size size = plan_.tensors[i].size;
      const auto column_work = static_cast<double>(layers_[i].multiply_adds * size.height);
      once += column_work * size.width;
      in_strips += column_work * columns * strips;
      columns = most_inputs(layers_[i].op, layers_[i].window.x, columns, plan_.tensors[layers_[i].input].size.width);
    }
    return in_strips / once - 1;
  }

  void cut_strips(Chain& chain) {
    const int width = chain.strip_width;
    for (int strips = 2;
         size_rings(chain) > cache_floats_ && width / strips >= 16 && repeated_work(chain, strips) <= kMostRepeatedWork;
         ++strips) {
      chain.strip_width = ceil_div(width, strips);
    }
  }

  void find_last_readers() {
    for (const Chain& chain : plan_.chains) {
      for (int i = chain.first; i <= chain.last; ++i) {
        for (const int used : {i, layers_[i].input, layers_[i].residual}) {
          if (used != kNoLayer) plan_.tensors[used].last_reader = chain.last;
        }
      }
    }
    for (const Output& output : network_.outputs()) plan_.tensors[output.layer].last_reader = count();
  }

  /// The lowest offset from `start` on at which tensor `index` meets none that is alive when `chain` starts.
  size_t first_gap(size_t start, int index, const Chain& chain) const {
    const size_t floats = plan_.tensors[index].floats();
    for (bool moved = true; moved;) {
      moved = false;
      for (int i = 0; i < index; ++i) {
        const Placement& other = plan_.tensors[i];
        if (other.last_reader >= chain.first && other.offset < start + floats &&
            start < other.offset + other.floats()) {
          start = other.offset + other.floats();
          moved = true;
        }
      }
    }
    return start;
  }

  void place_tensors() {
    size_t patch_floats = 0;
    plan_.zero_floats = plan_.most_tap_addresses = 0;
    for (const PackedLayer& layer : layers_) {
      const bool has_window = layer.op == Op::convolution && layer.window != Window{};
      if (has_window || layer.op == Op::depthwise) {
        plan_.zero_floats = std::max(plan_.zero_floats, plan_.tensors[layer.input].row_stride);
      }
      if (layer.weights.type == WeightType::bytes) {
        plan_.most_tap_addresses = std::max(plan_.most_tap_addresses, byte_product_pixels(layer) * layer.window.taps());
      } else if (has_window) {
        const PatchLayout patches(layer, layers_[layer.input]);
        patch_floats = std::max(patch_floats, patches.stride * patches.count);
      }
    }
    plan_.patches_offset = plan_.zero_floats;
    const size_t start = plan_.patches_offset + patch_floats;
    plan_.arena_floats = start;
    for (const Chain& chain : plan_.chains) {
      for (int i = chain.first; i <= chain.last; ++i) {
        plan_.tensors[i].offset = first_gap(start, i, chain);
        plan_.arena_floats = std::max(plan_.arena_floats, plan_.tensors[i].offset + plan_.tensors[i].floats());
      }
    }
    if (plan_.arena_floats > 2 * kMaxTensorValues)
      throw Error(Errc::limit_exceeded, "the network needs too much memory");
  }

  Plan& plan_;
  const Network& network_;
  const std::vector<PackedLayer>& layers_;
  size_t cache_floats_;
  size_t tile_floats_;
};

}  // namespace

Range columns_needed(const PackedLayer& layer, Range outputs, Size input) {
  return inputs_needed(layer.op, layer.window.x, outputs, input.width);
}

Range rows_needed(const PackedLayer& layer, Range outputs, Size input) {
  return inputs_needed(layer.op, layer.window.y, outputs, input.height);
}

void Plan::make(const Network& network, Size input, size_t cache_bytes) {
  Planner(*this, network, cache_bytes).run(input);
}

size_t byte_product_pixels(const PackedLayer& layer) {
  constexpr size_t kMostPixels = 240;  // A multiple of every tile's, and enough for a whole 14x14 layer.
  return std::clamp<size_t>(9 * kMostPixels / layer.window.taps(), kMostBatchedPictures, kMostPixels);
}

PatchLayout::PatchLayout(const PackedLayer& layer, const PackedLayer& input)
    : depth(layer.window.taps() * input.channels),
      stride(round_up(depth, simd::kChannelStep) + simd::kChannelStep),
      count(std::clamp<size_t>((size_t{1} << 16) / stride, 1, kBandPixels)) {}

}  // namespace l1face::nn
