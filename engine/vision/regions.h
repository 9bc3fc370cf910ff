// The parts of a picture that are worth a pass of the detector.
#pragma once

#include <l1face/geometry.h>

#include <span>
#include <vector>

namespace l1face {

/// The least box that holds both. One without area counts for nothing.
Box enclosing(const Box& a, const Box& b);
/// Adds `box`, and merges whatever then overlaps.
void add_region(std::vector<Box>& regions, Box box);
float area_of(std::span<const Box> regions);
/// Grows `region` within `whole` to what the detector takes at `scale`. It starts on the grid of cells that are `grid`
/// of the detector's pixels wide, which then see the same as in a pass over `whole`.
Box fitted(const Box& region, const Box& whole, float scale, float grid);

}  // namespace l1face
