#include "samples/server/connections.h"

#include <sys/socket.h>

#include <algorithm>

#include "samples/server/http.h"
#include "samples/server/request_limits.h"

namespace l1face::server {
namespace {

constexpr std::chrono::seconds kWatchdogInterval{1};

}  // namespace

Connections::Connections() : watchdog_([this](const std::stop_token& stop) { end_late_ones(stop); }) {}

void Connections::opened(int socket) {
  const std::lock_guard lock(mutex_);
  if (by_socket_.size() >= kMaxConnections) {
    const auto idlest = std::ranges::min_element(by_socket_, {}, [](const auto& entry) {
      return std::pair(entry.second.authorised, entry.second.waiting_since);
    });
    shutdown(idlest->first, SHUT_RDWR);
    by_socket_.erase(idlest);
  }
  const Clock::time_point now = Clock::now();
  by_socket_[socket] = {now, now + kTimeToArrive};
}

void Connections::closed(int socket) {
  const std::lock_guard lock(mutex_);
  by_socket_.erase(socket);
}

void Connections::begin_request(int socket) {
  const std::lock_guard lock(mutex_);
  const auto found = by_socket_.find(socket);
  const size_t under_way = std::ranges::count_if(by_socket_, [](const auto& entry) { return entry.second.authorised; });
  if (found == by_socket_.end() || under_way >= kMaxRequests)
    throw HttpError(503, "the server has too many requests under way; try again");
  found->second.authorised = true;
  found->second.deadline = Clock::now() + kTimeToArrive;
}

void Connections::hold(int socket, size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto found = by_socket_.find(socket);
  size_t held = bytes;
  for (const auto& [number, connection] : by_socket_) held += connection.held_bytes;
  if (found == by_socket_.end() || (held > kMaxHeldBytes && found->second.held_bytes + bytes > kMaxJsonBytes))
    throw HttpError(503, "the server is taking in too many photos; try again");
  found->second.held_bytes += bytes;
  found->second.deadline += Clock::duration(std::chrono::seconds(1)) * bytes / kSlowestBytesPerSecond;
}

void Connections::drop_body(int socket) {
  const std::lock_guard lock(mutex_);
  const auto found = by_socket_.find(socket);
  if (found == by_socket_.end()) return;
  found->second.held_bytes = 0;
  found->second.deadline = Clock::now() + kTimeToEndRefusedBody;
}

void Connections::begin_answer(int socket) {
  const std::lock_guard lock(mutex_);
  const auto found = by_socket_.find(socket);
  if (found != by_socket_.end()) found->second.deadline = Clock::time_point::max();
}

void Connections::end_request(int socket) {
  const std::lock_guard lock(mutex_);
  const auto found = by_socket_.find(socket);
  if (found == by_socket_.end()) return;
  const Clock::time_point now = Clock::now();
  found->second = {found->second.authorised ? now : found->second.waiting_since, now + kTimeToArrive};
}

void Connections::end_late_ones(const std::stop_token& stop) {
  std::condition_variable_any sleeper;
  std::unique_lock lock(mutex_);
  while (!sleeper.wait_for(lock, stop, kWatchdogInterval, [&] { return stop.stop_requested(); })) {
    std::erase_if(by_socket_, [now = Clock::now()](const auto& entry) {
      const bool late = entry.second.deadline < now;
      if (late) shutdown(entry.first, SHUT_RDWR);
      return late;
    });
  }
}

}  // namespace l1face::server
