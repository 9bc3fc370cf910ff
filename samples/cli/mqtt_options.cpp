#include "samples/cli/mqtt_options.h"

#include "samples/cli/console.h"

namespace l1face::cli {

void MqttFlags::add_to(Command& verb) {
  verb.option("--mqtt", "URL", options_.address,
              "Publish who is there to this broker, for Home Assistant too: mqtt[s]://[USER@]HOST[:PORT][/PREFIX]");
  verb.option("--mqtt-password-file", "FILE", options_.password_file, "Holds that user's password");
  verb.option("--mqtt-ca", "FILE", options_.ca_file, "Trust this authority for mqtts://, in place of the system's");
  verb.flag("--mqtt-faces", with_faces_, "Publish each arrival's face too, a stranger's as well");
}

std::unique_ptr<mqtt::Publisher> MqttFlags::publisher(const Gallery& gallery,
                                                      const std::optional<History>& history) const {
  if (options_.address.empty()) {
    if (with_faces_ || !options_.password_file.empty() || !options_.ca_file.empty())
      throw UsageError("--mqtt-password-file, --mqtt-ca and --mqtt-faces need --mqtt");
    return nullptr;
  }
  mqtt::PublisherOptions options = options_;
  if (with_faces_) options.faces = history;
  options.warn = warn;
  options.note = note;
  try {
    return std::make_unique<mqtt::Publisher>(gallery, std::move(options));
  } catch (const Error& error) {
    if (error.code() != Errc::invalid_argument) throw;
    throw UsageError(std::string("--mqtt: ") + error.what());
  }
}

}  // namespace l1face::cli
