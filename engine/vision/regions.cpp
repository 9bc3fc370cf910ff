#include "engine/vision/regions.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/vision/detector_family.h"

namespace l1face {

Box enclosing(const Box& a, const Box& b) {
  if (a.area() == 0 || b.area() == 0) return a.area() == 0 ? b : a;
  const float left = std::min(a.x, b.x), top = std::min(a.y, b.y);
  return {left, top, std::max(a.right(), b.right()) - left, std::max(a.bottom(), b.bottom()) - top};
}

void add_region(std::vector<Box>& regions, Box box) {
  const auto overlaps = [&](const Box& other) { return intersection(box, other).area() > 0; };
  for (auto found = regions.end(); (found = std::ranges::find_if(regions, overlaps)) != regions.end();) {
    box = enclosing(box, *found);
    regions.erase(found);
  }
  regions.push_back(box);
}

float area_of(std::span<const Box> regions) {
  float area = 0;
  for (const Box& region : regions) area += region.area();
  return area;
}

// The detector pads a region to a multiple of its coarsest cell, which may as well be picture.
Box fitted(const Box& region, const Box& whole, float scale, float grid) {
  const float cell = grid / scale, step = static_cast<float>(kDetectorStrides.back()) / scale;
  const auto along = [&](float from, float to, float length) {
    from = std::floor(std::max(from, 0.0F) / cell) * cell;
    const float needed = std::min(to, length) - from;
    const float size = std::ceil(needed / step) * step;
    from = std::max(from - std::floor((size - needed) / 2 / cell) * cell, 0.0F);
    return std::pair(from, std::min(size, length - from));
  };
  const auto [x, width] = along(region.x - whole.x, region.right() - whole.x, whole.width);
  const auto [y, height] = along(region.y - whole.y, region.bottom() - whole.y, whole.height);
  return {whole.x + x, whole.y + y, width, height};
}

}  // namespace l1face
