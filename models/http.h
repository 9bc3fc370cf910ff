// The only code in the model library that opens a socket.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace l1face {

/// Takes the next piece of a body whose announced length is `total`, or 0. Throwing stops the transfer.
using BodySink = std::function<void(std::string_view piece, uint64_t total)>;

/// Streams `url` into `sink`. Follows redirects, and honours the usual proxy and CA-bundle variables.
/// Throws Errc::network with the cause alone: the address may hold a password.
void http_get(const std::string& url, const BodySink& sink);

}  // namespace l1face
