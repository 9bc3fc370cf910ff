#include "engine/nn/session.h"

#include <chrono>

#include "simd/cpu.h"

namespace l1face::nn {

float OutputView::at(int y, int x, int channel) const {
  const float value = raw(y, x, channel);
  return output_->sigmoid ? 1 / (1 + std::exp(-value)) : value;
}

void OutputView::copy_to(std::span<float> values) const {
  const size_t pixel_step = output_->channels_first ? 1 : output_->channels;
  const size_t channel_step = output_->channels_first ? size().pixels() : 1;
  size_t pixel = 0;
  for (int y = 0; y < size().height; ++y) {
    for (int x = 0; x < size().width; ++x, ++pixel) {
      for (int c = 0; c < output_->channels; ++c) values[pixel * pixel_step + c * channel_step] = at(y, x, c);
    }
  }
}

Session::Session(const Network& network, size_t cache_bytes)
    : network_(network),
      cache_bytes_(cache_bytes != 0 ? cache_bytes : simd::cpu().l2_bytes),
      tensors_(network.layers().size()),
      progress_(network.layers().size()) {}

void Session::prepare(Size size) {
  if (size == planned_ && size != Size{}) return;
  planned_ = {};
  plan_.make(network_, size, cache_bytes_);
  if (plan_.arena_floats > arena_.size()) {
    arena_ = AlignedVector<float>();  // Freed first, so that the two never exist together.
    arena_.resize(plan_.arena_floats);
  }
  std::fill_n(arena_.begin(), plan_.zero_floats, 0.0F);
  for (size_t i = 0; i < tensors_.size(); ++i) {
    tensors_[i] = {&arena_[plan_.tensors[i].offset], &plan_.tensors[i], network_.layers()[i].channels};
  }
  planned_ = size;
}

void Session::run(Size size, PictureSource& picture) {
  prepare(size);
  run_chains(plan_.chains, picture);
}

bool Session::ends_in_dense_layer() const {
  const Chain& chain = plan_.chains.back();
  const PackedLayer& last = network_.layers().back();
  const Output& output = network_.outputs().front();
  return chain.first == chain.last && output.layer == chain.last && !output.sigmoid && last.op == Op::convolution &&
         last.residual == kNoLayer && last.window == Window::covering(plan_.tensors[last.input].size) &&
         network_.layers()[last.input].channels % simd::kChannelStep == 0;
}

void Session::run_each(std::span<PictureSource* const> pictures, std::span<float> outputs) {
  constexpr size_t kBatch = 8;
  prepare(network_.input_size());
  const size_t count = output(0).count();
  if (pictures.size() == 1 || !ends_in_dense_layer()) {
    for (size_t i = 0; i < pictures.size(); ++i) {
      run_chains(plan_.chains, *pictures[i]);
      output(0).copy_to(outputs.subspan(i * count, count));
    }
    return;
  }
  const PackedLayer& last = network_.layers().back();
  const size_t depth = plan_.tensors[last.input].floats();
  batch_.resize(kBatch * (depth + last.channels));
  float* const results = &batch_[kBatch * depth];
  for (size_t first = 0; first < pictures.size(); first += kBatch) {
    const size_t batch = std::min(kBatch, pictures.size() - first);
    for (size_t i = 0; i < batch; ++i) {
      run_chains(std::span(plan_.chains).first(plan_.chains.size() - 1), *pictures[first + i]);
      std::copy_n(tensors_[last.input].data, depth, &batch_[i * depth]);
    }
    multiply(last, network_.layers()[last.input], batch_.data(), depth, finish_of(last, results, batch), workspace());
    for (size_t i = 0; i < batch; ++i) std::copy_n(results + i * last.channels, count, &outputs[(first + i) * count]);
  }
}

void Session::run_chains(std::span<const Chain> chains, PictureSource& picture) {
  for (const Chain& chain : chains) {
    const int width = plan_.tensors[chain.last].size.width;
    for (int x = 0; x < width; x += chain.strip_width) {
      run_strip(chain, {x, std::min(x + chain.strip_width, width)}, picture);
    }
  }
}

void Session::run_strip(const Chain& chain, Range columns, PictureSource& picture) {
  progress_[chain.last] = {columns};
  for (int i = chain.last; i > chain.first; --i) {
    columns = columns_needed(network_.layers()[i], columns, plan_.tensors[i - 1].size);
    progress_[i - 1] = {columns};
    tensors_[i - 1].first_column = columns.begin;
  }
  produce(chain.last, plan_.tensors[chain.last].size.height, picture);
}

// Each band pulls just the input rows that it needs, so a ring never has to hold more.
void Session::produce(int layer, int end_row, PictureSource& picture) {
  using Clock = std::chrono::steady_clock;
  const PackedLayer& packed = network_.layers()[layer];
  int& next_row = progress_[layer].next_row;
  while (next_row < end_row) {
    const Range rows{next_row, std::min(next_row + plan_.tensors[layer].band, end_row)};
    if (packed.op != Op::input && plan_.tensors[packed.input].rolling) {
      produce(packed.input, rows_needed(packed, rows, plan_.tensors[packed.input].size).end, picture);
    }
    const Clock::time_point start = layer_seconds_.empty() ? Clock::time_point{} : Clock::now();
    run_band(layer, rows, picture);
    if (!layer_seconds_.empty()) layer_seconds_[layer] += std::chrono::duration<double>(Clock::now() - start).count();
    next_row = rows.end;
  }
}

void Session::run_band(int layer, Range rows, PictureSource& picture) {
  const PackedLayer& packed = network_.layers()[layer];
  const Range columns = progress_[layer].columns;
  if (packed.op == Op::input) {
    for (int y = rows.begin; y < rows.end; ++y) picture.read(y, columns, tensors_[layer].at(y, columns.begin));
    return;
  }
  run_rows({packed, network_.layers()[packed.input], tensors_[packed.input],
            packed.residual == kNoLayer ? nullptr : &tensors_[packed.residual], tensors_[layer], rows, columns},
           workspace());
}

Workspace Session::workspace() {
  return {network_.kernels(), arena_.data(), arena_.data() + plan_.patches_offset,
          arena_.data() + plan_.rounding_offset};
}

OutputView Session::output(size_t index) const {
  const Output& output = network_.outputs().at(index);
  return {output, tensors_[output.layer]};
}

}  // namespace l1face::nn
