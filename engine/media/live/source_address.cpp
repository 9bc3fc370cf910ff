#include "engine/media/live/source_address.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "engine/core/addresses.h"
#include "engine/core/files.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;

constexpr size_t kNowhere = std::string_view::npos;

bool is_number(std::string_view text) { return !text.empty() && text.find_first_not_of("0123456789") == kNowhere; }

/// FFmpeg would take "user" for the host of "user:pass/word@host".
bool password_is_cut_short(std::string_view after_scheme) {
  const std::string_view host = after_scheme.substr(0, after_scheme.find_first_of("/?#"));
  const size_t colon = host.find(':');
  return after_scheme.find('@') != kNowhere && host.find_first_of("@[") == kNowhere && colon != kNowhere &&
         !is_number(host.substr(colon + 1));
}

SourceAddress parse_stream(std::string_view text) {
  constexpr std::array kSchemes{"rtsp://", "rtsps://", "http://", "https://"};
  const std::string title = without_secrets(text);
  const std::string scheme = lower_case(text.substr(0, scheme_length(text)));
  const std::string_view rest = text.substr(scheme.size());
  if (std::ranges::find(kSchemes, scheme) == kSchemes.end()) {
    throw Error(Errc::unsupported, title, "an address must start with rtsp://, rtsps://, http:// or https://");
  }
  if (rest.empty() || rest.front() == '/') throw Error(Errc::invalid_argument, title, "the address names no host");
  if (password_is_cut_short(rest)) {
    throw Error(Errc::invalid_argument, title, "in a password, write / as %2F, ? as %3F and # as %23");
  }
  return {SourceAddress::Kind::stream, scheme + std::string(rest), title};
}

/// `shown` stands for `text` if that is nothing we know, since it may then be an address with a slip in it.
SourceAddress parse_plain(const std::string& text, const std::string& shown) {
  using enum SourceAddress::Kind;
  if (is_number(text)) return {camera, "/dev/video" + text, "camera " + text};
  if (scheme_length(text) > 0) return parse_stream(text);
  std::error_code ignored;
  const fs::file_type type = fs::status(text, ignored).type();
  if (type == fs::file_type::character || text.starts_with("/dev/v")) return {camera, text, text};
  if (type != fs::file_type::not_found && type != fs::file_type::none) return {file, text, text};
  throw Error(Errc::not_found, shown,
              "no such file; a source is a camera's number, an rtsp:// or http:// address, or a video");
}

std::string only_line(const fs::path& file) {
  constexpr uintmax_t kMaxBytes = 8192;
  constexpr std::string_view kBlank = " \t\r\n";
  std::string text = read_file(file, kMaxBytes);
  text.erase(text.find_last_not_of(kBlank) + 1);
  text.erase(0, text.find_first_not_of(kBlank));
  if (text.empty() || std::ranges::any_of(text, [](unsigned char letter) { return letter < ' '; })) {
    throw Error(Errc::bad_format, file, "must hold one address, on one line");
  }
  return text;
}

}  // namespace

SourceAddress SourceAddress::parse(std::string_view text) {
  const std::string shown = text.find_first_of(":=") == kNowhere ? std::string(text) : without_secrets(text);
  if (!text.starts_with('@')) return parse_plain(std::string(text), shown);
  const std::string file(text.substr(1));
  if (scheme_length(file) > 0)
    throw Error(Errc::invalid_argument, without_secrets(file), "@ goes before a file, not an address");
  return parse_plain(only_line(file), "the source in " + file);
}

}  // namespace l1face
