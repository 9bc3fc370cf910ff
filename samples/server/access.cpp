#include "samples/server/access.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "samples/server/compreface/protocol.h"

namespace l1face::server {
namespace {

/// A phone should not have to be signed in often. A new token ends every cookie at once.
constexpr std::chrono::seconds kCookieLife = std::chrono::days(365);
constexpr size_t kCookieNameDigits = 8;

bool same_secret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

/// Hex digits from which `token` cannot be found.
std::string derive(const std::string& token, const std::string& purpose) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (!HMAC(EVP_sha256(), token.data(), static_cast<int>(token.size()),
            reinterpret_cast<const unsigned char*>(purpose.data()), purpose.size(), digest.data(), nullptr))
    throw std::bad_alloc();
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

/// A browser keeps one set of cookies for all ports of a host, so each server's has a name of its own.
std::string cookie_for(const std::string& token, int port) {
  return fmt::format("l1face-{}={}", derive(token, fmt::format("name {}", port)).substr(0, kCookieNameDigits),
                     derive(token, fmt::format("value {}", port)));
}

/// Without its port, its brackets or a closing dot.
std::string name_in(const std::string& host) {
  if (host.starts_with('[')) return host.substr(1, host.find(']') - 1);
  std::string name = host.substr(0, host.find(':'));
  if (name.ends_with('.')) name.pop_back();
  return name;
}

/// Whether no name server can have led another site's page here by this name.
bool needs_no_lookup(const std::string& name) {
  in6_addr address{};
  return name == "localhost" || inet_pton(AF_INET, name.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, name.c_str(), &address) == 1;
}

std::string machine_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return lower_case(name.data());
}

bool is_read(const Request& request) { return request.method == "GET" || request.method == "HEAD"; }

bool is_public(const Request& request) {
  return is_read(request) && (request.path == "/" || request.path == "/health" || request.path.starts_with("/assets/"));
}

/// Any site may link to the page, since it can neither see nor steer what opens.
bool follows_link(const Request& request) {
  return is_read(request) && request.path == "/" && request.header("sec-fetch-dest") == "document";
}

}  // namespace

Access::Access(std::string token, int port, bool tls, const std::vector<std::string>& hosts)
    : token_(std::move(token)), cookie_(cookie_for(token_, port)), tls_(tls) {
  const std::string machine = machine_name();
  const std::string first_label = machine.substr(0, machine.find('.'));
  names_ = {machine, first_label, first_label + ".local"};
  for (const std::string& host : hosts) names_.push_back(name_in(given_hosts_.emplace_back(lower_case(host))));
}

bool Access::admit(const Request& request) const {
  const std::string host = lower_case(request.header("host"));
  // CompreFace's routes take no cookie, so a name that leads here gains nobody anything. Containers use all kinds.
  if (!compreface::is_for(request)) check_host(host);
  const std::string_view site = request.header("sec-fetch-site");
  const bool from_elsewhere = !site.empty() && site != "same-origin" && site != "none" && !follows_link(request);
  if (from_elsewhere ||
      (request.headers.contains("origin") && !is_own_origin(lower_case(request.header("origin")), host)))
    throw HttpError(403, "another site may not use this server");

  if (compreface::is_for(request)) {
    compreface::check_key(request, [this](std::string_view key) { return is_token(key); });
    return true;
  }
  const bool has_key = request.headers.contains("x-api-key");
  if (has_key ? is_token(request.header("x-api-key")) : has_cookie(request)) return true;
  if (is_public(request)) return false;
  throw HttpError(401, has_key ? "that is not the token"
                               : "this needs the token: open the address that l1face serve printed, or send x-api-key");
}

bool Access::is_token(std::string_view text) const { return same_secret(text, token_); }

void Access::sign_in(const Request& request, Response& response) const {
  const bool secure = tls_ || request.header("x-forwarded-proto") == "https";
  response.headers.emplace_back("Set-Cookie", fmt::format("{}; Path=/; Max-Age={}; HttpOnly; SameSite=Strict{}",
                                                          cookie_, kCookieLife.count(), secure ? "; Secure" : ""));
}

void Access::check_host(const std::string& host) const {
  const std::string name = name_in(host);
  if (needs_no_lookup(name) || (!name.empty() && std::ranges::count(names_, name) > 0)) return;
  throw HttpError(403, "this server does not answer to that name; start it with --allow-host NAME");
}

bool Access::is_own_origin(const std::string& origin, const std::string& host) const {
  const auto leads_to = [&](const std::string& place) {
    return origin == "https://" + place || (!tls_ && origin == "http://" + place);
  };
  // A reverse proxy may have put our address in the place of its name.
  return leads_to(host) || (needs_no_lookup(name_in(host)) && std::ranges::any_of(given_hosts_, leads_to));
}

bool Access::has_cookie(const Request& request) const {
  return std::ranges::any_of(split(request.header("cookie"), ';'),
                             [&](std::string_view cookie) { return same_secret(cookie, cookie_); });
}

std::span<const std::pair<const char*, const char*>> safety_headers() {
  static constexpr auto kHeaders = std::to_array<std::pair<const char*, const char*>>({
      {"Content-Security-Policy",
       "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:; "
       "connect-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"X-Content-Type-Options", "nosniff"},
      {"Referrer-Policy", "no-referrer"},
      {"Cache-Control", "no-store"},
  });
  return kHeaders;
}

}  // namespace l1face::server
