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
    if (layer.op == Op::convolution && layer.window != Window{}) return convolve_patches();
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
        return multiply(in.at(y, columns.begin), in.channels, in.channels, finish(y, 0, pixels));
      case Op::depthwise:
        return kernels.depthwise(window_row(y, input_rows.data()), layer.weights.data(), finish(y, 0, pixels));
      case Op::max_pool:
        return kernels.max_pool(window_row(y, input_rows.data()), out.at(y, columns.begin), pixels, out.channels);
      case Op::scale:
        if (out.channels % simd::kChannelStep != 0) return scale_unpadded(y, pixels);
        return kernels.scale(in.at(y, columns.begin), layer.weights.data(), finish(y, 0, pixels));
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
    return {layer.bias.data(),
            residual == nullptr ? nullptr : residual->at(y, columns.begin) + offset,
            {layer.slope.empty() ? nullptr : layer.slope.data(), layer.low, layer.high},
            out.at(y, columns.begin) + offset,
            pixels,
            out.channels};
  }

  void multiply(const float* values, size_t stride, size_t depth, const simd::Finish& ending) const {
    kernels.multiply({values, stride, depth, layer.weights.data()}, ending);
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

  /// Copies the windows of outputs `xs` of row `y` to `patches`.
  void gather(int y, Range xs, float* patches, size_t patch_stride) const {
    const Slide& along_x = layer.window.x;
    const Slide& along_y = layer.window.y;
    const size_t length = along_x.size * in.channels;
    const auto left_of = [&](int x) { return x * along_x.stride - along_x.pad_before; };
    Range whole = xs;
    while (whole.size() > 0 && left_of(whole.begin) < 0) ++whole.begin;
    while (whole.size() > 0 && left_of(whole.end - 1) + along_x.size > input_size_.width) --whole.end;

    for (int i = 0; i < along_y.size; ++i) {
      const int row = y * along_y.stride - along_y.pad_before + i;
      const bool inside = row >= 0 && row < input_size_.height;
      const auto target = [&](int x) { return patches + (x - xs.begin) * patch_stride + i * length; };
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
          gather(y + pixel / width, {x, x + count}, scratch + (pixel - first) * layout.stride, layout.stride);
          pixel += count;
        }
        multiply(scratch, layout.stride, layout.depth, finish(y, first, end - first));
      }
    }
  }

  void scale_unpadded(int y, size_t pixels) const {
    const float* from = in.at(y, columns.begin);
    float* to = out.at(y, columns.begin);
    for (size_t c = 0; c < out.channels; ++c) {
      const float weight = layer.weights[c];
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

void run_rows(const RowTask& task, const Workspace& workspace) { RowRunner(task, workspace).run(); }

}  // namespace l1face::nn
