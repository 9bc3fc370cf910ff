// The only code in the model library that opens a socket.
#pragma once

#include <l1face/error.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace l1face {

/// Takes the next piece of a body whose announced length is `total`, or 0. Throwing stops the transfer.
using BodySink = std::function<void(std::string_view piece, uint64_t total)>;

/// For a 404.
struct NoSuchAddress : Error {
  using Error::Error;
};

/// Streams `url` into `sink`, each byte once. Follows redirects, and honours the usual proxy and CA-bundle variables.
/// A passing failure is tried again from where it came, and meanwhile `sink` gets empty pieces. `token` goes only to
/// the address's own host. Throws Errc::network with the cause alone: the address may hold a password.
void http_get(const std::string& url, const std::string& token, const BodySink& sink);
using HttpGet = decltype(&http_get);

}  // namespace l1face
