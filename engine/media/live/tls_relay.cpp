#include "engine/media/live/tls_relay.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <l1face/descriptor.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <thread>

#include "engine/core/addresses.h"
#include "engine/core/curl_handle.h"

namespace l1face {
namespace {

constexpr long kRtspsPort = 322;
constexpr int kWaitMilliseconds = 50;
constexpr size_t kPieceBytes = 1 << 14;

/// Returns false if asked to stop first.
bool wait_for(std::span<pollfd> sockets, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    if (poll(sockets.data(), sockets.size(), kWaitMilliseconds) > 0) return true;
  }
  return false;
}

bool wait_for(int socket, short events, const std::stop_token& stop) {
  pollfd one{socket, events, 0};
  return wait_for({&one, 1}, stop);
}

/// A TLS connection whose certificate has passed.
class CheckedConnection {
 public:
  /// `host` may have a port.
  CheckedConnection(const std::string& host, const std::string& title, const Feed::KeepWaiting& keep_waiting) {
    CURL* const curl = curl_.get();
    if (!multi_) throw std::bad_alloc();
    curl_easy_setopt(curl, CURLOPT_URL, ("https://" + host).c_str());
    if (host.ends_with(']') || host.find(':') == std::string::npos) curl_easy_setopt(curl, CURLOPT_PORT, kRtspsPort);
    curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(curl, CURLOPT_SSL_ENABLE_ALPN, 0L);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_multi_add_handle(multi_.get(), curl);
    int busy = 0;
    while (curl_multi_perform(multi_.get(), &busy) == CURLM_OK && busy > 0 && keep_waiting())
      curl_multi_poll(multi_.get(), nullptr, 0, kWaitMilliseconds, nullptr);
    const CURLMsg* const outcome = curl_multi_info_read(multi_.get(), &busy);
    const CURLcode result = outcome != nullptr ? outcome->data.result : CURLE_OPERATION_TIMEDOUT;
    if (result == CURLE_PEER_FAILED_VERIFICATION)
      throw FeedError(Errc::network, title, "its certificate is not trusted", kTrustTheCamera);
    if (result != CURLE_OK) {
      throw FeedError(Errc::network, title, fmt::format("the connection failed ({})", curl_easy_strerror(result)),
                      kCheckTheCamera);
    }
    curl_easy_getinfo(curl, CURLINFO_ACTIVESOCKET, &socket_);
  }

  int socket() const { return socket_; }

  /// Empty if nothing has come, and nothing at the end.
  std::optional<std::string_view> receive(std::span<char> buffer) {
    size_t count = 0;
    const CURLcode result = curl_easy_recv(curl_.get(), buffer.data(), buffer.size(), &count);
    if (result != CURLE_AGAIN && count == 0) return std::nullopt;
    return std::string_view(buffer.data(), count);
  }

  bool send(std::string_view bytes, const std::stop_token& stop) {
    while (!bytes.empty() && wait_for(socket_, POLLOUT, stop)) {
      size_t count = 0;
      const CURLcode result = curl_easy_send(curl_.get(), bytes.data(), bytes.size(), &count);
      if (result != CURLE_OK && result != CURLE_AGAIN) break;
      bytes.remove_prefix(count);
    }
    return bytes.empty();
  }

 private:
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
  CurlHandle curl_ = new_curl_handle();
  curl_socket_t socket_ = CURL_SOCKET_BAD;
};

bool send_plain(int socket, std::string_view bytes, const std::stop_token& stop) {
  while (!bytes.empty() && wait_for(socket, POLLOUT, stop)) {
    const ssize_t count = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count < 0 && errno != EAGAIN) break;
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return bytes.empty();
}

}  // namespace

class TlsRelay::Link {
 public:
  Link(const std::string& host, const std::string& title, const Feed::KeepWaiting& keep_waiting)
      : camera_(host, title, keep_waiting) {
    auto* const generic = reinterpret_cast<sockaddr*>(&place_);
    socklen_t length = sizeof place_;
    if (bind(listener_.get(), generic, length) != 0 || listen(listener_.get(), 1) != 0 ||
        getsockname(listener_.get(), generic, &length) != 0)
      throw system_error(title, "cannot listen on the loopback interface");
    thread_ = std::jthread([this](const std::stop_token& stop) { carry(stop); });
  }

  int port() const { return ntohs(place_.sin_port); }

 private:
  void carry(const std::stop_token& stop) {
    if (!wait_for(listener_.get(), POLLIN, stop)) return;
    const Descriptor ffmpeg(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    const int yes = 1;
    if (setsockopt(ffmpeg.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes) != 0) return;
    std::array<char, kPieceBytes> buffer{};
    std::array<pollfd, 2> ends{{{ffmpeg.get(), POLLIN, 0}, {camera_.socket(), POLLIN, 0}}};
    while (!stop.stop_requested()) {
      const ssize_t asked = recv(ffmpeg.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
      if (asked == 0 || (asked < 0 && errno != EAGAIN)) return;
      if (asked > 0 && !camera_.send({buffer.data(), static_cast<size_t>(asked)}, stop)) return;
      const std::optional<std::string_view> answer = camera_.receive(buffer);
      if (!answer || !send_plain(ffmpeg.get(), *answer, stop)) return;
      if (answer->empty()) wait_for(ends, stop);  // Before that, TLS may hold bytes that no socket shows.
    }
  }

  CheckedConnection camera_;
  /// It stays open, so that no other program can take the port and be given the password.
  Descriptor listener_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  sockaddr_in place_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  std::jthread thread_;
};

TlsRelay::TlsRelay(const SourceAddress& address, const Feed::KeepWaiting& keep_waiting) {
  const std::string rest = address.location.substr(scheme_length(address.location));
  const size_t path = std::min(rest.find_first_of("/?#"), rest.size());
  const size_t host = rest.substr(0, path).rfind('@') + 1;
  link_ = std::make_unique<Link>(rest.substr(host, path - host), address.title, keep_waiting);
  location_ = fmt::format("rtsp://{}127.0.0.1:{}{}", rest.substr(0, host), link_->port(), rest.substr(path));
}

TlsRelay::~TlsRelay() = default;

}  // namespace l1face
