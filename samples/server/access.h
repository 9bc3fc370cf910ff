// Who may ask: the holder of the token or its cookie, and no other site.
#pragma once

#include <mutex>
#include <set>

#include "samples/server/http.h"

namespace l1face::server {

/// The parts of what a user has named the server by: "NAME", "NAME:PORT", or either after "http://" or "https://".
struct NamedHost {
  explicit NamedHost(std::string_view text);

  std::string scheme;  ///< Empty unless it is given.
  std::string host;    ///< With its port, if that is given.
  bool has_port() const { return host.find(':', host.starts_with('[') ? host.find(']') : 0) != std::string::npos; }
};

class Access {
 public:
  /// `hosts` are those by which it may be reached, besides addresses, localhost and the machine's own name. `warn`
  /// hears once of each name or origin that is refused.
  Access(std::string token, int port, bool tls, const std::vector<std::string>& hosts, std::string base_path,
         WarningSink warn);

  /// What the paths start with in a browser: "" or "/faces".
  const std::string& base_path() const { return base_path_; }
  /// Judges a request by its headers. Returns whether it is authorised, which only the page's files need not be.
  /// Throws a 401 or a 403.
  bool admit(const Request& request) const;
  const std::string& token() const { return token_; }
  bool is_token(std::string_view text) const;
  /// Gives a browser the cookie.
  void sign_in(const Request& request, Response& response) const;

 private:
  HttpError refused(const std::string& why) const;
  void check_host(const std::string& host) const;
  bool is_own_origin(const std::string& origin, const std::string& host) const;
  bool has_cookie(const Request& request) const;

  std::string token_;
  std::string cookie_;  ///< As name=value.
  bool tls_;
  std::vector<NamedHost> given_hosts_;
  std::vector<std::string> names_;
  std::string base_path_;
  WarningSink warn_;
  mutable std::mutex mutex_;
  mutable std::set<std::string> refusals_;
};

std::string machine_name();

/// What every answer carries, so that no other site can embed, read or script it.
std::span<const std::pair<const char*, const char*>> safety_headers();

}  // namespace l1face::server
