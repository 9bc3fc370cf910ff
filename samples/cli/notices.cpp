#include "samples/cli/notices.h"

#include <l1face/json_lines.h>

#include "samples/cli/console.h"

namespace l1face::cli {

void NoticeFlags::add_to(Command& verb) {
  verb.option("--mqtt", "URL", mqtt.address,
              "Publish who is there to this broker, for Home Assistant too: mqtt[s]://[USER@]HOST[:PORT][/PREFIX]");
  verb.option("--mqtt-password-file", "FILE", mqtt.password_file, "Holds that user's password");
  verb.option("--mqtt-ca", "FILE", mqtt.ca_file, "Trust this authority for mqtts://, in place of the system's");
  verb.flag("--mqtt-faces", publishes_faces, "Publish each arrival's face too, a stranger's as well");
  verb.option("--webhook", "URL", webhook, "Post each event there as JSON");
  verb.flag("--webhook-pictures", posts_pictures, "Post each arrival's picture too, a stranger's as well");
  verb.flag("--camera-events", with_camera_events, "Print and post an event for each change in a source's state too");
}

Notices::Notices(const NoticeFlags& flags, const History& history) : with_camera_events_(flags.with_camera_events) {
  if (flags.posts_pictures && flags.webhook.empty()) throw UsageError("--webhook-pictures needs --webhook");
  if (!flags.webhook.empty()) webhook_.emplace(flags.webhook, history, flags.posts_pictures);
  mqtt::PublisherOptions options = flags.mqtt;
  if (options.address.empty()) {
    if (flags.publishes_faces || !options.password_file.empty() || !options.ca_file.empty())
      throw UsageError("--mqtt-password-file, --mqtt-ca and --mqtt-faces need --mqtt");
    return;
  }
  if (flags.publishes_faces) options.faces = history;
  options.warn = warn;
  options.note = note;
  try {
    publisher_.emplace(history.gallery(), std::move(options));
  } catch (const Error& error) {
    if (error.code() != Errc::invalid_argument) throw;
    throw UsageError(std::string("--mqtt: ") + error.what());
  }
}

void Notices::start(const std::vector<std::string>& cameras, const std::string& page) {
  if (publisher_) publisher_->start(cameras);
  if (webhook_) webhook_->start(page);
}

void Notices::tell(const Event& event) {
  if (publisher_) publisher_->tell(event);
  if (webhook_) webhook_->tell(event);
}

void Notices::tell(const std::string& camera, const SourceStatus& status) {
  if (publisher_) publisher_->tell(camera, status);
  if (webhook_ && with_camera_events_) webhook_->tell(json_line(camera, status));
}

}  // namespace l1face::cli
