// Points and boxes, in pixels of the upright picture, with y pointing down.
//
//   float shared = l1face::iou({0, 0, 10, 10}, {5, 0, 10, 10});
//
// Threads: these are plain values.
#pragma once

#include <array>

namespace l1face {

struct Point {
  float x = 0;
  float y = 0;
};

struct Box {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;

  static Box around(Point centre, float width, float height) {
    return {centre.x - width / 2, centre.y - height / 2, width, height};
  }
  float right() const { return x + width; }
  float bottom() const { return y + height; }
  float area() const { return width * height; }
  /// The longer one.
  float side() const { return width > height ? width : height; }
  Point centre() const { return {x + width / 2, y + height / 2}; }
};

/// The person's right eye, left eye, nose tip, right and left mouth corner.
using Landmarks = std::array<Point, 5>;

/// A rotation, a uniform scale and a shift: (x, y) goes to (a x - b y, b x + a y) + shift.
struct Similarity {
  float a = 1;
  float b = 0;
  Point shift;

  /// The least-squares transform that takes `from` to `to`.
  static Similarity fit(const Landmarks& from, const Landmarks& to);
  Point operator()(Point p) const { return {a * p.x - b * p.y + shift.x, b * p.x + a * p.y + shift.y}; }
  Similarity inverse() const;
  float scale() const;
};

/// The part that both boxes cover, with no area if they are apart.
Box intersection(const Box& a, const Box& b);
/// Intersection over union, from 0 to 1.
float iou(const Box& a, const Box& b);
float distance(Point a, Point b);

}  // namespace l1face
