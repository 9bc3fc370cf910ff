#pragma once

#include <string>
#include <string_view>

namespace l1face {

/// `text` without case and accents, so that "zoe" is found in "Zoë". Text that is not UTF-8 only loses ASCII's case.
std::string folded(std::string_view text);

}  // namespace l1face
