#include "samples/mqtt/publisher.h"

namespace l1face::mqtt {

class Publisher::State {};

Publisher::Publisher(const Gallery& /*gallery*/, PublisherOptions /*options*/) {
  throw Error(Errc::unsupported, "this build has no MQTT; install libmosquitto-dev, and build it again");
}

Publisher::~Publisher() = default;
void Publisher::start(const std::vector<std::string>& /*cameras*/) {}
void Publisher::tell(const Event& /*event*/) {}
void Publisher::tell(const std::string& /*camera*/, const SourceStatus& /*status*/) {}

}  // namespace l1face::mqtt
