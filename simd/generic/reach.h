#pragma once

#include "simd/generic/vectors.h"

namespace l1face::simd {
namespace {

/// The taps [begin, end) of a window that lie inside the row, and the column of its tap 0, which may have wrapped.
struct Reach {
  Reach(const WindowRow& window, size_t pixel)
      : column(pixel * window.stride - window.pad),
        begin(window.pad - lesser(window.pad, pixel * window.stride)),
        end(lesser(window.width, window.columns - column)) {}

  size_t column;
  size_t begin;
  size_t end;
};

}  // namespace
}  // namespace l1face::simd
