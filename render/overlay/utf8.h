#pragma once

#include <string>
#include <string_view>

namespace l1face {

/// The characters of `text`, with U+FFFD for each byte that is no part of valid UTF-8.
std::u32string decode_utf8(std::string_view text);

/// Where the character after the one at `offset` begins, or the end of `text`.
size_t next_character(std::string_view text, size_t offset);

}  // namespace l1face
