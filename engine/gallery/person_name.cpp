#include <l1face/person.h>

#include <l1face/error.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

namespace l1face {
namespace {

using CodePoint = utf8proc_int32_t;

Error bad_name(const std::string& rule) { return {Errc::invalid_argument, "a person's name " + rule}; }

std::vector<CodePoint> compose(std::string_view text) {
  constexpr auto kOptions = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE);
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  const utf8proc_ssize_t length = utf8proc_decompose(bytes, std::ssize(text), nullptr, 0, kOptions);
  if (length < 0) throw bad_name("must be UTF-8 text");
  std::vector<CodePoint> points(length);
  utf8proc_decompose(bytes, std::ssize(text), points.data(), length, kOptions);
  points.resize(utf8proc_normalize_utf32(points.data(), length, kOptions));
  return points;
}

bool is_padding(CodePoint point) {
  constexpr CodePoint kByteOrderMark = 0xfeff;
  return utf8proc_category(point) == UTF8PROC_CATEGORY_ZS || (point >= '\t' && point <= '\r') ||
         point == kByteOrderMark;
}

bool is_control(CodePoint point) {
  const utf8proc_category_t category = utf8proc_category(point);
  return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

}  // namespace

std::string canonical_name(std::string_view name) {
  const std::vector<CodePoint> composed = compose(name);
  std::span<const CodePoint> points = composed;
  while (!points.empty() && is_padding(points.front())) points = points.subspan(1);
  while (!points.empty() && is_padding(points.back())) points = points.first(points.size() - 1);
  if (points.empty()) throw bad_name("cannot be empty");
  if (points.size() > kMaxNameLength)
    throw bad_name("may have at most " + std::to_string(kMaxNameLength) + " characters");
  if (std::ranges::any_of(points, is_control)) throw bad_name("cannot hold line breaks or control characters");

  std::string text;
  for (const CodePoint point : points) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    const utf8proc_ssize_t length = utf8proc_encode_char(point, bytes.data());
    text.append(bytes.begin(), bytes.begin() + length);
  }
  return text;
}

}  // namespace l1face
