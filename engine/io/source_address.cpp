#include "engine/io/source_address.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <vector>

#include "engine/core/files.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kSchemeEnd = "://";

bool is_number(std::string_view text) { return !text.empty() && text.find_first_not_of("0123456789") == kNowhere; }

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return lower;
}

/// The length of "rtsp://" or the like at the start of `address`, or 0.
size_t scheme_length(std::string_view address) {
  const size_t end = lower_case(address).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+");
  return end != kNowhere && address.substr(end).starts_with(kSchemeEnd) ? end + kSchemeEnd.size() : 0;
}

bool names_a_secret(std::string_view key) {
  constexpr std::array kParts{"pas", "pw",   "psw",     "token", "key", "secret", "auth",
                              "sig", "cred", "session", "user",  "usr", "login"};
  const std::string name = lower_case(key);
  return name == "p" || name == "u" ||
         std::ranges::any_of(kParts, [&](const char* part) { return name.find(part) != kNowhere; });
}

/// Marks the values of secret keys. Some cameras put those in the path, and only an & surely ends one.
std::vector<bool> secret_values(std::string_view address) {
  std::vector<bool> secret(address.size());
  size_t key = 0;
  bool hiding = false;
  for (size_t i = 0; i < address.size(); ++i) {
    hiding &= address[i] != '&';
    secret[i] = hiding;
    if (address[i] == '=') hiding |= names_a_secret(address.substr(key, i - key));
    if (std::string_view("/?&;=").find(address[i]) != kNowhere) key = i + 1;
  }
  return secret;
}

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
    throw file_error(Errc::unsupported, title, "an address must start with rtsp://, rtsps://, http:// or https://");
  }
  if (rest.empty() || rest.front() == '/') throw file_error(Errc::invalid_argument, title, "the address names no host");
  if (password_is_cut_short(rest)) {
    throw file_error(Errc::invalid_argument, title, "in a password, write / as %2F, ? as %3F and # as %23");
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
  throw file_error(Errc::not_found, shown,
                   "no such file; a source is a camera's number, an rtsp:// or http:// address, or a video");
}

std::string only_line(const fs::path& file) {
  constexpr uintmax_t kMaxBytes = 8192;
  constexpr std::string_view kBlank = " \t\r\n";
  std::string text = read_file(file, kMaxBytes);
  text.erase(text.find_last_not_of(kBlank) + 1);
  text.erase(0, text.find_first_not_of(kBlank));
  if (text.empty() || std::ranges::any_of(text, [](unsigned char letter) { return letter < ' '; })) {
    throw file_error(Errc::bad_format, file, "must hold one address, on one line");
  }
  return text;
}

}  // namespace

SourceAddress SourceAddress::parse(std::string_view text) {
  const std::string shown = text.find_first_of(":=") == kNowhere ? std::string(text) : without_secrets(text);
  if (!text.starts_with('@')) return parse_plain(std::string(text), shown);
  const std::string file(text.substr(1));
  if (scheme_length(file) > 0)
    throw file_error(Errc::invalid_argument, without_secrets(file), "@ goes before a file, not an address");
  return parse_plain(only_line(file), "the source in " + file);
}

std::string without_secrets(std::string_view address) {
  const std::vector<bool> secret = secret_values(address);
  std::string shown(address.substr(0, scheme_length(address)));
  // Up to the very last @, since people paste passwords that hold any character.
  const size_t at = address.rfind('@');
  const size_t start = at == kNowhere ? shown.size() : at + 1;
  for (size_t i = start; i < address.size(); ++i) {
    if (!secret[i]) {
      shown += address[i];
    } else if (i == start || !secret[i - 1]) {
      shown += "***";
    }
  }
  return shown;
}

}  // namespace l1face
