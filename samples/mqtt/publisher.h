// Tells an MQTT broker, and through it Home Assistant, who is in front of the cameras. docs/mqtt.md has the topics.
//
//   l1face::mqtt::Publisher publisher(gallery, {.address = "mqtt://broker"});
//   l1face::Watch cameras(sources, gallery, {.on_event = [&](const auto& event) { publisher.tell(event); }});
//   publisher.start({"Door"});
//
// Threads: any thread may call any method, and none waits for the network, which a thread of its own uses.
#pragma once

#include <l1face/events.h>
#include <l1face/history.h>

namespace l1face::mqtt {

struct PublisherOptions {
  std::string address{};  ///< mqtt:// or mqtts://, then [USER[:PASSWORD]@]HOST[:PORT][/PREFIX].
  std::filesystem::path password_file{};
  std::filesystem::path ca_file{};  ///< Whom to trust for TLS. Empty: the system's authorities.
  std::optional<History> faces{};   ///< If given, each arrival's face is published from it.
  WarningSink warn{};               ///< Hears when the broker is lost,
  WarningSink note{};               ///< and when it is back.
};

class Publisher {
 public:
  /// Throws if the options make no sense. A broker that is away is only tried again.
  Publisher(const Gallery& gallery, PublisherOptions options);
  /// Waits a moment for the broker to take what is left.
  ~Publisher();

  /// Takes the cameras' titles, as in their events, and connects.
  void start(const std::vector<std::string>& cameras);
  void tell(const Event& event);
  void tell(const std::string& camera, const SourceStatus& status);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace l1face::mqtt
