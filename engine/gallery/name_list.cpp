#include "engine/gallery/name_list.h"

#include <fmt/format.h>
#include <l1face/person.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "engine/core/files.h"

namespace l1face {
namespace {

constexpr uintmax_t kMaxBytes = 1 << 30;

/// A lone surrogate comes out as invalid UTF-8, and is reported with its line like any other.
std::string utf16_to_utf8(std::string_view bytes, bool big_endian) {
  const auto unit = [&](size_t at) {
    return static_cast<uint8_t>(bytes[at + !big_endian]) << 8 | static_cast<uint8_t>(bytes[at + big_endian]);
  };
  std::string text;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    utf8proc_int32_t point = unit(at);
    if ((point & 0xfc00) == 0xd800 && at + 3 < bytes.size() && (unit(at + 2) & 0xfc00) == 0xdc00) {
      at += 2;
      point = 0x10000 + ((point & 0x3ff) << 10) + (unit(at) & 0x3ff);
    }
    std::array<utf8proc_uint8_t, 4> encoded{};
    text.append(encoded.begin(), encoded.begin() + utf8proc_encode_char(point, encoded.data()));
  }
  return text;
}

std::string as_utf8(std::string bytes) {
  const bool big_endian = bytes.starts_with("\xfe\xff");
  if (big_endian || bytes.starts_with("\xff\xfe")) return utf16_to_utf8(std::string_view(bytes).substr(2), big_endian);
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  return bytes;
}

}  // namespace

std::vector<std::string> read_name_list(const std::filesystem::path& file) {
  const std::string text = as_utf8(read_file(file, kMaxBytes));
  std::vector<std::string> names;
  size_t number = 1;
  for (std::string_view rest = text; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(line.size());
    rest.remove_prefix(std::min<size_t>(rest.size(), rest.starts_with("\r\n") ? 2 : 1));
    if (line.find_first_not_of(" \t") == std::string_view::npos) continue;
    try {
      names.push_back(canonical_name(line));
    } catch (const Error& error) {
      throw Error(Errc::bad_format, file, fmt::format("line {}: {}", number, error.what()));
    }
  }
  return names;
}

}  // namespace l1face
