#include "engine/nn/session.h"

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
      cache_bytes_(cache_bytes != 0 ? cache_bytes : simd::cpu().l2_bytes / 2),
      tensors_(network.layers().size()),
      progress_(network.layers().size()) {}

void Session::prepare(Size size) {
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
  if (size != planned_ || size == Size{}) prepare(size);
  for (const Chain& chain : plan_.chains) {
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
  const PackedLayer& packed = network_.layers()[layer];
  const Range columns = progress_[layer].columns;
  int& next_row = progress_[layer].next_row;
  if (packed.op == Op::input) {
    for (; next_row < end_row; ++next_row) picture.read(next_row, columns, tensors_[layer].at(next_row, columns.begin));
    return;
  }
  const Placement& input = plan_.tensors[packed.input];
  while (next_row < end_row) {
    const Range rows{next_row, std::min(next_row + plan_.tensors[layer].band, end_row)};
    if (input.rolling) produce(packed.input, rows_needed(packed, rows, input.size).end, picture);
    run_rows({packed, network_.layers()[packed.input], tensors_[packed.input],
              packed.residual == kNoLayer ? nullptr : &tensors_[packed.residual], tensors_[layer], rows, columns},
             {network_.kernels(), arena_.data(), arena_.data() + plan_.scratch_offset});
    next_row = rows.end;
  }
}

OutputView Session::output(size_t index) const {
  const Output& output = network_.outputs().at(index);
  return {output, tensors_[output.layer]};
}

}  // namespace l1face::nn
