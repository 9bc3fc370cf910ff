#include "engine/gallery/folded_text.h"

#include <utf8proc.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "engine/core/addresses.h"

namespace l1face {

namespace {

std::vector<utf8proc_int32_t> letters(std::string_view text) {
  std::vector<utf8proc_int32_t> found(text.size());
  const utf8proc_ssize_t count = utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                                    std::ssize(text), found.data(), std::ssize(found), {});
  found.resize(std::max<utf8proc_ssize_t>(count, 0));
  return found;
}

std::string without_case(std::string_view text, int options) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return lower_case(text);
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t length = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                                               &bytes, static_cast<utf8proc_option_t>(options | UTF8PROC_CASEFOLD));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
  return length < 0 ? lower_case(text) : std::string(bytes, bytes + length);
}

}  // namespace

bool shows_anything(std::string_view text) {
  constexpr utf8proc_int32_t kBlankBraille = 0x2800;
  return std::ranges::any_of(letters(text), [](utf8proc_int32_t letter) {
    const utf8proc_property_t& about = *utf8proc_get_property(letter);
    return about.ignorable == 0 && about.category != UTF8PROC_CATEGORY_ZS && about.category != UTF8PROC_CATEGORY_CF &&
           letter != kBlankBraille;
  });
}

std::string folded(std::string_view text) {
  return without_case(text, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_STRIPMARK);
}

std::string caseless(std::string_view text) { return without_case(text, UTF8PROC_COMPOSE); }

bool differ_by_a_slip(std::string_view a, std::string_view b) {
  auto first = letters(a), second = letters(b);
  for (int end = 0; end < 2; ++end) {
    for (; !first.empty() && !second.empty() && first.back() == second.back(); first.pop_back()) second.pop_back();
    std::ranges::reverse(first);
    std::ranges::reverse(second);
  }
  return std::max(first.size(), second.size()) <= 1 ||
         (first.size() == 2 && second == decltype(second){first[1], first[0]});
}

}  // namespace l1face
