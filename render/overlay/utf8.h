#pragma once

#include <string>
#include <string_view>

namespace l1face {

/// The characters of `text`, with U+FFFD for each byte that is no part of valid UTF-8.
std::u32string decode_utf8(std::string_view text);

}  // namespace l1face
