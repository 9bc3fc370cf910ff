// Where pictures and labels go.
#pragma once

#include <l1face/geometry.h>

#include <cstddef>
#include <vector>

namespace l1face::render {

/// The largest box of that width over height in the middle of `area`, on whole pixels.
Box fit(const Box& area, float aspect);
/// `count` cells of that shape, `gap` apart and row by row, in the grid that makes them largest.
std::vector<Box> grid(const Box& area, size_t count, float aspect, float gap);
/// `box`, moved just enough to lie in `area`.
Box kept_inside(Box box, const Box& area);

inline Box grown(const Box& box, float margin) {
  return {box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin};
}
inline bool contains(const Box& box, Point point) {
  return point.x >= box.x && point.x < box.right() && point.y >= box.y && point.y < box.bottom();
}

}  // namespace l1face::render
