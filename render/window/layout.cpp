#include "render/window/layout.h"

#include <algorithm>
#include <cmath>

namespace l1face::render {

Box fit(const Box& area, float aspect) {
  const float width = std::round(std::min(area.width, area.height * aspect));
  const float height = std::round(std::min(area.height, area.width / aspect));
  return {std::round(area.centre().x - width / 2), std::round(area.centre().y - height / 2), width, height};
}

std::vector<Box> grid(const Box& area, size_t count, float aspect, float gap) {
  const auto rows_for = [&](size_t columns) { return (count + columns - 1) / columns; };
  size_t columns = 1;
  float width = 1;
  for (size_t tried = 1; tried <= count; ++tried) {
    const float room =
        std::min((area.width + gap) / tried - gap, ((area.height + gap) / rows_for(tried) - gap) * aspect);
    if (room <= width) continue;
    width = room;
    columns = tried;
  }
  const Point pitch{width + gap, width / aspect + gap};
  std::vector<Box> cells;
  for (size_t i = 0; i < count; ++i) {
    const size_t row = i / columns;
    const size_t in_row = std::min(columns, count - row * columns);  // A short last row is centred.
    cells.push_back({area.centre().x + (i % columns - in_row / 2.0F) * pitch.x + gap / 2,
                     area.centre().y + (row - rows_for(columns) / 2.0F) * pitch.y + gap / 2, width, width / aspect});
  }
  return cells;
}

Box kept_inside(Box box, const Box& area) {
  box.x = std::max(std::min(box.x, area.right() - box.width), area.x);
  box.y = std::max(std::min(box.y, area.bottom() - box.height), area.y);
  return box;
}

}  // namespace l1face::render
