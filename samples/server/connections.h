// Keeps slow and idle clients from using up the server. It ends a connection by shutting its socket down, which wakes
// the thread that owns it. Any thread may call it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

namespace l1face::server {

class Connections {
 public:
  Connections();

  /// If that makes too many, it ends the one that has gone longest without an authorised request.
  void opened(int socket);
  /// To be called before the socket's number can be used again.
  void closed(int socket);

  /// An authorised request's headers have come. Throws a 503 if too many are under way.
  void begin_request(int socket);
  /// More of its body has come, and is kept. Throws a 503 if too much is.
  void hold(int socket, size_t bytes);
  /// Its body is refused, and has only a moment to end.
  void drop_body(int socket);
  /// All of a request has come, so the time that it takes from now on is the server's.
  void begin_answer(int socket);
  void end_request(int socket);

 private:
  using Clock = std::chrono::steady_clock;

  struct Connection {
    Clock::time_point waiting_since;
    Clock::time_point deadline;
    bool authorised = false;  ///< Whether such a request is under way.
    size_t held_bytes = 0;
  };

  void end_late_ones(const std::stop_token& stop);

  std::mutex mutex_;
  std::map<int, Connection> by_socket_;  ///< Without those that it has ended.
  std::jthread watchdog_;
};

}  // namespace l1face::server
