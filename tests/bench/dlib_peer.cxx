// dlib_peer MODEL.dat: prints the median milliseconds that dlib takes for one face. net_peers.py builds it.
#include <dlib/dnn.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace {

using namespace dlib;

// The model's file holds no wiring, so it is spelt out here as dlib's layer types.
template <int Filters, int Stride, class Input>
using Branch = affine<con<Filters, 3, 3, 1, 1, relu<affine<con<Filters, 3, 3, Stride, Stride, tag1<Input>>>>>>;
template <int Filters, class Input>
using Keep = relu<add_prev1<Branch<Filters, 1, Input>>>;
template <int Filters, class Input>
using Halve = relu<add_prev2<avg_pool<2, 2, 2, 2, skip1<tag2<Branch<Filters, 2, Input>>>>>>;

using Stem = max_pool<3, 3, 2, 2, relu<affine<con<32, 7, 7, 2, 2, input_rgb_image_sized<150>>>>>;
using Stage32 = Keep<32, Keep<32, Keep<32, Stem>>>;
using Stage64 = Keep<64, Keep<64, Keep<64, Halve<64, Stage32>>>>;
using Stage128 = Keep<128, Keep<128, Halve<128, Stage64>>>;
using Stage256 = Halve<256, Keep<256, Keep<256, Halve<256, Stage128>>>>;
using Network = loss_metric<fc_no_bias<128, avg_pool_everything<Stage256>>>;

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  Network network;
  deserialize(argv[1]) >> network;
  matrix<rgb_pixel> face(150, 150);
  assign_all_pixels(face, rgb_pixel(200, 150, 100));
  std::vector<double> times(41);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    network(face);
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  std::printf("%f\n", times[times.size() / 2]);
}
