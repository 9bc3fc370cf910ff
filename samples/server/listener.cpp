#include "samples/server/listener.h"

#include <fmt/format.h>
#include <poll.h>

#include <fstream>

#include "samples/server/compreface/protocol.h"
#include "samples/server/connections.h"
#include "samples/server/form.h"
#include "samples/server/reply.h"
#include "samples/server/request_limits.h"

namespace l1face::server {
namespace {

constexpr size_t kMaxPemBytes = size_t{1} << 20;
constexpr const char* kTlsVersions = "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2";
/// Connections that have been ended count for libmicrohttpd until their threads have gone.
constexpr unsigned kMaxThreads = kMaxConnections * 3 / 2;

std::string read_pem(const std::filesystem::path& file) {
  if (file.empty()) return {};
  std::ifstream in(file);
  std::string text(kMaxPemBytes, '\0');
  in.read(text.data(), kMaxPemBytes);
  if (!in.is_open() || in.bad()) throw system_error(file, "cannot read");
  text.resize(in.gcount());
  if (text.find("-----BEGIN ") == std::string::npos) throw Error(Errc::bad_format, file, "is not a PEM file");
  return text;
}

int socket_of(MHD_Connection* connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

bool has_hung_up(int socket) {
  pollfd watched{.fd = socket, .events = POLLRDHUP};
  return poll(&watched, 1, 0) > 0;
}

MHD_Result take_value(void* context, MHD_ValueKind kind, const char* name, size_t name_size, const char* value,
                      size_t value_size) noexcept {
  Request& request = *static_cast<Request*>(context);
  const std::string_view key(name, name_size), text(value, value_size);
  if (kind == MHD_GET_ARGUMENT_KIND) {
    request.query.emplace(key, text);
  } else if (const auto [header, is_new] = request.headers.emplace(lower_case(key), text); !is_new) {
    header->second.append(header->first == "cookie" ? "; " : ", ").append(text);
  }
  return MHD_YES;
}

/// A proxy may or may not have taken the base path off.
Request read_head(MHD_Connection* connection, const char* method, const std::string& path, const std::string& base) {
  Request request{.method = method, .path = path, .lacks_slash = !base.empty() && path == base};
  if (request.lacks_slash) request.path = "/";
  if (path.starts_with(base + "/")) request.path = path.substr(base.size());
  request.client_has_left = [socket = socket_of(connection)] { return has_hung_up(socket); };
  for (const MHD_ValueKind kind : {MHD_HEADER_KIND, MHD_GET_ARGUMENT_KIND})
    MHD_get_connection_values_n(connection, kind, take_value, &request);
  return request;
}

/// Takes a multipart body apart, and leaves any other alone.
void read_form(Request& request) {
  /// A longer part is a file, even without a file's name.
  constexpr size_t kLongestField = 1000;
  if (!lower_case(request.header("content-type")).starts_with("multipart/form-data")) return;
  request.form = parts_of_form(request.header("content-type"), request.body);
  std::string().swap(request.body);
  for (const auto& [name, bytes] : request.form) {
    if (bytes.size() <= kLongestField && !request.query.contains(name)) request.query.emplace(name, bytes);
  }
}

/// A request, from its headers to its answer.
struct Exchange {
  Request request;
  bool authorised = false;
  std::optional<Response> refused{};

  int64_t promised_bytes() const { return parse_integer(request.header("content-length")).value_or(0); }
  bool has_body() const {
    const std::string_view length = request.header("content-length");
    return (!length.empty() && length != "0") || request.headers.contains("transfer-encoding");
  }

  void check_size(size_t bytes) const {
    if (!authorised && has_body()) throw HttpError(413, "this route takes no body");
    const bool is_json = request.header("content-type").starts_with("application/json");
    if (bytes <= (is_json ? request.most_json_bytes() : kMaxPhotoBytes)) return;
    throw HttpError(413, fmt::format("the request is too large: a photo may have {} MB, and JSON {} KB",
                                     kMaxPhotoBytes >> 20, request.most_json_bytes() >> 10));
  }
};

}  // namespace

class Listener::Daemon {
 public:
  Daemon(Descriptor socket, const std::filesystem::path& certificate, const std::filesystem::path& key,
         const Access& access, const Router& router)
      : access_(access), router_(router), certificate_(read_pem(certificate)), key_(read_pem(key)) {
    const bool tls = !certificate.empty();
    std::vector<MHD_OptionItem> options = {
        {MHD_OPTION_LISTEN_SOCKET, socket.release(), nullptr},
        {MHD_OPTION_CONNECTION_LIMIT, kMaxThreads, nullptr},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, kMaxHeaderBytes, nullptr},
        {MHD_OPTION_CONNECTION_TIMEOUT, kTimeToStall.count(), nullptr},
    };
    if (tls) {
      options.push_back({MHD_OPTION_HTTPS_MEM_CERT, 0, certificate_.data()});
      options.push_back({MHD_OPTION_HTTPS_MEM_KEY, 0, key_.data()});
      options.push_back({MHD_OPTION_HTTPS_PRIORITIES, 0, const_cast<char*>(kTlsVersions)});
    }
    options.push_back({MHD_OPTION_END, 0, nullptr});
    const unsigned flags =
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC | (tls ? MHD_USE_TLS : MHD_NO_FLAG);
    daemon_ = MHD_start_daemon(flags, 0, nullptr, nullptr, on_request, this, MHD_OPTION_ARRAY, options.data(),
                               MHD_OPTION_NOTIFY_CONNECTION, on_connection, this, MHD_OPTION_NOTIFY_COMPLETED,
                               on_completed, this, MHD_OPTION_END);
    if (daemon_) return;
    if (!tls) throw Error(Errc::network, "the server cannot start");
    throw Error(Errc::bad_format, certificate,
                fmt::format("is not a certificate whose key, with no password, is {}", key.string()));
  }
  ~Daemon() { MHD_stop_daemon(daemon_); }
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;

 private:
  static void on_connection(void* self, MHD_Connection* connection, void** /*state*/,
                            MHD_ConnectionNotificationCode change) noexcept {
    Connections& connections = static_cast<Daemon*>(self)->connections_;
    if (change == MHD_CONNECTION_NOTIFY_STARTED) return connections.opened(socket_of(connection));
    connections.closed(socket_of(connection));
  }

  /// Called with the headers, then with each piece of the body, and once more at its end.
  static MHD_Result on_request(void* self, MHD_Connection* connection, const char* path, const char* method,
                               const char* /*version*/, const char* piece, size_t* size, void** state) noexcept {
    Daemon& daemon = *static_cast<Daemon*>(self);
    try {
      if (!*state) {
        *state = new Exchange{read_head(connection, method, path, daemon.access_.base_path())};
        return daemon.begin(connection, *static_cast<Exchange*>(*state));
      }
      Exchange& exchange = *static_cast<Exchange*>(*state);
      if (*size == 0) return daemon.finish(connection, exchange);
      daemon.receive(connection, exchange, {piece, std::exchange(*size, 0)});
      return MHD_YES;
    } catch (const std::exception&) {
      return MHD_NO;  // Not even a refusal could be made, so the connection is closed.
    }
  }

  static void on_completed(void* self, MHD_Connection* connection, void** state,
                           MHD_RequestTerminationCode /*how*/) noexcept {
    delete static_cast<Exchange*>(std::exchange(*state, nullptr));
    static_cast<Daemon*>(self)->connections_.end_request(socket_of(connection));
  }

  MHD_Result begin(MHD_Connection* connection, Exchange& exchange) {
    try {
      exchange.authorised = access_.admit(exchange.request);
      exchange.check_size(exchange.promised_bytes());
      if (exchange.authorised) connections_.begin_request(socket_of(connection));
    } catch (const std::exception&) {
      exchange.refused = refusal_of_exception(exchange.request);
    }
    if (!exchange.refused || !exchange.has_body()) return MHD_YES;
    // An answer at this point leaves the body unread, at the price of the connection. CompreFace's clients would
    // report only that.
    if (!compreface::is_for(exchange.request)) return finish(connection, exchange);
    connections_.drop_body(socket_of(connection));
    return MHD_YES;
  }

  /// libmicrohttpd cannot answer within a body, so the rest of a refused one is read and dropped.
  void receive(MHD_Connection* connection, Exchange& exchange, std::string_view piece) {
    if (exchange.refused) return;
    std::string& body = exchange.request.body;
    try {
      exchange.check_size(body.size() + piece.size());
      connections_.hold(socket_of(connection), piece.size());
      body += piece;
    } catch (const std::exception&) {
      exchange.refused = refusal_of_exception(exchange.request);
      std::string().swap(body);
      connections_.drop_body(socket_of(connection));
    }
  }

  MHD_Result finish(MHD_Connection* connection, Exchange& exchange) {
    if (exchange.refused) return reply(connection, exchange.request, *exchange.refused);
    connections_.begin_answer(socket_of(connection));
    if (compreface::is_for(exchange.request)) read_form(exchange.request);
    return reply(connection, exchange.request, router_.answer(exchange.request));
  }

  const Access& access_;
  const Router& router_;
  std::string certificate_;
  std::string key_;
  Connections connections_;
  MHD_Daemon* daemon_ = nullptr;
};

Listener::Listener(Descriptor socket, const std::filesystem::path& certificate, const std::filesystem::path& key,
                   const Access& access, const Router& router)
    : daemon_(std::make_unique<Daemon>(std::move(socket), certificate, key, access, router)) {}

Listener::~Listener() = default;

}  // namespace l1face::server
