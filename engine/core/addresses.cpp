#include "engine/core/addresses.h"

#include <l1face/error.h>

#include <algorithm>
#include <array>
#include <vector>

namespace l1face {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kSchemeEnd = "://";

bool names_a_secret(std::string_view key) {
  constexpr std::array kParts{"pas", "pw",   "psw",     "token", "key", "secret", "auth",
                              "sig", "cred", "session", "user",  "usr", "login"};
  const std::string name = lower_case(key);
  return name == "p" || name == "u" ||
         std::ranges::any_of(kParts, [&](const char* part) { return name.find(part) != kNowhere; });
}

/// Whether `text` starts with a parameter that cameras are known to take. What else follows an & may be a password's
/// tail.
bool starts_known_parameter(std::string_view text) {
  constexpr std::array kKeys{"action",   "app",        "cam",     "camera",   "ch",         "channel", "channels",
                             "chn",      "cmd",        "codec",   "format",   "fps",        "height",  "id",
                             "mode",     "pass",       "passwd",  "password", "port",       "profile", "proto",
                             "pwd",      "quality",    "rate",    "res",      "resolution", "size",    "stream",
                             "streamid", "streamtype", "subtype", "token",    "transport",  "type",    "unicast",
                             "user",     "username",   "usr",     "width"};
  const size_t sign = text.find('=');
  return sign != kNowhere && std::ranges::count(kKeys, lower_case(text.substr(0, sign))) > 0;
}

/// Marks the values of secret keys. Some cameras put those in the path, and a password may hold any character.
std::vector<bool> secret_values(std::string_view address) {
  std::vector<bool> secret(address.size());
  size_t key = 0;
  bool hiding = false;
  for (size_t i = 0; i < address.size(); ++i) {
    if (address[i] == '&' && starts_known_parameter(address.substr(i + 1))) hiding = false;
    secret[i] = hiding;
    if (address[i] == '=') hiding |= names_a_secret(address.substr(key, i - key));
    if (std::string_view("/?&;=").find(address[i]) != kNowhere) key = i + 1;
  }
  return secret;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return lower;
}

size_t scheme_length(std::string_view address) {
  const size_t end = lower_case(address).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+");
  return end != kNowhere && address.substr(end).starts_with(kSchemeEnd) ? end + kSchemeEnd.size() : 0;
}

bool looks_like_address(std::string_view text) {
  const size_t colon = text.find_first_of(":/");
  if (colon == kNowhere || text[colon] != ':') return false;
  return text.substr(colon).starts_with(":/") || text.find('@', colon) != kNowhere;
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
