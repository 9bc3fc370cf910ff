#include "engine/pipeline/grey_frame.h"

#include <algorithm>
#include <utility>

namespace l1face {
namespace {

/// Each output is the mean of two neighbours in each of two rows. `Stride` is `stride`, or 0 to leave it to run time.
template <int Stride>
void shrink_row(const uint8_t* __restrict upper, const uint8_t* __restrict lower, int stride, int neighbour, int width,
                uint8_t* __restrict out) {
  const std::ptrdiff_t apart = Stride != 0 ? Stride : stride, next = Stride != 0 ? Stride / 2 : neighbour;
  const auto mean = [](uint8_t a, uint8_t b) { return static_cast<uint8_t>((a + b + 1) / 2); };
  for (int x = 0; x < width; ++x)
    out[x] = mean(mean(upper[x * apart], lower[x * apart]), mean(upper[x * apart + next], lower[x * apart + next]));
}

}  // namespace

void GreyFrame::assign(const ImageView& frame, int step) {
  step_ = std::clamp(step, 1, std::min(frame.width, frame.height));
  unread_ = frame;
}

ImageView GreyFrame::view() const {
  if (unread_) shrink(*std::exchange(unread_, std::nullopt));
  return pixels_.view();
}

void GreyFrame::shrink(const ImageView& frame) const {
  const int width = frame.width / step_, height = frame.height / step_;
  if (pixels_.width() != width || pixels_.height() != height) pixels_ = Image(PixelFormat::grey, width, height);
  const int bytes = bytes_per_pixel(frame.format);
  const int stride = step_ * bytes;
  const int first = step_ / 4, second = first + step_ / 2;
  uint8_t* out = pixels_.row(0);
  for (int y = 0; y < height; ++y, out += width) {
    const auto start = [&](int down) { return frame.planes[0].row(y * step_ + down) + first * bytes + (bytes > 1); };
    if (stride == 1) {
      std::copy_n(start(0), width, out);
    } else {
      const auto row = stride == 2 ? shrink_row<2> : shrink_row<0>;
      row(start(first), start(second), stride, (second - first) * bytes, width, out);
    }
  }
}

}  // namespace l1face
