// For the libraries that link libcurl.
#pragma once

#include <curl/curl.h>
#include <l1face/error.h>

#include <memory>

#include "engine/core/environment.h"

namespace l1face {

using CurlHandle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;

/// One that leaves signals alone, and trusts the certificates that the user does.
inline CurlHandle new_curl_handle() {
  CurlHandle handle(curl_easy_init(), curl_easy_cleanup);
  if (!handle) throw Error(Errc::network, "libcurl cannot start");
  curl_easy_setopt(handle.get(), CURLOPT_NOSIGNAL, 1L);
  if (const std::string file = trusted_certificates(); !file.empty())
    curl_easy_setopt(handle.get(), CURLOPT_CAINFO, file.c_str());
  if (const std::string folder = environment({"SSL_CERT_DIR"}); !folder.empty())
    curl_easy_setopt(handle.get(), CURLOPT_CAPATH, folder.c_str());
  return handle;
}

}  // namespace l1face
