#include "render/overlay/utf8.h"

#include <fontconfig/fontconfig.h>

#include <algorithm>

namespace l1face {

std::u32string decode_utf8(std::string_view text) {
  constexpr size_t kLongestSequence = 4;
  std::u32string characters;
  while (!text.empty()) {
    FcChar32 character = 0;
    const int length = FcUtf8ToUcs4(reinterpret_cast<const FcChar8*>(text.data()), &character,
                                    static_cast<int>(std::min(text.size(), kLongestSequence)));
    characters += length > 0 ? character : U'\uFFFD';
    text.remove_prefix(std::max(length, 1));
  }
  return characters;
}

size_t next_character(std::string_view text, size_t offset) {
  do {
    ++offset;
  } while (offset < text.size() && (text[offset] & 0xC0) == 0x80);
  return offset;
}

}  // namespace l1face
