// A web server on 127.0.0.1 that answers each path with the bytes it was given, however malformed they are.
#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace l1face::test {

inline std::string response(int status, const std::string& body, const std::string& headers = "") {
  return "HTTP/1.1 " + std::to_string(status) + " -\r\nConnection: close\r\n" + headers +
         "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

inline std::string redirect(const std::string& to) { return response(302, "Moved", "Location: " + to + "\r\n"); }

class LoopbackServer {
 public:
  LoopbackServer() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t length = sizeof address;
    if (bind(listener_, generic, length) != 0 || listen(listener_, 8) != 0 ||
        getsockname(listener_, generic, &length) != 0) {
      throw std::runtime_error("cannot listen on the loopback interface");
    }
    url_ = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
    thread_ = std::thread([this] {
      for (int client = 0; (client = accept(listener_, nullptr, nullptr)) >= 0; close(client)) answer(client);
    });
  }
  ~LoopbackServer() {
    shutdown(listener_, SHUT_RDWR);
    thread_.join();
    close(listener_);
  }

  const std::string& url() const { return url_; }
  int connections() const { return connections_; }
  void serve(const std::string& path, const std::string& reply) {
    const std::lock_guard lock(mutex_);
    replies_[path] = reply;
  }
  /// It answers the next request, whatever the path.
  void interject(const std::string& reply) {
    const std::lock_guard lock(mutex_);
    interjections_.push_back(reply);
  }
  std::vector<std::string> requests() {
    const std::lock_guard lock(mutex_);
    return requests_;
  }

 private:
  void answer(int client) {
    ++connections_;
    std::string request;
    std::array<char, 4096> block{};
    while (!request.ends_with("\r\n\r\n")) {
      const ssize_t size = read(client, block.data(), block.size());
      if (size <= 0) return;
      request.append(block.data(), size);
    }
    const size_t start = request.find(' ') + 1;
    const std::lock_guard lock(mutex_);
    const auto found = replies_.find(request.substr(start, request.find(' ', start) - start));
    std::string reply = found != replies_.end() ? found->second : response(404, "");
    if (!interjections_.empty()) {
      reply = interjections_.front();
      interjections_.pop_front();
    }
    requests_.push_back(request);
    send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
  }

  int listener_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string url_;
  std::atomic<int> connections_ = 0;
  std::mutex mutex_;
  std::map<std::string, std::string> replies_;
  std::deque<std::string> interjections_;
  std::vector<std::string> requests_;
  std::thread thread_;
};

}  // namespace l1face::test
