// Runs a network. A Session owns the scratch memory, so each thread needs its own.
#pragma once

#include "engine/nn/picture_source.h"
#include "engine/nn/row_runner.h"

namespace l1face::nn {

/// One of a network's outputs, valid until the next run.
class OutputView {
 public:
  OutputView(const Output& output, const TensorRows& rows) : output_(&output), rows_(rows) {}

  Size size() const { return rows_.size; }
  size_t count() const { return size().pixels() * output_->channels; }
  /// The value before any closing sigmoid.
  float raw(int y, int x, int channel) const { return rows_.at(y, x)[output_->first_channel + channel]; }
  float at(int y, int x, int channel) const;
  /// Writes count() values, in the order that the model's file gives them.
  void copy_to(std::span<float> values) const;

 private:
  const Output* output_;
  TensorRows rows_;
};

class Session {
 public:
  /// `network` must outlive the session. `cache_bytes` is what a chain's rings may take; 0 asks the CPU.
  explicit Session(const Network& network, size_t cache_bytes = 0);

  /// Allocates only when `size` needs a larger arena than any before it.
  void run(Size size, PictureSource& picture);
  OutputView output(size_t index) const;

  /// How many values run_each() gives for a picture. It runs nothing, but throws as a run would.
  size_t output_count();
  /// Runs each picture at the network's own size, and writes their first outputs one after the other. The results
  /// equal those of single runs, but a closing dense layer, which waits for its weights, reads them once for several.
  void run_each(std::span<PictureSource* const> pictures, std::span<float> outputs);

  /// From now on, adds each layer's time to its place in `seconds`. Reading the clock slows a run a little.
  void profile_into(std::span<double> seconds) { layer_seconds_ = seconds; }

  const Plan& plan() const { return plan_; }
  size_t arena_bytes() const { return arena_.size() * sizeof(float); }

 private:
  struct Progress {
    Range columns;
    int next_row = 0;
  };

  void prepare(Size size);
  void bound_picture(float largest);
  void run_chains(std::span<const Chain> chains, PictureSource& picture);
  bool ends_in_dense_layer() const;
  void run_band(int layer, Range rows, PictureSource& picture);
  void run_piece(int layer, Range rows, Range columns, PictureSource& picture);
  Workspace workspace();
  void run_strip(const Chain& chain, Range columns, PictureSource& picture);
  void produce(int layer, int end_row, PictureSource& picture);

  const Network& network_;
  size_t cache_bytes_;
  Size planned_;
  Plan plan_;
  AlignedVector<float> arena_;
  std::vector<TensorRows> tensors_;
  std::vector<Progress> progress_;
  std::vector<const uint8_t*> tap_addresses_;
  AlignedVector<float> batch_;  ///< The closing layer's inputs and outputs, for run_each().
  std::span<double> layer_seconds_;
};

}  // namespace l1face::nn
