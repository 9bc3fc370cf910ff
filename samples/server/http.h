// Requests, responses and routes, as the handlers see them. It knows no HTTP library.
//
//   router.add("GET", "/v1/faces/{id}/picture", [&](const Request& request) { return jpeg(picture(request.id())); });
//
// Handlers run on many threads at once. What they throw becomes an error's response.
#pragma once

#include <l1face/archive_options.h>

#include <map>
#include <nlohmann/json.hpp>

namespace l1face::server {

using Json = nlohmann::json;

/// A refusal with a status of its own. An l1face::Error gets the status that its code implies.
struct HttpError : std::runtime_error {
  HttpError(int code, const std::string& message) : std::runtime_error(message), status(code) {}
  int status;
};

/// The functions throw a 400 that names the parameter, if it is malformed or out of range.
struct Request {
  std::string method;
  std::string path;                               ///< Decoded.
  std::map<std::string, std::string> headers;     ///< By their names in lower case.
  std::multimap<std::string, std::string> query;  ///< Decoded.
  std::map<std::string, std::string> parts;       ///< What stood for each {name} of the route.
  std::string body;

  /// The route's {id}.
  int64_t id() const;
  std::optional<std::string> text(const std::string& name) const;
  /// Empty, or one of `choices`.
  std::optional<std::string> choice(const std::string& name, std::initializer_list<std::string_view> choices) const;
  std::optional<int64_t> integer(const std::string& name, int64_t low, int64_t high) const;
  std::optional<double> number(const std::string& name, double low, double high) const;
  /// From `offset` and `limit`.
  Page page() const;
  /// The body, which must be a JSON object. Reading a field that is missing or of another type is a 400 too.
  Json json() const;
};

struct Response {
  int status = 200;
  std::string type{};
  std::string body{};
  std::filesystem::path file{};  ///< If set, it is sent in place of `body`, or the range of it that was asked for.
  std::vector<std::pair<std::string, std::string>> headers{};
};

/// Bytes that are not UTF-8 become U+FFFD.
Response json(const Json& value, int status = 200);
/// A 404 if there are no bytes.
Response jpeg(std::string bytes);

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

class Router {
 public:
  using Handler = std::function<Response(const Request&)>;

  /// A {name} in `pattern` stands for one segment of the path.
  void add(std::string method, std::string_view pattern, Handler handler);
  /// Never throws.
  Response answer(Request& request) const;

 private:
  struct Route {
    std::string method;
    std::vector<std::string> segments;
    Handler handler;
  };

  std::vector<Route> routes_;
};

}  // namespace l1face::server
