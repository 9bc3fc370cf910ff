// Where live video comes from, as a user writes it.
#pragma once

#include <string>
#include <string_view>

namespace l1face {

struct SourceAddress {
  enum class Kind { camera, stream, file };

  /// Takes a camera's number or device, an rtsp(s):// or http(s):// address, a video file, or "@FILE" for a file
  /// that holds one of those. Its errors show no password.
  static SourceAddress parse(std::string_view text);

  Kind kind = Kind::file;
  std::string location;  ///< A path or an address. It may hold a password, so it is only ever opened, never shown.
  std::string title;     ///< For showing.
  bool trusts_any_certificate = false;
};

}  // namespace l1face
