#include "engine/pipeline/heads.h"

#include <algorithm>

namespace l1face {
namespace {

/// In sides of the face. The ellipse then holds the corners of its box.
constexpr float kMaskWidth = 1.6F;
constexpr float kMaskHeight = 1.5F;

/// The largest part of `box` that lies to one side of `other`.
Box beside(const Box& box, const Box& other) {
  const Box shared = intersection(box, other);
  if (shared.area() <= 0) return box;
  return std::ranges::max({Box{box.x, box.y, shared.x - box.x, box.height},
                           Box{shared.right(), box.y, box.right() - shared.right(), box.height},
                           Box{box.x, box.y, box.width, shared.y - box.y},
                           Box{box.x, shared.bottom(), box.width, box.bottom() - shared.bottom()}},
                          {}, &Box::area);
}

}  // namespace

Box mask_for(const Box& face) { return Box::around(face.centre(), kMaskWidth * face.width, kMaskHeight * face.height); }

std::vector<Box> clear_boxes(std::span<const Head> heads) {
  std::vector<Box> boxes;
  for (const Head& kept : heads) {
    if (!kept.is_kept || kept.is_guess) continue;
    Box& box = boxes.emplace_back(kept.face);
    for (const Head& other : heads) {
      if (!other.is_kept && !other.is_guess) box = beside(box, other.face);
    }
  }
  return boxes;
}

Masks masks_for(std::span<const Head> heads) {
  Masks masks{.clear = clear_boxes(heads)};
  for (const Head& head : heads) {
    if (!head.is_kept) masks.hidden.push_back(mask_for(head.face));
  }
  return masks;
}

}  // namespace l1face
