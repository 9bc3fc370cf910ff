// `embed` may replace its own earlier output, but not an export, and a .npy file has no room for a comment. So
// npy_header() leaves out the last comma of its text, which NumPy and our exports write, and which readers do not need.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace l1face {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// npy_header() for a file that nothing of ours may replace.
std::string lasting_npy_header(size_t rows, size_t columns);
/// Whether a file that starts with these bytes has its header from npy_header().
bool is_replaceable_npy(std::string_view start);

}  // namespace l1face
