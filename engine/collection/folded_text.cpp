#include "engine/collection/folded_text.h"

#include <utf8proc.h>

#include <algorithm>
#include <memory>

#include "engine/core/addresses.h"

namespace l1face {

std::string folded(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return lower_case(text);
  constexpr auto kOptions =
      static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK);
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes, kOptions);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
  return length < 0 ? lower_case(text) : std::string(bytes, bytes + length);
}

}  // namespace l1face
