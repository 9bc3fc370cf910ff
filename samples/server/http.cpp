#include "samples/server/http.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <l1face/error.h>
#include <openssl/evp.h>

#include <algorithm>
#include <charconv>

#include "samples/server/compreface/protocol.h"
#include "samples/server/request_limits.h"

namespace l1face::server {
namespace {

constexpr int64_t kMaxId = 1'000'000'000'000'000;
constexpr int64_t kMaxOffset = 1'000'000'000;
constexpr int64_t kDefaultLimit = 50;
constexpr int64_t kMaxLimit = 500;
constexpr int64_t kLeastSide = 16;
constexpr int64_t kDefaultSide = 1280;
constexpr int64_t kMostSide = 4096;

template <class T>
std::optional<T> parse_whole_text(std::string_view text) {
  T value{};
  const char* end = std::to_address(text.end());
  const auto [stop, failure] = std::from_chars(std::to_address(text.begin()), end, value);
  return failure == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

template <class T>
T parse_within(std::string_view name, std::string_view text, T low, T high) {
  const std::optional<T> value = parse_whole_text<T>(text);
  if (value && *value >= low && *value <= high) return *value;
  throw HttpError(
      400, fmt::format("{} must be a {}number from {} to {}", name, std::is_integral_v<T> ? "whole " : "", low, high));
}

int depth_of(std::string_view json) {
  int depth = 0, deepest = 0;
  bool is_in_text = false;
  for (size_t at = 0; at < json.size(); ++at) {
    const char sign = json[at];
    if (sign == '\\') ++at;
    if (sign == '"') is_in_text = !is_in_text;
    if (!is_in_text && (sign == '[' || sign == '{')) deepest = std::max(deepest, ++depth);
    if (!is_in_text && (sign == ']' || sign == '}')) --depth;
  }
  return deepest;
}

int status_of(Errc code) {
  switch (code) {
    case Errc::invalid_argument:
    case Errc::dimension_mismatch:
    case Errc::bad_format:
      return 400;
    case Errc::not_found:
    case Errc::unknown_person:
      return 404;
    case Errc::wrong_model:
      return 409;
    case Errc::limit_exceeded:
      return 413;
    case Errc::unsupported:
    case Errc::no_usable_face:
      return 422;
    case Errc::network:
      return 502;
    case Errc::cancelled:
      return 503;
    case Errc::io:
      break;
  }
  return 500;
}

}  // namespace

std::string_view Request::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string_view() : found->second;
}

int64_t Request::id() const { return parse_within<int64_t>("the id", parts.at("id"), 0, kMaxId); }

std::optional<std::string> Request::text(const std::string& name) const {
  if (query.count(name) > 1) throw HttpError(400, name + " is given more than once");
  const auto found = query.find(name);
  return found == query.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::string> Request::choice(const std::string& name,
                                           std::initializer_list<std::string_view> choices) const {
  std::optional<std::string> given = text(name);
  if (!given || std::ranges::find(choices, *given) != choices.end()) return given;
  throw HttpError(400, fmt::format("{} must be one of {}", name, fmt::join(choices.begin(), choices.end(), ", ")));
}

std::optional<int64_t> Request::integer(const std::string& name, int64_t low, int64_t high) const {
  const std::optional<std::string> given = text(name);
  return given ? std::optional(parse_within(name, *given, low, high)) : std::nullopt;
}

std::optional<double> Request::number(const std::string& name, double low, double high) const {
  const std::optional<std::string> given = text(name);
  return given ? std::optional(parse_within(name, *given, low, high)) : std::nullopt;
}

Page Request::page() const {
  return {static_cast<size_t>(integer("offset", 0, kMaxOffset).value_or(0)),
          static_cast<size_t>(integer("limit", 1, kMaxLimit).value_or(kDefaultLimit))};
}

int Request::picture_side() const {
  return static_cast<int>(integer("size", kLeastSide, kMostSide).value_or(kDefaultSide));
}

// CompreFace's clients send whole pictures in it.
size_t Request::most_json_bytes() const { return compreface::is_for(*this) ? kMaxCompreFaceJsonBytes : kMaxJsonBytes; }

Json Request::json() const {
  Json value = json_value();
  if (!value.is_object()) throw HttpError(400, "the body must be a JSON object");
  return value;
}

Json Request::json_value() const {
  if (body.size() > most_json_bytes())
    throw HttpError(413, fmt::format("JSON may have {} KB", most_json_bytes() >> 10));
  // Copying a value takes a stack frame for each level. The parser's own hook for this takes quadratic time.
  if (depth_of(body) > kMaxJsonDepth) throw HttpError(400, "the JSON is nested too deeply");
  return Json::parse(body);
}

Response json(const Json& value, int status) {
  return {status, "application/json", value.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

Response jpeg(std::string bytes) {
  if (bytes.empty()) return refusal(404, "there is no such picture");
  return {200, "image/jpeg", std::move(bytes)};
}

Response refusal(int status, const std::string& message) {
  Response response = json({{"error", message}}, status);
  if (status == 503) response.headers.emplace_back("Retry-After", "1");
  return response;
}

std::pair<std::string, std::string> disposition(std::string_view how, std::string_view name) {
  std::string value = fmt::format("{}; filename*=UTF-8''", how);
  for (const unsigned char byte : name) {
    const bool plain = byte < 0x80 && (std::isalnum(byte) != 0 || byte == '.');
    value += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return {"Content-Disposition", value};
}

Response refusal_of_exception(const Request& request) {
  if (compreface::is_for(request)) return compreface::refusal_of_exception();
  try {
    throw;
  } catch (const HttpError& error) {
    return refusal(error.status, error.what());
  } catch (const Error& error) {
    return refusal(status_of(error.code()), error.what());
  } catch (const Json::exception& error) {
    const std::string_view words = error.what();  // They follow an id in brackets.
    return refusal(400, fmt::format("the JSON is not as expected:{}", words.substr(words.find(']') + 1)));
  } catch (const std::bad_alloc&) {
    return refusal(503, "the server is out of memory");
  } catch (const std::exception& error) {
    return refusal(500, error.what());
  }
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    std::string_view part = text.substr(start, end - start);
    while (part.starts_with(' ')) part.remove_prefix(1);
    while (part.ends_with(' ')) part.remove_suffix(1);
    parts.push_back(part);
    start = end + 1;
  }
  return parts;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string in_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::optional<int64_t> parse_integer(std::string_view text) { return parse_whole_text<int64_t>(text); }

}  // namespace l1face::server
