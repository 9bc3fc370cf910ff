#include "engine/nn/session.h"

#include <chrono>

#include "simd/cpu.h"
#include "simd/denormals.h"

namespace l1face::nn {

float OutputView::at(int y, int x, int channel) const {
  const float value = raw(y, x, channel);
  return output_->sigmoid ? logistic(value) : value;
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
    const Placement& place = plan_.tensors[i];
    tensors_[i] = {&arena_[place.offset], place.size, network_.layers()[i].channels, place.rows, place.row_stride};
  }
  tap_addresses_.resize(plan_.most_tap_addresses);
  planned_ = size;
}

void Session::run(Size size, PictureSource& picture) {
  const simd::FlushedDenormals flushed;
  prepare(size);
  run_chains(plan_.chains, picture);
}

bool Session::ends_in_dense_layer() const {
  const Chain& chain = plan_.chains.back();
  const PackedLayer& last = network_.layers().back();
  const Output& output = network_.outputs().front();
  return chain.first == chain.last && output.layer == chain.last && !output.sigmoid && last.op == Op::convolution &&
         last.residual == kNoLayer && last.window == Window::covering(plan_.tensors[last.input].size) &&
         (last.weights.type == WeightType::bytes || network_.layers()[last.input].channels % simd::kChannelStep == 0);
}

size_t Session::output_count() {
  prepare(network_.input_size());
  return output(0).count();
}

void Session::run_each(std::span<PictureSource* const> pictures, std::span<float> outputs) {
  const simd::FlushedDenormals flushed;
  const size_t count = output_count();
  if (pictures.size() == 1 || !ends_in_dense_layer()) {
    for (size_t i = 0; i < pictures.size(); ++i) {
      run_chains(plan_.chains, *pictures[i]);
      output(0).copy_to(outputs.subspan(i * count, count));
    }
    return;
  }
  const PackedLayer& last = network_.layers().back();
  const size_t depth = plan_.tensors[last.input].floats();
  batch_.resize(kMostBatchedPictures * (depth + last.channels));
  float* const results = &batch_[kMostBatchedPictures * depth];
  for (size_t first = 0; first < pictures.size(); first += kMostBatchedPictures) {
    const size_t batch = std::min(kMostBatchedPictures, pictures.size() - first);
    for (size_t i = 0; i < batch; ++i) {
      run_chains(std::span(plan_.chains).first(plan_.chains.size() - 1), *pictures[first + i]);
      std::copy_n(tensors_[last.input].data, depth, &batch_[i * depth]);
    }
    multiply_copies(last, tensors_[last.input], batch_.data(), finish_of(last, results, batch), workspace());
    for (size_t i = 0; i < batch; ++i) std::copy_n(results + i * last.channels, count, &outputs[(first + i) * count]);
  }
}

void Session::bound_picture(float largest) {
  tensors_[0].largest = std::max(largest, simd::kSmallestRange);
  for (size_t i = 1; i < tensors_.size(); ++i) {
    const PackedLayer& layer = network_.layers()[i];
    if (layer.op != Op::scale || layer.channels % simd::kChannelStep == 0) continue;
    float most = simd::kSmallestRange;
    for (size_t c = 0; c < layer.channels; ++c) {
      most =
          std::max(most, std::abs(layer.weights.floats[c]) * tensors_[layer.input].largest + std::abs(layer.bias[c]));
    }
    tensors_[i].largest = std::max({most, layer.low, -layer.high});
  }
}

void Session::run_chains(std::span<const Chain> chains, PictureSource& picture) {
  bound_picture(picture.largest());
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
  int& next_row = progress_[layer].next_row;
  while (next_row < end_row) {
    const Range rows{next_row, std::min(next_row + plan_.tensors[layer].band, end_row)};
    Range needed = rows;
    for (int reader = layer; reader > 0; --reader) {
      const PackedLayer& packed = network_.layers()[reader];
      const Placement& input = plan_.tensors[packed.input];
      needed = rows_needed(packed, needed, input.size);
      if (input.kept == Kept::ring) produce(packed.input, needed.end, picture);
      if (input.kept != Kept::tile) break;
    }
    run_band(layer, rows, picture);
    next_row = rows.end;
  }
}

void Session::run_band(int layer, Range rows, PictureSource& picture) {
  const Range columns = progress_[layer].columns;
  const Size tile = plan_.tensors[layer].tile;
  if (tile == Size{}) return run_piece(layer, rows, columns, picture);
  for (int y = rows.begin; y < rows.end; y += tile.height) {
    for (int x = columns.begin; x < columns.end; x += tile.width) {
      run_piece(layer, {y, std::min(y + tile.height, rows.end)}, {x, std::min(x + tile.width, columns.end)}, picture);
    }
  }
}

void Session::run_piece(int layer, Range rows, Range columns, PictureSource& picture) {
  using Clock = std::chrono::steady_clock;
  const PackedLayer& packed = network_.layers()[layer];
  if (packed.op != Op::input && plan_.tensors[packed.input].kept == Kept::tile) {
    TensorRows& tile = tensors_[packed.input];
    const Range tile_rows = rows_needed(packed, rows, tile.size);
    const Range tile_columns = columns_needed(packed, columns, tile.size);
    tile.first_row = tile_rows.begin;
    tile.first_column = tile_columns.begin;
    tile.row_stride = tile_columns.size() * tile.channels;
    run_piece(packed.input, tile_rows, tile_columns, picture);
  }
  const Clock::time_point start = layer_seconds_.empty() ? Clock::time_point{} : Clock::now();
  if (packed.op == Op::input) {
    for (int y = rows.begin; y < rows.end; ++y) picture.read(y, columns, tensors_[layer].at(y, columns.begin));
  } else {
    run_rows({packed, network_.layers()[packed.input], tensors_[packed.input],
              packed.residual == kNoLayer ? nullptr : &tensors_[packed.residual], tensors_[layer], rows, columns},
             workspace());
  }
  if (!layer_seconds_.empty()) layer_seconds_[layer] += std::chrono::duration<double>(Clock::now() - start).count();
}

Workspace Session::workspace() {
  return {network_.kernels(), arena_.data(), arena_.data() + plan_.patches_offset, tap_addresses_.data()};
}

OutputView Session::output(size_t index) const {
  const Output& output = network_.outputs().at(index);
  return {output, tensors_[output.layer]};
}

}  // namespace l1face::nn
