#include "models/http.h"

#include <curl/curl.h>
#include <l1face/error.h>

#include <algorithm>
#include <exception>
#include <memory>

#include "engine/core/environment.h"

namespace l1face {
namespace {

constexpr long kMaxRedirects = 10;
constexpr long kConnectSeconds = 20;
constexpr long kStallSeconds = 60;

struct Transfer {
  CURL* curl;
  const BodySink& sink;
  std::exception_ptr failure;  ///< An exception must not pass through libcurl's frames.
};

size_t receive(char* bytes, size_t /*always_one*/, size_t size, void* context) {
  auto& transfer = *static_cast<Transfer*>(context);
  try {
    curl_off_t total = 0;
    curl_easy_getinfo(transfer.curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &total);
    transfer.sink({bytes, size}, std::max<curl_off_t>(total, 0));
    return size;
  } catch (...) {
    transfer.failure = std::current_exception();
    return 0;
  }
}

/// libcurl reads the proxy variables by itself, but not these.
void use_certificates_from_environment(CURL* curl) {
  const std::string bundle = environment({"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"});
  if (!bundle.empty()) curl_easy_setopt(curl, CURLOPT_CAINFO, bundle.c_str());
  const std::string folder = environment({"SSL_CERT_DIR"});
  if (!folder.empty()) curl_easy_setopt(curl, CURLOPT_CAPATH, folder.c_str());
}

std::string describe_failure(CURL* curl, CURLcode code) {
  if (code == CURLE_PARTIAL_FILE) return "the transfer was cut short";
  if (code != CURLE_HTTP_RETURNED_ERROR) return curl_easy_strerror(code);
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  return "the server answered HTTP " + std::to_string(status);
}

}  // namespace

void http_get(const std::string& url, const BodySink& sink) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owner(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = owner.get();
  if (curl == nullptr) throw Error(Errc::network, "libcurl cannot start");
  Transfer transfer{curl, sink};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "l1face");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, kMaxRedirects);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, kStallSeconds);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  use_certificates_from_environment(curl);

  const CURLcode code = curl_easy_perform(curl);
  if (transfer.failure) std::rethrow_exception(transfer.failure);
  if (code != CURLE_OK) throw Error(Errc::network, describe_failure(curl, code));
}

}  // namespace l1face
