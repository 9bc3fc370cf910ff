// The options that send events to an MQTT broker, for `live` and `serve`.
#pragma once

#include "samples/cli/command.h"
#include "samples/mqtt/publisher.h"

namespace l1face::cli {

class MqttFlags {
 public:
  /// Gives `verb` --mqtt and the options that go with it, which parse into this object.
  void add_to(Command& verb);
  bool needs_history() const { return with_faces_; }
  /// Null without --mqtt.
  std::unique_ptr<mqtt::Publisher> publisher(const Gallery& gallery, const std::optional<History>& history) const;

 private:
  mqtt::PublisherOptions options_;
  bool with_faces_ = false;
};

}  // namespace l1face::cli
