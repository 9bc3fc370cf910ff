#include "models/http.h"

#include <l1face/error.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <exception>
#include <optional>
#include <thread>

#include "engine/core/curl_handle.h"

namespace l1face {
namespace {

using namespace std::chrono_literals;

constexpr long kMaxRedirects = 10;
constexpr long kConnectSeconds = 20;
constexpr long kStallSeconds = 60;
constexpr long kPartialContent = 206;
constexpr long kNotFound = 404;
constexpr long kTooMany = 429;
/// After each failure in a row that brought no new byte.
constexpr std::array kRetryWaits{250ms, 1000ms, 3000ms, 6000ms};
/// A server that wants more is not waited for.
constexpr std::chrono::minutes kLongestRetryAfter{5};
constexpr std::chrono::milliseconds kWaitStep{50};

struct Transfer {
  CURL* curl;
  const BodySink& sink;
  uint64_t done = 0;  ///< What the sink has had.
  uint64_t total = 0;
  std::optional<uint64_t> at{};  ///< Where in the body this attempt is, once it has begun.
  std::exception_ptr failure{};  ///< An exception must not pass through libcurl's frames.
};

long status_of(CURL* curl) {
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

size_t receive(char* bytes, size_t /*always_one*/, size_t size, void* context) {
  auto& transfer = *static_cast<Transfer*>(context);
  try {
    if (!transfer.at) {  // A server may ignore the range, and start over.
      transfer.at = status_of(transfer.curl) == kPartialContent ? transfer.done : 0;
      curl_off_t length = 0;
      curl_easy_getinfo(transfer.curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
      transfer.total = length > 0 ? *transfer.at + length : 0;
    }
    const std::string_view fresh =
        std::string_view(bytes, size).substr(std::min<uint64_t>(transfer.done - *transfer.at, size));
    *transfer.at += size;
    transfer.done += fresh.size();
    if (!fresh.empty()) transfer.sink(fresh, transfer.total);
    return size;
  } catch (...) {
    transfer.failure = std::current_exception();
    return 0;
  }
}

/// Someone who has no network at all should hear so at once.
bool may_pass(CURL* curl, CURLcode code, bool has_begun) {
  constexpr long kTimedOut = 408, kServerFailure = 500;
  if (code == CURLE_HTTP_RETURNED_ERROR)
    return status_of(curl) == kTimedOut || status_of(curl) == kTooMany || status_of(curl) >= kServerFailure;
  return has_begun || code == CURLE_PARTIAL_FILE || code == CURLE_RECV_ERROR || code == CURLE_GOT_NOTHING;
}

/// The hub says when its limit ends as in `RateLimit: "resolvers";r=0;t=55`, and other servers in Retry-After.
std::chrono::seconds wait_asked(CURL* curl) {
  curl_off_t seconds = 0;
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
  curl_header* header = nullptr;
  if (status_of(curl) == kTooMany && curl_easy_header(curl, "RateLimit", 0, CURLH_HEADER, -1, &header) == CURLHE_OK) {
    std::string limit = header->value;
    std::erase(limit, ' ');
    if (const size_t at = limit.find(";t="); at != std::string::npos && seconds == 0)
      std::from_chars(limit.data() + at + 3, limit.data() + limit.size(), seconds);
  }
  return std::chrono::seconds(std::max<curl_off_t>(seconds, 0));
}

std::string describe_failure(CURL* curl, CURLcode code) {
  if (code == CURLE_PARTIAL_FILE) return "the transfer was cut short";
  if (code != CURLE_HTTP_RETURNED_ERROR) return curl_easy_strerror(code);
  return "the server answered HTTP " + std::to_string(status_of(curl));
}

}  // namespace

void http_get(const std::string& url, const std::string& token, const BodySink& sink) {
  const CurlHandle owner = new_curl_handle();
  CURL* curl = owner.get();
  Transfer transfer{curl, sink};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "l1face");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, kMaxRedirects);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, kStallSeconds);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  if (!token.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, token.c_str());
  }

  for (size_t failures = 0;;) {
    const uint64_t before = transfer.done;
    transfer.at.reset();
    if (before > 0) curl_easy_setopt(curl, CURLOPT_RANGE, (std::to_string(before) + "-").c_str());
    const CURLcode code = curl_easy_perform(curl);
    if (transfer.failure) std::rethrow_exception(transfer.failure);
    if (code == CURLE_OK) return;
    if (status_of(curl) == kNotFound) throw NoSuchAddress(Errc::network, describe_failure(curl, code));
    if (transfer.done > before) failures = 0;
    const std::chrono::seconds asked = wait_asked(curl);
    if (!may_pass(curl, code, transfer.done > 0) || failures == kRetryWaits.size() || asked > kLongestRetryAfter)
      throw Error(Errc::network, describe_failure(curl, code));
    const auto wait = std::max<std::chrono::milliseconds>(asked, kRetryWaits.at(failures++));
    for (const auto end = std::chrono::steady_clock::now() + wait; std::chrono::steady_clock::now() < end;) {
      sink({}, transfer.total);
      std::this_thread::sleep_for(kWaitStep);
    }
  }
}

}  // namespace l1face
