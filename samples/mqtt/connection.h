// One connection to a broker, through libmosquitto. One thread uses it. Once it has failed, it is of no more use.
#pragma once

#include <chrono>
#include <future>

#include "samples/mqtt/publisher.h"

namespace l1face::mqtt {

struct Broker {
  /// Reads the password's file. No error holds the password.
  explicit Broker(const PublisherOptions& options);

  std::string host;
  int port = 0;
  bool uses_tls = false;
  std::string user;
  std::string password;
  std::filesystem::path ca_file;
  std::string prefix;     ///< Of our topics.
  std::string title;      ///< For messages.
  std::string client_id;  ///< The same for each connection, so that the broker ends the one before.
};

struct Message {
  std::string topic;
  std::string payload;
  bool is_retained = false;
};

class Connection {
 public:
  static constexpr const char* kNoAnswer = "no answer";

  /// Its members throw Errc::network, with the cause in words.
  Connection(const Broker& broker, const Message& last_will);

  bool is_up() const;
  /// Whether it should be up by now. The system may still be trying to reach the host.
  bool is_overdue() const;
  /// Sends and receives for a moment, and returns what has come.
  std::vector<Message> turn();
  void subscribe(const std::string& filter);
  /// Whether the broker keeps up. It bounds what waits in memory.
  bool has_room() const;
  void publish(const Message& message);
  /// How many messages the broker has yet to confirm, on this topic or on any.
  size_t unconfirmed(std::string_view topic = {}) const;
  /// Ends it without the last will.
  void close();

 private:
  struct Client;

  /// Shared with the thread that connects, which may outlive this.
  std::shared_ptr<Client> client_;
  std::future<std::string> connecting_;  ///< Gives why it failed, or nothing.
  std::chrono::steady_clock::time_point asked_ = std::chrono::steady_clock::now();
};

}  // namespace l1face::mqtt
