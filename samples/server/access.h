// Who may ask: the holder of the token or its cookie, and no other site.
#pragma once

#include "samples/server/http.h"

namespace l1face::server {

class Access {
 public:
  /// `hosts` are the names by which it may be reached, besides addresses, localhost and the machine's own.
  Access(std::string token, int port, bool tls, const std::vector<std::string>& hosts);

  /// Judges a request by its headers. Returns whether it is authorised, which only the page's files need not be.
  /// Throws a 401 or a 403.
  bool admit(const Request& request) const;
  const std::string& token() const { return token_; }
  bool is_token(std::string_view text) const;
  /// Gives a browser the cookie.
  void sign_in(const Request& request, Response& response) const;

 private:
  void check_host(const std::string& host) const;
  bool is_own_origin(const std::string& origin, const std::string& host) const;
  bool has_cookie(const Request& request) const;

  std::string token_;
  std::string cookie_;  ///< As name=value.
  bool tls_;
  std::vector<std::string> given_hosts_;  ///< Perhaps with a port.
  std::vector<std::string> names_;
};

/// What every answer carries, so that no other site can embed, read or script it.
std::span<const std::pair<const char*, const char*>> safety_headers();

}  // namespace l1face::server
