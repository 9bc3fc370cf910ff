#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace l1face {

inline constexpr size_t kMaxNameLength = 200;  ///< In code points.

/// The form in which a name is stored: composed (Unicode NFC), without white space or a byte order mark around it.
/// So "Zoë" is one person however a keyboard or a file system spelt it.
/// Throws Errc::invalid_argument for a name that is empty, too long, not UTF-8 or not one line of text.
std::string canonical_name(std::string_view name);

}  // namespace l1face
