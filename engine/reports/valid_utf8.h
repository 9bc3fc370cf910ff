#pragma once

#include <string>
#include <string_view>

namespace l1face {

/// `bytes`, with U+FFFD for each one that is no part of valid UTF-8. A file's name can hold any.
std::string valid_utf8(std::string_view bytes);
/// The same, and also for each control character and whatever else may end a line.
std::string one_line(std::string_view bytes);

}  // namespace l1face
