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
/// Anyone can cause a refusal, so the log takes only so many, of headers that are cut to this length.
constexpr size_t kMostRefusalsTold = 20;
constexpr size_t kLongestQuote = 100;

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

/// As a browser writes it.
std::string origin_of(const std::string& scheme, std::string host) {
  if (const std::string usual = scheme == "https" ? ":443" : ":80"; host.ends_with(usual))
    host.resize(host.size() - usual.size());
  return scheme + "://" + host;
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

std::string machine_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return lower_case(name.data());
}

NamedHost::NamedHost(std::string_view text) : host(lower_case(text)) {
  for (const std::string known : {"http", "https"}) {
    if (host.starts_with(known + "://")) std::tie(scheme, host) = std::pair(known, host.substr(known.size() + 3));
  }
  if (host.ends_with('/')) host.pop_back();
}

Access::Access(std::string token, int port, bool tls, const std::vector<std::string>& hosts, std::string base_path,
               WarningSink warn)
    : token_(std::move(token)),
      cookie_(cookie_for(token_, port)),
      tls_(tls),
      base_path_(std::move(base_path)),
      warn_(std::move(warn)) {
  const std::string machine = machine_name();
  const std::string first_label = machine.substr(0, machine.find('.'));
  names_ = {machine, first_label, first_label + ".local"};
  for (const std::string& host : hosts) names_.push_back(name_in(given_hosts_.emplace_back(host).host));
}

HttpError Access::refused(const std::string& why) const {
  const std::lock_guard lock(mutex_);
  if (warn_ && refusals_.size() < kMostRefusalsTold && refusals_.insert(why).second) warn_(why);
  return {403, why};
}

bool Access::admit(const Request& request) const {
  const std::string host = lower_case(request.header("host"));
  // CompreFace's routes take no cookie, so a name that leads here gains nobody anything. Containers use all kinds.
  if (!compreface::is_for(request)) check_host(host);
  const std::string_view site = request.header("sec-fetch-site");
  const bool from_elsewhere = !site.empty() && site != "same-origin" && site != "none" && !follows_link(request);
  if (from_elsewhere) throw HttpError(403, "another site may not use this server");
  // The page's own files always load, so that it can say what is refused.
  if (const std::string origin = lower_case(request.header("origin"));
      request.headers.contains("origin") && !is_own_origin(origin, host) &&
      !(is_read(request) && request.path.starts_with("/assets/"))) {
    throw refused(
        fmt::format("refused a request from a page at {0}, since it was sent to {1}; if that page is this server's, "
                    "add --allow-host {0}",
                    origin.substr(0, kLongestQuote), host.substr(0, kLongestQuote)));
  }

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
  response.headers.emplace_back(
      "Set-Cookie", fmt::format("{}; Path={}/; Max-Age={}; HttpOnly; SameSite=Strict{}", cookie_, base_path_,
                                kCookieLife.count(), secure ? "; Secure" : ""));
}

void Access::check_host(const std::string& host) const {
  const std::string name = name_in(host);
  if (needs_no_lookup(name) || (!name.empty() && std::ranges::count(names_, name) > 0)) return;
  throw refused(fmt::format("this server does not answer to the name {0}; if it should, add --allow-host {0}",
                            host.substr(0, kLongestQuote)));
}

bool Access::is_own_origin(const std::string& origin, const std::string& host) const {
  const auto leads_to = [&](const std::string& place) {
    return origin == origin_of("https", place) || (!tls_ && origin == origin_of("http", place));
  };
  // A reverse proxy may have put our address in the place of its name, or left out its port.
  return leads_to(host) || std::ranges::any_of(given_hosts_, [&](const NamedHost& given) {
           if (!given.scheme.empty()) return origin == origin_of(given.scheme, given.host);
           return leads_to(given.host) && (given.has_port() || needs_no_lookup(name_in(host)));
         });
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
