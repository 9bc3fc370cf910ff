#include "engine/nn/row_runner.h"

#include <algorithm>
#include <array>

namespace l1face::nn {
namespace {

/// Runs a convolution on `finish.pixels` windows of floats that have been gathered, `stride` floats apart.
void multiply_floats(const PackedLayer& layer, const float* windows, size_t stride, size_t input_channels,
                     const simd::Finish& finish, const simd::NetworkKernels& kernels) {
  const PackedWeights& weights = layer.weights;
  const size_t depth = layer.window.taps() * input_channels;
  if (weights.type == WeightType::floats) {
    return kernels.multiply({&windows, 1, stride, depth, weights.floats.data()}, finish);
  }
  kernels.multiply_shorts({windows, stride, depth, weights.shorts.data(), weights.scales.data()}, finish);
}

/// Runs a convolution on the rounded pixels whose addresses are in the workspace.
void multiply_rounded(const PackedLayer& layer, const TensorRows& in, const simd::Finish& finish,
                      const Workspace& workspace) {
  const PackedWeights& weights = layer.weights;
  workspace.kernels.multiply_bytes(
      {workspace.tap_addresses, layer.window.taps(), in.channels * sizeof(float) - simd::kScaleBytes,
       weights.bytes.data(), weights.scales.data(), weights.corrections.data(), layer.next_weights},
      finish);
}

const uint8_t* as_bytes(const float* memory) { return reinterpret_cast<const uint8_t*>(memory); }

class RowRunner {
 public:
  // Field by field: a wide copy of what has just been written would wait for every store of the last kernel.
  RowRunner(const RowTask& task, const Workspace& workspace)
      : layer_(task.layer),
        input_layer_(task.input_layer),
        in_(task.in),
        residual_(task.residual),
        out_(task.out),
        rows_(task.rows),
        columns_(task.columns),
        workspace_(workspace),
        kernels_(workspace.kernels),
        input_size_(in_.size) {}

  void run() const {
    if (layer_.weights.type == WeightType::bytes) return convolve_rounded();
    if (layer_.op == Op::convolution && layer_.window != Window{})
      return reads_in_place() ? convolve_in_place() : convolve_patches();
    for (int y = rows_.begin; y < rows_.end;) y += run_from(y);
  }

 private:
  /// Computes at least row `y`, and returns how many rows it did.
  int run_from(int y) const {
    std::array<const float*, 2 * kMaxWindow> input_rows;
    switch (layer_.op) {
      case Op::depthwise:
        return depthwise(y, input_rows.data());
      case Op::round:
        return round(y);
      case Op::convolution:
      case Op::scale:
        return pointwise(y);
      case Op::max_pool:
        kernels_.max_pool(window_row(y, 1, input_rows.data()), out_.at(y, columns_.begin), columns_.size(),
                          out_.channels);
        break;
      case Op::gate:
        kernels_.scale(in_.at(y, columns_.begin), residual_->data,
                       finish_of(layer_, out_.at(y, columns_.begin), columns_.size()));
        break;
      case Op::sigmoid:
        std::transform(in_.at(y, columns_.begin), in_.at(y, columns_.end), out_.at(y, columns_.begin), logistic);
        break;
      case Op::upsample:
        upsample(y);
        break;
      case Op::extend:
        extend(y);
        break;
      case Op::input:
        break;
    }
    return 1;
  }

  int pointwise(int y) const {
    const int count = std::min(output_run(y), in_.rows_in_a_run(y, columns_));
    const size_t pixels = count * columns_.size();
    if (layer_.op == Op::convolution) {
      multiply_floats(layer_, in_.at(y, columns_.begin), in_.channels, in_.channels, finish(y, 0, pixels), kernels_);
    } else if (out_.channels % simd::kChannelStep != 0) {
      scale_unpadded(y, pixels);
    } else {
      kernels_.scale(in_.at(y, columns_.begin), layer_.weights.floats.data(), finish(y, 0, pixels));
    }
    return count;
  }

  int depthwise(int y, const float** input_rows) const {
    const int count = y + 1 < rows_.end && layer_.window.x.stride == layer_.window.y.stride ? 2 : 1;
    const float* weights = layer_.weights.floats.data();
    kernels_.depthwise(window_row(y, count, input_rows),
                       {weights, layer_.paired ? weights + layer_.window.taps() * out_.channels : nullptr,
                        count == 2 ? out_.at(y + 1, columns_.begin) : nullptr},
                       finish(y, 0, columns_.size()));
    return count;
  }

  int round(int y) const {
    std::array<uint8_t*, 16> out_rows;
    const int count = std::min({rows_.end - y, in_.rows_in_a_run(y, columns_), static_cast<int>(out_rows.size())});
    for (int i = 0; i < count; ++i) out_rows[i] = reinterpret_cast<uint8_t*>(out_.at(y + i, columns_.begin));
    kernels_.round_pixels({in_.at(y, columns_.begin), out_rows.data(), static_cast<size_t>(count),
                           static_cast<size_t>(columns_.size()), in_.channels, !layer_.never_negative});
    return count;
  }

  /// How many rows from `y` on are one run of pixels in both the output and the residual.
  int output_run(int y) const {
    const int count = std::min(rows_.end - y, out_.rows_in_a_run(y, columns_));
    return residual_ == nullptr ? count : std::min(count, residual_->rows_in_a_run(y, columns_));
  }

  simd::Finish finish(int y, size_t skipped, size_t pixels) const {
    const size_t offset = skipped * out_.channels;
    return finish_of(layer_, out_.at(y, columns_.begin) + offset, pixels,
                     residual_ == nullptr ? nullptr : residual_->at(y, columns_.begin) + offset);
  }

  simd::WindowRow window_row(int y, int output_rows, const float** input_rows) const {
    const auto& [along_x, along_y] = layer_.window;
    const Range needed = columns_needed(layer_, columns_, input_size_);
    for (int i = 0; i < along_y.size + (output_rows - 1) * along_y.stride; ++i) {
      // A maximum is not changed by seeing the edge row twice.
      const int row = y * along_y.stride - along_y.pad_before + i;
      const int inside = std::clamp(row, 0, input_size_.height - 1);
      input_rows[i] = row == inside || layer_.op == Op::max_pool ? in_.at(inside, needed.begin) : workspace_.zeros;
    }
    const int pad = needed.begin - (columns_.begin * along_x.stride - along_x.pad_before);
    return {input_rows,
            static_cast<size_t>(along_y.size),
            static_cast<size_t>(along_x.size),
            static_cast<size_t>(along_x.stride),
            static_cast<size_t>(pad),
            static_cast<size_t>(needed.size())};
  }

  int left_of(int x) const { return x * layer_.window.x.stride - layer_.window.x.pad_before; }

  /// Those of the outputs `xs` whose windows lie inside the row.
  Range without_padding(Range xs) const {
    while (xs.size() > 0 && left_of(xs.begin) < 0) ++xs.begin;
    while (xs.size() > 0 && left_of(xs.end - 1) + layer_.window.x.size > input_size_.width) --xs.end;
    return xs;
  }

  /// Copies the windows of outputs `xs` of row `y` to rows of a matrix.
  void gather(int y, Range xs, float* to, size_t patch_stride) const {
    const Slide& along_x = layer_.window.x;
    const Slide& along_y = layer_.window.y;
    const size_t length = along_x.size * in_.channels;
    const Range whole = without_padding(xs);

    for (int i = 0; i < along_y.size; ++i) {
      const int row = y * along_y.stride - along_y.pad_before + i;
      const bool inside = row >= 0 && row < input_size_.height;
      const auto target = [&](int x) { return to + (x - xs.begin) * patch_stride + i * length; };
      const auto copy_with_padding = [&](Range edge) {
        for (int x = edge.begin; x < edge.end; ++x) {
          std::fill_n(target(x), length, 0.0F);
          const Range taps = columns_needed(layer_, {x, x + 1}, input_size_);
          if (inside)
            std::copy_n(in_.at(row, taps.begin), taps.size() * in_.channels,
                        target(x) + (taps.begin - left_of(x)) * in_.channels);
        }
      };
      if (!inside || whole.size() == 0) {
        copy_with_padding(xs);
        continue;
      }
      kernels_.copy_runs(in_.at(row, left_of(whole.begin)), along_x.stride * in_.channels, target(whole.begin),
                         patch_stride, length, whole.size());
      copy_with_padding({xs.begin, whole.begin});
      copy_with_padding({whole.end, xs.end});
    }
  }

  /// In a long row, few windows touch the padding, and the others need no copy. The choice is the whole layer's, as
  /// the two ways round differently and a result must not depend on strips.
  bool reads_in_place() const {
    const int width = out_.size.width;
    const auto at_edges = static_cast<size_t>(width - without_padding({0, width}).size());
    return layer_.weights.type != WeightType::shorts && width >= 24 &&
           at_edges <= std::min<size_t>(4, PatchLayout(layer_, input_layer_).count);
  }

  /// `runs` has the first window's rows.
  void multiply_runs(const float* const* runs, size_t stride, const simd::Finish& end) const {
    const PackedWeights& weights = layer_.weights;
    const size_t height = layer_.window.y.size;
    const size_t depth = layer_.window.x.size * in_.channels;
    if (weights.type == WeightType::floats)
      return kernels_.multiply({runs, height, stride, depth, weights.floats.data()}, end);
    kernels_.multiply_words(
        {runs, height, stride, depth, in_.largest / simd::kWordLimit, weights.shorts.data(), weights.scales.data()},
        end);
  }

  void multiply_patches(const PatchLayout& layout, const simd::Finish& end) const {
    if (layer_.weights.type != WeightType::words)
      return multiply_floats(layer_, workspace_.patches, layout.stride, in_.channels, end, kernels_);
    std::array<const float*, simd::kMaxWordRuns> runs;
    for (int i = 0; i < layer_.window.y.size; ++i)
      runs[i] = workspace_.patches + i * layer_.window.x.size * in_.channels;
    multiply_runs(runs.data(), layout.stride, end);
  }

  void convolve_in_place() const {
    const PatchLayout layout(layer_, input_layer_);
    const Slide& along_y = layer_.window.y;
    const Range whole = without_padding(columns_);
    std::array<const float*, kMaxWindow> runs;
    for (int y = rows_.begin; y < rows_.end; ++y) {
      for (int i = 0; i < along_y.size; ++i) {
        const int row = y * along_y.stride - along_y.pad_before + i;
        runs[i] = row >= 0 && row < input_size_.height && whole.size() > 0 ? in_.at(row, left_of(whole.begin))
                                                                           : workspace_.zeros;
      }
      multiply_runs(runs.data(), layer_.window.x.stride * in_.channels,
                    finish(y, whole.begin - columns_.begin, whole.size()));
      for (const Range edge : {Range{columns_.begin, whole.begin}, Range{whole.end, columns_.end}}) {
        if (edge.size() == 0) continue;
        gather(y, edge, workspace_.patches, layout.stride);
        multiply_patches(layout, finish(y, edge.begin - columns_.begin, edge.size()));
      }
    }
  }

  /// Cuts the task into runs of at most `most` output pixels. `take(y, xs, place, pixels)` gets each piece of a row,
  /// with its place among the run's pixels, and `multiply(finish)` then gets the run.
  template <class Take, class Multiply>
  void in_runs(size_t most, Take take, Multiply multiply) const {
    const int width = columns_.size();
    for (int y = rows_.begin; y < rows_.end; y += output_run(y)) {
      const int pixels = output_run(y) * width;
      for (int first = 0; first < pixels; first += static_cast<int>(most)) {
        const int end = std::min(first + static_cast<int>(most), pixels);
        for (int pixel = first; pixel < end;) {
          const int x = columns_.begin + pixel % width;
          const int count = std::min(columns_.end - x, end - pixel);
          take(y + pixel / width, Range{x, x + count}, pixel - first, end - first);
          pixel += count;
        }
        multiply(finish(y, first, end - first));
      }
    }
  }

  void convolve_patches() const {
    const PatchLayout layout(layer_, input_layer_);
    in_runs(
        layout.count,
        [&](int y, Range xs, int place, int /*pixels*/) {
          gather(y, xs, workspace_.patches + place * layout.stride, layout.stride);
        },
        [&](const simd::Finish& end) { multiply_patches(layout, end); });
  }

  /// Writes where each tap of outputs `xs` of row `y` lies. One tap's addresses are `stride` from the last one's.
  void address_taps(int y, Range xs, const uint8_t** to, size_t stride) const {
    const auto& [along_x, along_y] = layer_.window;
    const auto step = static_cast<ptrdiff_t>(along_x.stride * in_.channels);
    for (int i = 0; i < along_y.size; ++i) {
      const int row = y * along_y.stride - along_y.pad_before + i;
      for (int j = 0; j < along_x.size; ++j, to += stride) {
        Range inside{xs.begin, row >= 0 && row < input_size_.height ? xs.end : xs.begin};
        while (inside.size() > 0 && left_of(inside.begin) + j < 0) ++inside.begin;
        while (inside.size() > 0 && left_of(inside.end - 1) + j >= input_size_.width) --inside.end;
        const uint8_t** next = std::fill_n(to, inside.begin - xs.begin, as_bytes(workspace_.zeros));
        const float* pixel = inside.size() > 0 ? in_.at(row, left_of(inside.begin) + j) : nullptr;
        for (int x = 0; x < inside.size(); ++x, pixel += step) *next++ = as_bytes(pixel);
        std::fill(next, to + xs.size(), as_bytes(workspace_.zeros));
      }
    }
  }

  void convolve_rounded() const {
    in_runs(
        byte_product_pixels(layer_),
        [&](int y, Range xs, int place, int pixels) { address_taps(y, xs, workspace_.tap_addresses + place, pixels); },
        [&](const simd::Finish& end) { multiply_rounded(layer_, in_, end, workspace_); });
  }

  void scale_unpadded(int y, size_t pixels) const {
    const float* from = in_.at(y, columns_.begin);
    float* to = out_.at(y, columns_.begin);
    for (size_t c = 0; c < out_.channels; ++c) {
      const float weight = layer_.weights.floats[c];
      const float bias = layer_.bias[c];
      for (size_t i = c; i < pixels * out_.channels; i += out_.channels) {
        to[i] = std::min(std::max(from[i] * weight + bias, layer_.low), layer_.high);
      }
    }
  }

  void upsample(int y) const {
    const int factor = layer_.window.x.stride;
    for (int x = columns_.begin; x < std::min(columns_.begin + factor, columns_.end); ++x) {
      kernels_.copy_runs(in_.at(y / layer_.window.y.stride, x / factor), in_.channels, out_.at(y, x),
                         factor * out_.channels, in_.channels, ceil_div(columns_.end - x, factor));
    }
  }

  void extend(int y) const {
    std::fill_n(out_.at(y, columns_.begin), columns_.size() * out_.channels, 0.0F);
    const int count = std::min(columns_.end, input_size_.width) - columns_.begin;
    if (y >= input_size_.height || count <= 0) return;
    kernels_.copy_runs(in_.at(y, columns_.begin), in_.channels, out_.at(y, columns_.begin), out_.channels, in_.channels,
                       count);
  }

  const PackedLayer& layer_;
  const PackedLayer& input_layer_;
  const TensorRows& in_;
  const TensorRows* const& residual_;
  const TensorRows& out_;
  const Range& rows_;
  const Range& columns_;
  const Workspace& workspace_;
  const simd::NetworkKernels& kernels_;
  const Size& input_size_;
};

}  // namespace

simd::Finish finish_of(const PackedLayer& layer, float* out, size_t pixels, const float* residual) {
  return {layer.bias.data(),
          residual,
          {layer.slope.empty() ? nullptr : layer.slope.data(), layer.low, layer.high},
          out,
          pixels,
          layer.channels};
}

void multiply_copies(const PackedLayer& layer, const TensorRows& in, const float* copies, const simd::Finish& finish,
                     const Workspace& workspace) {
  const size_t stride = in.rows * in.row_stride;
  if (layer.weights.type != WeightType::bytes) {
    return multiply_floats(layer, copies, stride, in.channels, finish, workspace.kernels);
  }
  const uint8_t** address = workspace.tap_addresses;
  for (int y = 0; y < in.size.height; ++y) {
    for (int x = 0; x < in.size.width; ++x) {
      for (size_t i = 0; i < finish.pixels; ++i) *address++ = as_bytes(copies + i * stride + (in.at(y, x) - in.data));
    }
  }
  multiply_rounded(layer, in, finish, workspace);
}

void run_rows(const RowTask& task, const Workspace& workspace) { RowRunner(task, workspace).run(); }

}  // namespace l1face::nn
