// Writes vectors for numpy.load().
//
//   out.write(l1face::npy_header(1, vector.size()));
//   out.write(l1face::npy_row(vector));
//
// Threads: any thread may call these.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace l1face {

/// What comes before the values of a float32 matrix, which follow row by row.
std::string npy_header(size_t rows, size_t columns);

inline std::string_view npy_row(std::span<const float> vector) {
  return {reinterpret_cast<const char*>(vector.data()), vector.size_bytes()};
}

}  // namespace l1face
