#include "engine/nn/row_runner.h"

#include <algorithm>
#include <array>

namespace l1face::nn {
namespace {

class RowRunner : RowTask, Workspace {
 public:
  RowRunner(const RowTask& task, const Workspace& workspace)
      : RowTask(task), Workspace(workspace), input_size_(in.placement->size) {}

  void run() const {
    if (layer.op == Op::convolution && layer.window != Window{})
      return reads_in_place() ? convolve_in_place() : convolve_patches();
    for (int y = rows.begin; y < rows.end;) {
      const bool pointwise = layer.op == Op::convolution || layer.op == Op::scale;
      const int count = pointwise ? std::min(output_run(y), in.rows_in_a_run(y, columns)) : 1;
      run_at(y, count * columns.size());
      y += count;
    }
  }

 private:
  void run_at(int y, size_t pixels) const {
    std::array<const float*, kMaxWindow> input_rows;
    switch (layer.op) {
      case Op::convolution:
        return multiply(layer, input_layer, in.at(y, columns.begin), in.channels, finish(y, 0, pixels), *this);
      case Op::depthwise:
        return kernels.depthwise(window_row(y, input_rows.data()), layer.weights.floats.data(), finish(y, 0, pixels));
      case Op::max_pool:
        return kernels.max_pool(window_row(y, input_rows.data()), out.at(y, columns.begin), pixels, out.channels);
      case Op::scale:
        if (out.channels % simd::kChannelStep != 0) return scale_unpadded(y, pixels);
        return kernels.scale(in.at(y, columns.begin), layer.weights.floats.data(), finish(y, 0, pixels));
      case Op::upsample:
        return upsample(y);
      case Op::extend:
        return extend(y);
      case Op::input:
        return;
    }
  }

  /// How many rows from `y` on are one run of pixels in both the output and the residual.
  int output_run(int y) const {
    const int count = std::min(rows.end - y, out.rows_in_a_run(y, columns));
    return residual == nullptr ? count : std::min(count, residual->rows_in_a_run(y, columns));
  }

  simd::Finish finish(int y, size_t skipped, size_t pixels) const {
    const size_t offset = skipped * out.channels;
    return finish_of(layer, out.at(y, columns.begin) + offset, pixels,
                     residual == nullptr ? nullptr : residual->at(y, columns.begin) + offset);
  }

  simd::WindowRow window_row(int y, const float** input_rows) const {
    const auto& [along_x, along_y] = layer.window;
    const Range needed = columns_needed(layer, columns, input_size_);
    for (int i = 0; i < along_y.size; ++i) {
      // A maximum is not changed by seeing the edge row twice.
      const int row = y * along_y.stride - along_y.pad_before + i;
      const int inside = std::clamp(row, 0, input_size_.height - 1);
      input_rows[i] = row == inside || layer.op == Op::max_pool ? in.at(inside, needed.begin) : zeros;
    }
    const int pad = needed.begin - (columns.begin * along_x.stride - along_x.pad_before);
    return {input_rows,
            static_cast<size_t>(along_y.size),
            static_cast<size_t>(along_x.size),
            static_cast<size_t>(along_x.stride),
            static_cast<size_t>(pad),
            static_cast<size_t>(needed.size())};
  }

  int left_of(int x) const { return x * layer.window.x.stride - layer.window.x.pad_before; }

  /// Those of the outputs `xs` whose windows lie inside the row.
  Range without_padding(Range xs) const {
    while (xs.size() > 0 && left_of(xs.begin) < 0) ++xs.begin;
    while (xs.size() > 0 && left_of(xs.end - 1) + layer.window.x.size > input_size_.width) --xs.end;
    return xs;
  }

  /// Copies the windows of outputs `xs` of row `y` to rows of a matrix.
  void gather(int y, Range xs, float* to, size_t patch_stride) const {
    const Slide& along_x = layer.window.x;
    const Slide& along_y = layer.window.y;
    const size_t length = along_x.size * in.channels;
    const Range whole = without_padding(xs);

    for (int i = 0; i < along_y.size; ++i) {
      const int row = y * along_y.stride - along_y.pad_before + i;
      const bool inside = row >= 0 && row < input_size_.height;
      const auto target = [&](int x) { return to + (x - xs.begin) * patch_stride + i * length; };
      const auto copy_with_padding = [&](Range edge) {
        for (int x = edge.begin; x < edge.end; ++x) {
          std::fill_n(target(x), length, 0.0F);
          const Range taps = columns_needed(layer, {x, x + 1}, input_size_);
          if (inside)
            std::copy_n(in.at(row, taps.begin), taps.size() * in.channels,
                        target(x) + (taps.begin - left_of(x)) * in.channels);
        }
      };
      if (!inside || whole.size() == 0) {
        copy_with_padding(xs);
        continue;
      }
      kernels.copy_runs(in.at(row, left_of(whole.begin)), along_x.stride * in.channels, target(whole.begin),
                        patch_stride, length, whole.size());
      copy_with_padding({xs.begin, whole.begin});
      copy_with_padding({whole.end, xs.end});
    }
  }

  /// In a long row, few windows touch the padding, and the others need no copy. The choice is the whole layer's, as
  /// the two ways round differently and a result must not depend on strips.
  bool reads_in_place() const {
    const int width = out.placement->size.width;
    const auto at_edges = static_cast<size_t>(width - without_padding({0, width}).size());
    return layer.weights.type == WeightType::floats && width >= 24 &&
           at_edges <= std::min<size_t>(4, PatchLayout(layer, input_layer).count);
  }

  void convolve_in_place() const {
    const PatchLayout layout(layer, input_layer);
    const Slide& along_y = layer.window.y;
    const Range whole = without_padding(columns);
    std::array<const float*, kMaxWindow> runs;
    for (int y = rows.begin; y < rows.end; ++y) {
      for (int i = 0; i < along_y.size; ++i) {
        const int row = y * along_y.stride - along_y.pad_before + i;
        runs[i] = row >= 0 && row < input_size_.height && whole.size() > 0 ? in.at(row, left_of(whole.begin)) : zeros;
      }
      kernels.multiply({runs.data(), static_cast<size_t>(along_y.size), layer.window.x.stride * in.channels,
                        layer.window.x.size * in.channels, layer.weights.floats.data()},
                       finish(y, whole.begin - columns.begin, whole.size()));
      for (const Range edge : {Range{columns.begin, whole.begin}, Range{whole.end, columns.end}}) {
        if (edge.size() == 0) continue;
        gather(y, edge, patches, layout.stride);
        multiply(layer, input_layer, patches, layout.stride, finish(y, edge.begin - columns.begin, edge.size()), *this);
      }
    }
  }

  void convolve_patches() const {
    const PatchLayout layout(layer, input_layer);
    const int width = columns.size();
    for (int y = rows.begin; y < rows.end; y += output_run(y)) {
      const int pixels = output_run(y) * width;
      for (int first = 0; first < pixels; first += static_cast<int>(layout.count)) {
        const int end = std::min(first + static_cast<int>(layout.count), pixels);
        for (int pixel = first; pixel < end;) {
          const int x = columns.begin + pixel % width;
          const int count = std::min(columns.end - x, end - pixel);
          gather(y + pixel / width, {x, x + count}, patches + (pixel - first) * layout.stride, layout.stride);
          pixel += count;
        }
        multiply(layer, input_layer, patches, layout.stride, finish(y, first, end - first), *this);
      }
    }
  }

  void scale_unpadded(int y, size_t pixels) const {
    const float* from = in.at(y, columns.begin);
    float* to = out.at(y, columns.begin);
    for (size_t c = 0; c < out.channels; ++c) {
      const float weight = layer.weights.floats[c];
      const float bias = layer.bias[c];
      for (size_t i = c; i < pixels * out.channels; i += out.channels) to[i] = from[i] * weight + bias;
    }
  }

  void upsample(int y) const {
    const int factor = layer.window.x.stride;
    for (int x = columns.begin; x < std::min(columns.begin + factor, columns.end); ++x) {
      kernels.copy_runs(in.at(y / layer.window.y.stride, x / factor), in.channels, out.at(y, x), factor * out.channels,
                        in.channels, ceil_div(columns.end - x, factor));
    }
  }

  void extend(int y) const {
    std::fill_n(out.at(y, columns.begin), columns.size() * out.channels, 0.0F);
    const int count = std::min(columns.end, input_size_.width) - columns.begin;
    if (y >= input_size_.height || count <= 0) return;
    kernels.copy_runs(in.at(y, columns.begin), in.channels, out.at(y, columns.begin), out.channels, in.channels, count);
  }

  Size input_size_;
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

void multiply(const PackedLayer& layer, const PackedLayer& input_layer, const float* windows, size_t stride,
              simd::Finish finish, const Workspace& workspace) {
  const PackedWeights& weights = layer.weights;
  const simd::NetworkKernels& kernels = workspace.kernels;
  const size_t depth = layer.window.taps() * input_layer.channels;
  if (weights.type == WeightType::floats)
    return kernels.multiply({&windows, 1, stride, depth, weights.floats.data()}, finish);
  if (weights.type == WeightType::shorts) {
    return kernels.multiply_shorts({windows, stride, depth, weights.shorts.data(), weights.scales.data()}, finish);
  }
  for (size_t left = finish.pixels; left > 0; left -= finish.pixels) {
    finish.pixels = std::min(left, rounded_pixels(depth));
    kernels.multiply_bytes(
        {windows, stride, depth, !input_layer.never_negative, weights.bytes.data(), weights.scales.data(),
         weights.sums.data(), reinterpret_cast<uint8_t*>(workspace.rounding + kMaxRoundedPixels), workspace.rounding},
        finish);
    windows += finish.pixels * stride;
    finish.out += finish.pixels * finish.channels;
    if (finish.residual != nullptr) finish.residual += finish.pixels * finish.channels;
  }
}

void run_rows(const RowTask& task, const Workspace& workspace) { RowRunner(task, workspace).run(); }

}  // namespace l1face::nn
