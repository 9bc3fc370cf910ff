#include "engine/vision/turned_picture.h"

namespace l1face {

void TurnedPicture::show(const ImageView& image, const Similarity& to_image, nn::Size size) {
  const float step = to_image.scale();
  const Similarity turn{to_image.a / step, to_image.b / step};
  const Point half{static_cast<float>(size.width) / 2, static_cast<float>(size.height) / 2};
  // A spare pixel on each side gives every sample its four neighbours.
  const Point reach{std::ceil(std::abs(turn.a) * half.x + std::abs(turn.b) * half.y) + 1,
                    std::ceil(std::abs(turn.b) * half.x + std::abs(turn.a) * half.y) + 1};
  const nn::Size covered{2 * static_cast<int>(reach.x), 2 * static_cast<int>(reach.y)};
  const Point centre = to_image(half);
  upright_.show(image, {centre.x - reach.x * step, centre.y - reach.y * step}, 1 / step, covered);
  row_floats_ = 3 * static_cast<size_t>(covered.width);
  resized_.resize(row_floats_ * covered.height + 1);
  for (int y = 0; y < covered.height; ++y) upright_.read(y, {0, covered.width}, &resized_[y * row_floats_]);

  const Point turned_centre = turn({half.x - 0.5F, half.y - 0.5F});
  to_resized_ = {turn.a, turn.b, {reach.x - 0.5F - turned_centre.x, reach.y - 0.5F - turned_centre.y}};
}

void TurnedPicture::read(int y, nn::Range columns, float* out) {
  for (int x = columns.begin; x < columns.end; ++x, out += 3) {
    const Point point = to_resized_({static_cast<float>(x), static_cast<float>(y)});
    const auto left = static_cast<size_t>(static_cast<int>(point.x));
    const auto top = static_cast<size_t>(static_cast<int>(point.y));
    const auto along = [&](size_t row) {
      const float* first = &resized_[row * row_floats_ + 3 * left];
      return load_pixel(first) + (point.x - static_cast<float>(left)) * (load_pixel(first + 3) - load_pixel(first));
    };
    const Pixel upper = along(top);
    store_pixel(upper + (point.y - static_cast<float>(top)) * (along(top + 1) - upper), out);
  }
}

}  // namespace l1face
