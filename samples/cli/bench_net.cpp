#include <fmt/format.h>

#include <random>

#include "engine/core/sha256.h"
#include "engine/nn/session.h"
#include "engine/vision/face_models.h"
#include "models/user_settings.h"
#include "samples/cli/bench.h"
#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "simd/cpu.h"

namespace l1face::cli {
namespace {

struct NetArguments {
  std::filesystem::path file;
  int size = 0;
  int height = 0;
  bool json = false;
};

/// What a layer has to do in one run, at the least.
struct Work {
  double multiply_adds;
  double bytes;    ///< Of its weights, inputs and output.
  double seconds;  ///< What the slower of arithmetic and reading would take at its peak.
};

class Roofline {
 public:
  Roofline(const nn::Network& network, const nn::Plan& plan) : network_(network), plan_(plan) {
    size_t weights = 0;
    for (const nn::PackedLayer& layer : network.layers()) weights += layer.weights.size_in_bytes();
    read_rate_ = read_rate(weights + plan.arena_floats * sizeof(float));
  }

  const Peaks& peaks() const { return peaks_; }

  Work of(int index) const {
    const nn::PackedLayer& layer = network_.layers()[index];
    const auto bytes_of = [&](int tensor) {
      return tensor == nn::kNoLayer
                 ? 0
                 : plan_.tensors[tensor].size.pixels() * network_.layers()[tensor].channels * sizeof(float);
    };
    const auto traffic = [&](int tensor) {
      return bytes_of(tensor) > 0 && plan_.tensors[tensor].kept != nn::Kept::whole ? 0 : bytes_of(tensor);
    };
    const auto uncached = [&](int tensor) { return traffic(tensor) > simd::cpu().l2_bytes / 2 ? traffic(tensor) : 0; };
    const size_t weights = layer.weights.size_in_bytes();
    const auto multiply_adds = static_cast<double>(layer.multiply_adds * plan_.tensors[index].size.pixels());
    double peak = layer.weights.type == nn::WeightType::bytes ? peaks_.byte_multiply_adds : peaks_.float_multiply_adds;
    if (layer.weights.type == nn::WeightType::words) peak = std::max(peak, peaks_.byte_multiply_adds / 2);
    const size_t far =
        weights + (index == 0 ? bytes_of(0) : uncached(index) + uncached(layer.input) + uncached(layer.residual));
    const size_t all = weights + bytes_of(index) + bytes_of(layer.input) + bytes_of(layer.residual);
    return {multiply_adds, static_cast<double>(all),
            std::max(
                {multiply_adds / peak, static_cast<double>(far) / read_rate_, static_cast<double>(all) / cache_rate_})};
  }

 private:
  const nn::Network& network_;
  const nn::Plan& plan_;
  Peaks peaks_ = measure_peaks();
  double cache_rate_ = read_rate(simd::cpu().l1_bytes / 2);
  double read_rate_;  ///< From wherever all of the network's memory fits.
};

std::string layer_table(const nn::Network& network, const nn::Plan& plan, std::span<const double> seconds) {
  constexpr std::array kOps{"input",    "convolution", "depthwise", "scale", "max pool",
                            "upsample", "extend",      "sigmoid",   "gate",  "round"};
  constexpr std::array kTypes{"fp32", "int16", "int8", "int16"};
  const Roofline roofline(network, plan);
  std::vector<std::vector<std::string>> rows{
      {"LAYER", "WINDOW", "OUTPUT", "KEPT", "WEIGHTS", "MS", "M MULTIPLY-ADDS", "A BYTE", "OF ROOFLINE"}};
  for (int i = 0; i < std::ssize(seconds); ++i) {
    const nn::PackedLayer& layer = network.layers()[i];
    const nn::Placement& tensor = plan.tensors[i];
    const Work work = roofline.of(i);
    rows.push_back({kOps.at(static_cast<size_t>(layer.op)),
                    fmt::format("{}x{}/{}", layer.window.x.size, layer.window.y.size, layer.window.x.stride),
                    fmt::format("{}x{}x{}", tensor.size.width, tensor.size.height, layer.channels),
                    tensor.kept == nn::Kept::ring   ? fmt::format("{} rows", tensor.rows)
                    : tensor.kept == nn::Kept::tile ? "a tile"
                                                    : "whole",
                    layer.multiply_adds == 0 ? "-" : kTypes.at(static_cast<size_t>(layer.weights.type)),
                    fmt::format("{:.3f}", 1e3 * seconds[i]), fmt::format("{:.1f}", work.multiply_adds / 1e6),
                    fmt::format("{:.1f}", work.multiply_adds / work.bytes), as_percentage(work.seconds / seconds[i])});
  }
  return describe(roofline.peaks()) + format_table(rows);
}

Exit run(const NetArguments& options, Precision precision) {
  const nn::Size asked{options.size, options.height != 0 ? options.height : options.size};
  const nn::Network network = options.file.extension() == ".dat"
                                  ? nn::Network::load_dlib(options.file, precision)
                                  : nn::Network::load_onnx(options.file, asked, precision);
  const nn::Size size = options.size != 0 ? asked : network.input_size();
  std::vector<float> values(size.pixels() * network.input_channels());
  std::minstd_rand random(1);
  for (float& value : values) value = static_cast<float>(random() % 256);
  nn::FloatPicture picture(values, size);
  nn::Session session(network);
  const double ms = 1e3 * median_seconds(0.5, [&] { session.run(size, picture); });
  if (options.json) {
    print(fmt::format("{{\"ms\": {:.4f}, \"precision\": \"{}\"}}\n", ms, name_of(precision)));
    return Exit::done;
  }
  std::vector<double> seconds(network.layers().size());
  session.profile_into(seconds);
  const int runs = static_cast<int>(300 / ms) + 1;
  for (int i = 0; i < runs; ++i) session.run(size, picture);
  for (double& total : seconds) total /= runs;
  print(layer_table(network, session.plan(), seconds));
  print(fmt::format("\n{:.3f} ms a run at {}, in an arena of {:.1f} MB\n", ms, name_of(precision),
                    static_cast<double>(session.arena_bytes()) / 1e6));
  return Exit::done;
}

/// What --precision asks for or, with "auto", what a network in this file would run in.
Precision precision_of(const std::filesystem::path& model, const Context& context) {
  if (const std::optional<Precision> forced = context.model_options().precision) return *forced;
  return known_precision({.sha256 = sha256_of_file(model)}, verdict_dir()).value_or(Precision::fp32);
}

}  // namespace

void add_bench_net(Command& bench) {
  Command& verb = bench.verb("net", "A network's time, and each layer's share of its roofline");
  auto& options = verb.storage<NetArguments>();
  verb.argument("FILE", options.file, "An ONNX file, or dlib's .dat");
  verb.number("--size", options.size, 1, nn::kMaxSide, "The side of the input (default: the file's own)");
  verb.number("--height", options.height, 1, nn::kMaxSide, "Its height, if that differs from --size");
  verb.flag("--json", options.json, "Print JSON");
  verb.on_run([&options](Context& context) { return run(options, precision_of(options.file, context)); });
}

}  // namespace l1face::cli
