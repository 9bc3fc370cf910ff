// Requests, responses and routes, as the handlers see them. It knows no HTTP library.
//
//   router.add("GET", "/v1/faces/{id}/picture", [&](const Request& request) { return jpeg(picture(request.id())); });
//
// Handlers run on many threads at once. What they throw becomes an error's response.
#pragma once

#include <l1face/archive_options.h>

#include <map>
#include <nlohmann/json.hpp>

#include "samples/server/socket.h"
#include "samples/server/turns.h"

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
  std::string path;                               ///< Decoded, and without the base path.
  bool lacks_slash = false;                       ///< Whether it was the base path alone.
  std::map<std::string, std::string> headers;     ///< By their names in lower case.
  std::multimap<std::string, std::string> query;  ///< Decoded.
  std::map<std::string, std::string> parts;       ///< What stood for each {name} of the route.
  std::string body;
  std::map<std::string, std::string> form;  ///< The parts of a multipart body. Short ones are in `query` too.
  std::function<bool()> client_has_left = [] { return false; };

  /// Empty if there is none. `name` is in lower case.
  std::string_view header(const std::string& name) const;
  /// The route's {id}.
  int64_t id() const;
  std::optional<std::string> text(const std::string& name) const;
  /// Empty, or one of `choices`.
  std::optional<std::string> choice(const std::string& name, std::initializer_list<std::string_view> choices) const;
  std::optional<int64_t> integer(const std::string& name, int64_t low, int64_t high) const;
  std::optional<double> number(const std::string& name, double low, double high) const;
  /// From `offset` and `limit`.
  Page page() const;
  /// From `size`.
  int picture_side() const;
  /// The body, which must be a JSON object. Reading a field that is missing or of another type is a 400 too.
  Json json() const;
  /// The same, of any type.
  Json json_value() const;
  size_t most_json_bytes() const;
};

struct Response {
  int status = 200;
  std::string type{};
  std::string body{};
  std::filesystem::path file{};  ///< If set, it is sent in place of `body`, or the range of it that was asked for.
  std::vector<std::pair<std::string, std::string>> headers{};
  std::shared_ptr<const Descriptor> opened{};  ///< The same as `file`, for one that has no name.
};

/// Bytes that are not UTF-8 become U+FFFD.
Response json(const Json& value, int status = 200);
/// A 404 if there are no bytes.
Response jpeg(std::string bytes);
Response refusal(int status, const std::string& message);
/// The response to the exception that is being handled, in the form of the protocol that `request` speaks.
Response refusal_of_exception(const Request& request);
/// The header that lets a browser save an answer under this name. `how` is "inline" or "attachment".
std::pair<std::string, std::string> disposition(std::string_view how, std::string_view name);

/// The parts of `text` between its `separator`s, without the spaces around them.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string lower_case(std::string_view text);
std::string in_base64(std::string_view bytes);
/// Empty unless all of `text` is one.
std::optional<int64_t> parse_integer(std::string_view text);

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// Heavy requests, such as those that decode a picture, take turns.
enum class Cost { light, heavy };

class Router {
 public:
  using Handler = std::function<Response(const Request&)>;

  explicit Router(int heavy_at_once) : turns_(heavy_at_once) {}

  /// A {name} in `pattern` stands for one segment of the path, and a closing {name...} for all the rest. A route for
  /// GET answers HEAD too.
  void add(std::string method, std::string_view pattern, Handler handler, Cost cost = Cost::light);
  /// Never throws.
  Response answer(Request& request) const;

 private:
  struct Route {
    std::string method;
    std::vector<std::string> segments;
    Handler handler;
    Cost cost;

    bool matches(std::span<const std::string_view> path) const;
  };

  Response dispatch(Request& request) const;

  std::vector<Route> routes_;
  mutable Turns turns_;
};

}  // namespace l1face::server
