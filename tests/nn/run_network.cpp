// run_network MODEL WIDTH HEIGHT CACHE_BYTES fp32|int8: lets the Python tests compare our executor with others.
// It reads a picture of interleaved floats, and writes all outputs one after the other.
#include <l1face/error.h>

#include <cstdio>

#include "engine/nn/session.h"

int main(int argc, char** argv) try {
  using namespace l1face::nn;
  if (argc != 6) return 2;
  const std::filesystem::path file = argv[1];
  const Size size{std::stoi(argv[2]), std::stoi(argv[3])};
  const auto precision = std::string_view(argv[5]) == "int8" ? l1face::Precision::int8 : l1face::Precision::fp32;
  const Network network =
      file.extension() == ".dat" ? Network::load_dlib(file, precision) : Network::load_onnx(file, size, precision);
  std::vector<float> values(size.pixels() * network.input_channels());
  if (std::fread(values.data(), sizeof(float), values.size(), stdin) != values.size()) return 2;
  Session session(network, std::stoul(argv[4]));
  FloatPicture picture(values, size);
  session.run(size, picture);
  for (size_t i = 0; i < network.outputs().size(); ++i) {
    values.resize(session.output(i).count());
    session.output(i).copy_to(values);
    std::fwrite(values.data(), sizeof(float), values.size(), stdout);
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
