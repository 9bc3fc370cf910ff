#pragma once

#include <string>
#include <string_view>

namespace l1face {

/// `text` without case and accents, so that "zoe" is found in "Zoë". Text that is not UTF-8 only loses ASCII's case.
std::string folded(std::string_view text);
/// `text` without case, so that "ada" and "Ada" are one name.
std::string caseless(std::string_view text);

/// Whether it has any character that leaves ink.
bool shows_anything(std::string_view text);
/// Whether two folded texts differ at most by a letter that is added, dropped or changed, or by two that are swapped.
bool differ_by_a_slip(std::string_view a, std::string_view b);

}  // namespace l1face
