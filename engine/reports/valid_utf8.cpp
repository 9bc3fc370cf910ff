#include "engine/reports/valid_utf8.h"

#include <utf8proc.h>

namespace l1face {

std::string valid_utf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    utf8proc_int32_t point = 0;
    const utf8proc_ssize_t length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()), std::ssize(bytes), &point);
    text += length > 0 ? bytes.substr(0, length) : "\uFFFD";
    bytes.remove_prefix(length > 0 ? length : 1);
  }
  return text;
}

}  // namespace l1face
