#include "render/overlay/hiding.h"

#include <algorithm>
#include <cmath>

namespace l1face {
namespace {

/// Along each side. More would look less crude, and begin to show who it is.
constexpr int kBlocks = 5;
/// The head's size in face boxes: enough for hair, ears and chin, and for a box that lags a frame behind.
constexpr float kHeadWidth = 1.6F;
constexpr float kHeadHeight = 1.5F;

struct Block {
  int left;
  int top;
  int right;
  int bottom;
};

/// Gives each of a plane's `channels` its mean within the block.
void flatten(Image& picture, int plane, int channels, const Block& block) {
  const int64_t samples = int64_t{block.right - block.left} * (block.bottom - block.top);
  for (int channel = 0; channel < channels && samples > 0; ++channel) {
    const auto for_each_sample = [&](auto visit) {
      for (int y = block.top; y < block.bottom; ++y) {
        uint8_t* row = picture.row(y, plane) + channel;
        for (int x = block.left; x < block.right; ++x) visit(row[x * channels]);
      }
    };
    int64_t sum = 0;
    for_each_sample([&](uint8_t sample) { sum += sample; });
    for_each_sample([mean = static_cast<uint8_t>(sum / samples)](uint8_t& sample) { sample = mean; });
  }
}

}  // namespace

void hide_face(Image& picture, const Box& face) {
  const Box head = Box::around(face.centre(), kHeadWidth * face.width, kHeadHeight * face.height);
  if (!std::isfinite(head.right() + head.bottom())) return;
  const ImageView view = picture.view();
  for (int plane = 0; plane < 3 && view.row_bytes(plane) > 0; ++plane) {
    const int step = plane == 0 ? 1 : 2;  // Chroma is half size.
    const auto edge = [&](float start, float length, int block, int size) {
      return (static_cast<int>(std::clamp<float>(start + length * block / kBlocks, 0, size)) + step - 1) / step;
    };
    const auto channels = static_cast<int>(view.row_bytes(plane) / ((view.width + step - 1) / step));
    for (int j = 0; j < kBlocks; ++j) {
      for (int i = 0; i < kBlocks; ++i) {
        flatten(picture, plane, channels,
                {edge(head.x, head.width, i, view.width), edge(head.y, head.height, j, view.height),
                 edge(head.x, head.width, i + 1, view.width), edge(head.y, head.height, j + 1, view.height)});
      }
    }
  }
}

}  // namespace l1face
