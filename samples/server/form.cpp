#include "samples/server/form.h"

#include <strings.h>

#include <algorithm>
#include <cstring>

namespace l1face::server {
namespace {

constexpr size_t kMostParts = 64;
constexpr size_t kNowhere = std::string_view::npos;

bool starts_in_any_case(std::string_view text, std::string_view start) {
  return text.size() >= start.size() && strncasecmp(&text.front(), &start.front(), start.size()) == 0;
}

/// Takes `text` off up to the next `mark`, and that too. Without one, it takes all. A hostile body cannot slow memmem.
std::string_view take_until(std::string_view& text, std::string_view mark) {
  const auto* found = static_cast<const char*>(memmem(text.data(), text.size(), mark.data(), mark.size()));
  const std::string_view taken = text.substr(0, found != nullptr ? found - text.data() : kNowhere);
  text.remove_prefix(std::min(text.size(), taken.size() + mark.size()));
  return taken;
}

/// The value of `key` in a header such as `form-data; name="file"; filename=a.jpg`.
std::string_view parameter_of(std::string_view header, std::string_view key) {
  for (take_until(header, ";"); !header.empty(); take_until(header, ";")) {
    header.remove_prefix(std::min(header.find_first_not_of(" \t"), header.size()));
    const std::string_view name = take_until(header, "=");
    std::string_view value = header.substr(0, header.find_first_of("; \t"));
    if (header.starts_with('"')) {
      header.remove_prefix(1);
      value = take_until(header, "\"");
    }
    if (name.size() == key.size() && starts_in_any_case(name, key)) return value;
  }
  return {};
}

std::string_view name_in(std::string_view headers) {
  while (!headers.empty()) {
    const std::string_view line = take_until(headers, "\r\n");
    if (starts_in_any_case(line, "content-disposition:")) return parameter_of(line, "name");
  }
  return {};
}

}  // namespace

std::map<std::string, std::string> parts_of_form(std::string_view type, std::string_view body) {
  const std::string_view boundary = parameter_of(type, "boundary");
  if (boundary.empty() || body.empty()) return {};
  const std::string delimiter = "\r\n--" + std::string(boundary);
  std::map<std::string, std::string> parts;
  take_until(body, std::string_view(delimiter).substr(2));
  while (!body.starts_with("--") && parts.size() < kMostParts) {
    const size_t left = body.size();
    std::string_view part = take_until(body, delimiter);
    if (part.size() == left) break;  // It is cut short.
    const std::string name(name_in(take_until(part, "\r\n\r\n")));
    parts[name] = part;
  }
  return parts;
}

}  // namespace l1face::server
