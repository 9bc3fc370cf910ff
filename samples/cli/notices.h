// Where `live` and `serve` send their events: an MQTT broker and a webhook.
#pragma once

#include "samples/cli/command.h"
#include "samples/cli/webhook.h"
#include "samples/mqtt/publisher.h"

namespace l1face::cli {

struct NoticeFlags {
  /// Gives `verb` its options, which parse into this object.
  void add_to(Command& verb);

  mqtt::PublisherOptions mqtt;
  bool publishes_faces = false;
  std::string webhook;
  bool posts_pictures = false;
  bool with_camera_events = false;
};

/// Any thread may tell it, also before its start, and none waits for the network.
class Notices {
 public:
  /// Throws a UsageError if the flags make no sense.
  Notices(const NoticeFlags& flags, const History& history);

  /// Takes the cameras' titles, and the page that events link to if there is one.
  void start(const std::vector<std::string>& cameras, const std::string& page = "");
  void tell(const Event& event);
  void tell(const std::string& camera, const SourceStatus& status);

 private:
  std::optional<mqtt::Publisher> publisher_;
  std::optional<Webhook> webhook_;
  bool with_camera_events_;
};

}  // namespace l1face::cli
