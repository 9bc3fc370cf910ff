#include "tests/fuzz/nonsense_model.h"

#include <algorithm>
#include <cstdio>
#include <protozero/pbf_writer.hpp>
#include <random>

#include "engine/nn/session.h"
#include "simd/dispatch.h"

namespace l1face::fuzz {
namespace {

using protozero::pbf_writer;
using Numbers = std::vector<int64_t>;

/// The numbers are the fields of onnx.proto.
class ModelWriter {
 public:
  explicit ModelWriter(std::string_view choices) : choices_(choices) {}

  std::string write() {
    tensors_.push_back({"input", 1 + pick(4), 1 + pick(40), 1 + pick(40)});
    write_port(11, tensors_[0]);
    do add_layer();
    while (!choices_.empty() && tensors_.size() < 12);
    write_port(12, tensors_.back());
    if (tensors_.size() % 3 == 0) write_port(12, tensors_[1]);
    std::string model;
    pbf_writer fields(model);
    fields.add_int64(1, 7);
    fields.add_message(7, graph_bytes_);
    pbf_writer(fields, 8).add_int64(2, 11);
    return model;
  }

 private:
  struct Tensor {
    std::string name;
    int64_t channels, height, width;
  };

  int64_t pick(int count) {
    if (choices_.empty()) return 0;
    const auto byte = static_cast<uint8_t>(choices_.front());
    choices_.remove_prefix(1);
    return byte % count;
  }

  int64_t usually(int64_t sane) {
    constexpr std::array<int64_t, 6> kAbsurd{0, -1, 255, 1 << 16, INT32_MAX, INT64_MIN};
    const auto choice = static_cast<size_t>(255 - pick(256));
    return choice < kAbsurd.size() ? kAbsurd[choice] : sane;
  }

  void write_port(int field, const Tensor& tensor) {
    pbf_writer port(graph_, field);
    port.add_string(1, tensor.name);
    pbf_writer type(port, 2), tensor_type(type, 1);
    tensor_type.add_int32(1, 1);
    pbf_writer shape(tensor_type, 2);
    for (const int64_t dim : {int64_t{1}, tensor.channels, tensor.height, tensor.width})
      pbf_writer(shape, 1).add_int64(1, dim);
  }

  std::string constant(const Numbers& dims, std::vector<float> values = {}) {
    double count = 1;
    for (const int64_t dim : dims) count *= static_cast<double>(dim);
    if (values.empty() && count > 0 && count < 50'000) {
      const auto most = static_cast<float>(std::sqrt(std::abs(static_cast<double>(dims[0])) / count));
      values.resize(static_cast<size_t>(count));
      for (float& value : values) value = std::uniform_real_distribution(-most, most)(random_);
    }
    std::string name = "constant" + std::to_string(graph_bytes_.size());
    pbf_writer tensor(graph_, 5);
    for (const int64_t dim : dims) tensor.add_int64(1, dim);
    tensor.add_int32(2, 1);
    tensor.add_string(8, name);
    tensor.add_packed_float(4, values.begin(), values.end());
    return name;
  }

  void node(const char* op, const std::vector<std::string>& inputs, Tensor output,
            const std::vector<std::pair<const char*, Numbers>>& attributes = {}) {
    output.name = std::to_string(tensors_.size());
    pbf_writer fields(graph_, 1);
    for (const std::string& input : inputs) fields.add_string(1, input);
    fields.add_string(2, output.name);
    fields.add_string(4, op);
    for (const auto& [name, numbers] : attributes) {
      pbf_writer attribute(fields, 5);
      attribute.add_string(1, name);
      for (const int64_t number : numbers) attribute.add_int64(numbers.size() == 1 ? 3 : 8, number);
    }
    tensors_.push_back(output);
  }

  void add_window(const char* op, const Tensor& input, int64_t channels, int64_t groups) {
    const int rows = 1 + static_cast<int>(pick(7)), columns = 1 + static_cast<int>(pick(7));
    const Numbers strides{1 + pick(4), 1 + pick(4)}, pads{pick(rows), pick(columns), pick(rows), pick(columns)};
    const Numbers kernel{usually(rows), columns};
    std::vector<std::string> inputs{input.name};
    if (groups > 0) inputs.push_back(constant({usually(channels), input.channels / groups, kernel[0], kernel[1]}));
    if (groups > 0 && pick(2) == 1) inputs.push_back(constant({usually(channels)}));
    node(op, inputs,
         {"", channels, (input.height + pads[0] + pads[2] - rows) / strides[0] + 1,
          (input.width + pads[1] + pads[3] - columns) / strides[1] + 1},
         {{"kernel_shape", kernel},
          {"strides", {strides[0], usually(strides[1])}},
          {"pads", {usually(pads[0]), pads[1], pads[2], pads[3]}},
          {"group", {usually(groups)}},
          {"count_include_pad", {1}}});
  }

  void add_layer() {
    const auto any_tensor = [&] { return tensors_[tensors_.size() - 1 - pick(static_cast<int>(tensors_.size()))]; };
    const Tensor in = pick(4) == 3 ? any_tensor() : tensors_.back();
    const auto per_channel = [&] { return constant({usually(in.channels), 1, 1}); };
    switch (pick(13)) {
      case 0:
        return add_window("Conv", in, 1 + pick(70), 1);
      case 1:
        return add_window("Conv", in, in.channels * (1 + pick(in.channels < 200 ? 2 : 1)), in.channels);
      case 2:
        return add_window(pick(2) == 0 ? "MaxPool" : "AveragePool", in, in.channels, 0);
      case 3:
        return node("Add", {in.name, any_tensor().name}, in);
      case 4:
        return node(std::array{"Add", "Sub", "Mul", "PRelu"}[pick(4)], {in.name, per_channel()}, in);
      case 5:
        return node(std::array{"Relu", "LeakyRelu", "Sigmoid", "Dropout"}[pick(4)], {in.name}, in);
      case 6:
        return node("Clip", {in.name, constant({1}), constant({1})}, in);
      case 7:
        return node("BatchNormalization",
                    {in.name, per_channel(), per_channel(), per_channel(),
                     constant({in.channels}, std::vector<float>(in.channels, 1))},
                    in);
      case 8:
        return node("GlobalAveragePool", {in.name}, {"", in.channels, 1, 1});
      case 9:
        return node("Flatten", {in.name}, in);
      case 10: {
        const int64_t outputs = 1 + pick(70);
        return node("Gemm", {in.name, constant({outputs, usually(in.channels * in.height * in.width)})},
                    {"", outputs, 1, 1}, {{"transB", {1}}});
      }
      case 11: {
        const int64_t up = 1 + pick(3);
        const std::vector scales{1.0F, 1.0F, static_cast<float>(up), static_cast<float>(usually(2))};
        return node("Resize", {in.name, "", constant({4}, scales)}, {"", in.channels, in.height * up, in.width * 2});
      }
      default:
        return node("Transpose", {in.name}, in, {{"perm", {0, 2, 3, 1}}});
    }
  }

  std::string_view choices_;
  std::minstd_rand random_;
  std::vector<Tensor> tensors_;
  std::string graph_bytes_;
  pbf_writer graph_{graph_bytes_};
};

std::vector<float> outputs_of(const nn::Network& network, size_t cache_bytes) {
  std::vector<float> pixels(network.input_size().pixels() * network.input_channels());
  for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<float>(i * 37 % 101) / 50 - 1;
  nn::FloatPicture picture(pixels, network.input_size());
  nn::Session session(network, cache_bytes);
  session.run(network.input_size(), picture);
  std::vector<float> values;
  for (size_t i = 0; i < network.outputs().size(); ++i) {
    const size_t count = session.output(i).count();
    values.resize(values.size() + count);
    session.output(i).copy_to(std::span(values).last(count));
  }
  return values;
}

}  // namespace

void require(bool holds, const char* fault) {
  if (holds) return;
  std::fprintf(stderr, "fault: %s\n", fault);
  std::abort();
}

std::string nonsense_model(std::string_view choices) { return ModelWriter(choices).write(); }

void run_if_small(const nn::Graph& graph, bool tame) {
  const nn::Network floats(graph, simd::active_kernels(), Precision::fp32);
  const nn::Network bytes(graph, simd::active_kernels(), Precision::int8);
  nn::Plan().make(floats, floats.input_size(), 1 << 20);
  double work = 0;
  for (int i = 0; const nn::Layer& layer : graph.layers())
    work += static_cast<double>(graph.size(i++).pixels() *
                                (layer.weights.size() + (layer.channels + 16) * layer.window.taps()));
  if (work > 500'000) return;

  constexpr size_t kSmallCache = 8 << 10;
  const std::vector<float> fast = outputs_of(floats, kSmallCache);
  const bool strips_agree = outputs_of(bytes, kSmallCache) == outputs_of(bytes, 1 << 30);
  if (!tame) return;
  require(strips_agree, "the int8 result depends on the strips");
  const nn::Network scalar(graph, *simd::instruction_sets().back().kernels, Precision::fp32);
  require(std::ranges::equal(fast, outputs_of(scalar, 1 << 30),
                             [](float a, float b) { return std::abs(a - b) <= 1e-3F * (1 + std::abs(b)); }),
          "the result differs from the scalar kernels'");
}

}  // namespace l1face::fuzz
