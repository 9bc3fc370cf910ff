#include "render/overlay/hiding.h"

#include <algorithm>
#include <cmath>

namespace l1face {
namespace {

/// Along each side. More would look less crude, and begin to show who it is.
constexpr int kBlocks = 5;

bool has_area(const Box& box) { return std::isfinite(box.right() + box.bottom()) && box.width > 0 && box.height > 0; }

/// One plane of a picture. Places are given in the picture's pixels.
class Samples {
 public:
  Samples(Image& picture, int plane)
      : picture_(picture),
        plane_(plane),
        step_(plane == 0 ? 1 : 2),  // Chroma is half size.
        channels_(static_cast<int>(picture.view().row_bytes(plane)) / column(INFINITY)) {}

  /// The first whose centre is not before that place.
  int column(float x) const { return first_from(x, picture_.width()); }
  int row(float y) const { return first_from(y, picture_.height()); }
  uint8_t* at(int x, int y) const { return picture_.row(y, plane_) + x * channels_; }

  /// Gives the part of a block that lies in the mask's ellipse the block's mean.
  void flatten(const Box& mask, int across, int down) const {
    const auto edge = [](float start, float length, int block) { return start + length * block / kBlocks; };
    const int left = column(edge(mask.x, mask.width, across)), right = column(edge(mask.x, mask.width, across + 1));
    const int top = row(edge(mask.y, mask.height, down)), bottom = row(edge(mask.y, mask.height, down + 1));
    const int64_t count = int64_t{right - left} * (bottom - top);
    for (int channel = 0; channel < channels_ && count > 0; ++channel) {
      int64_t sum = 0;
      for (int y = top; y < bottom; ++y) {
        const uint8_t* samples = at(0, y) + channel;
        for (int x = left; x < right; ++x) sum += samples[x * channels_];
      }
      const auto mean = static_cast<uint8_t>(sum / count);
      for (int y = top; y < bottom; ++y) {
        const float up = ((static_cast<float>(y) + 0.5F) * static_cast<float>(step_) - mask.centre().y) / mask.height;
        const float half = mask.width * std::sqrt(std::max(0.25F - up * up, 0.0F));
        uint8_t* samples = at(0, y) + channel;
        const int end = std::min(right, column(mask.centre().x + half));
        for (int x = std::max(left, column(mask.centre().x - half)); x < end; ++x) samples[x * channels_] = mean;
      }
    }
  }

  /// Calls `visit` with the bytes of each of the box's rows.
  template <class Visit>
  void for_each_row(const Box& box, Visit visit) const {
    if (!has_area(box)) return;
    for (int y = row(box.y); y < row(box.bottom()); ++y) visit(at(column(box.x), y), at(column(box.right()), y));
  }

 private:
  int first_from(float place, int size) const {
    const int count = (size + step_ - 1) / step_;
    return static_cast<int>(std::clamp<float>(std::ceil(place / static_cast<float>(step_) - 0.5F), 0, count));
  }

  Image& picture_;
  int plane_;
  int step_;
  int channels_;
};

}  // namespace

void hide(Image& picture, const Masks& masks) {
  for (int plane = 0; plane < 3 && picture.view().row_bytes(plane) > 0 && !masks.hidden.empty(); ++plane) {
    const Samples samples(picture, plane);
    std::vector<uint8_t> clear;
    for (const Box& box : masks.clear) {
      samples.for_each_row(box, [&](uint8_t* from, uint8_t* to) { clear.insert(clear.end(), from, to); });
    }
    for (const Box& mask : masks.hidden) {
      for (int block = 0; block < kBlocks * kBlocks && has_area(mask); ++block)
        samples.flatten(mask, block % kBlocks, block / kBlocks);
    }
    const uint8_t* next = clear.data();
    for (const Box& box : masks.clear) {
      samples.for_each_row(box,
                           [&](uint8_t* from, uint8_t* to) { next = std::ranges::copy_n(next, to - from, from).in; });
    }
  }
}

}  // namespace l1face
