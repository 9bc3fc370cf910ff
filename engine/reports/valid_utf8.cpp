#include "engine/reports/valid_utf8.h"

#include <utf8proc.h>

namespace l1face {

namespace {

std::string mended(std::string_view bytes, bool (*is_allowed)(utf8proc_int32_t)) {
  std::string text;
  while (!bytes.empty()) {
    utf8proc_int32_t point = 0;
    const utf8proc_ssize_t length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()), std::ssize(bytes), &point);
    text += length > 0 && is_allowed(point) ? bytes.substr(0, length) : "\uFFFD";
    bytes.remove_prefix(length > 0 ? length : 1);
  }
  return text;
}

}  // namespace

std::string valid_utf8(std::string_view bytes) {
  return mended(bytes, [](utf8proc_int32_t /*any*/) { return true; });
}

std::string one_line(std::string_view bytes) {
  return mended(bytes, [](utf8proc_int32_t point) {
    const utf8proc_category_t kind = utf8proc_category(point);
    return kind != UTF8PROC_CATEGORY_CC && kind != UTF8PROC_CATEGORY_ZL && kind != UTF8PROC_CATEGORY_ZP;
  });
}

}  // namespace l1face
