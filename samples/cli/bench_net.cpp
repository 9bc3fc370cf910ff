#include <fmt/format.h>

#include <random>

#include "engine/nn/session.h"
#include "samples/cli/bench.h"
#include "samples/cli/console.h"

namespace l1face::cli {

void add_bench_net(Command& bench) {
  struct Options {
    std::filesystem::path file;
    int size = 0;
    bool json = false;
  };
  Command& verb = bench.verb("net", "The time of one run of a network");
  auto& options = verb.storage<Options>();
  verb.argument("FILE", options.file, "An ONNX file, or dlib's .dat");
  verb.number("--size", options.size, 1, nn::kMaxSide, "The side of the input; by default the file's own");
  verb.flag("--json", options.json, "Print JSON");
  verb.on_run([&options](Context&) {
    const nn::Size asked{options.size, options.size};
    const nn::Network network = options.file.extension() == ".dat" ? nn::Network::load_dlib(options.file)
                                                                   : nn::Network::load_onnx(options.file, asked);
    const nn::Size size = options.size != 0 ? asked : network.input_size();
    std::vector<float> values(size.pixels() * network.input_channels());
    std::minstd_rand random(1);
    for (float& value : values) value = static_cast<float>(random() % 256);
    nn::FloatPicture picture(values, size);
    nn::Session session(network);
    const double ms = 1e3 * median_seconds(1, [&] { session.run(size, picture); });
    print(options.json ? fmt::format("{{\"ms\": {:.4f}, \"precision\": \"fp32\"}}\n", ms)
                       : fmt::format("{:.3f} ms\n", ms));
    return Exit::done;
  });
}

}  // namespace l1face::cli
