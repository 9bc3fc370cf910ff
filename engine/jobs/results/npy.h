// NumPy's .npy format.
#pragma once

#include <cstddef>
#include <string>

namespace l1face {

/// What comes before the values of a float32 matrix, which follow row by row.
std::string npy_header(size_t rows, size_t columns);

}  // namespace l1face
