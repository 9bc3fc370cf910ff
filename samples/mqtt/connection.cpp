#include "samples/mqtt/connection.h"

#include <curl/curl.h>
#include <fmt/format.h>
#include <mosquitto.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <random>

namespace l1face::mqtt {
namespace {

constexpr int kPlainPort = 1883;
constexpr int kTlsPort = 8883;
constexpr int kAtLeastOnce = 1;
/// A silent broker is noticed after twice this, and our death after one and a half times.
constexpr int kKeepAliveSeconds = 15;
constexpr std::chrono::seconds kTimeToConnect{10};
/// The longest that an event waits to be sent.
constexpr int kTurnMilliseconds = 20;
constexpr size_t kMostUnconfirmed = 64;

std::string first_line_of(const std::filesystem::path& file) {
  std::ifstream in(file);
  std::string line;
  std::getline(in, line);
  if (!in.is_open() || in.bad()) throw system_error(file, "cannot read");
  if (line.ends_with('\r')) line.pop_back();
  if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, line.find('\xBF') + 1);
  if (line.empty()) throw Error(Errc::bad_format, file, "its first line is empty");
  return line;
}

}  // namespace

Broker::Broker(const PublisherOptions& options) : ca_file(options.ca_file) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  const auto part = [&](CURLUPart which) {
    char* text = nullptr;
    curl_url_get(url.get(), which, &text, which == CURLUPART_SCHEME || which == CURLUPART_PORT ? 0 : CURLU_URLDECODE);
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
    return std::string(text != nullptr ? text : "");
  };
  const bool is_url =
      curl_url_set(url.get(), CURLUPART_URL, options.address.c_str(), CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK;
  const std::string scheme = part(CURLUPART_SCHEME);
  if (!is_url || (scheme != "mqtt" && scheme != "mqtts") || !part(CURLUPART_QUERY).empty() ||
      !part(CURLUPART_FRAGMENT).empty())
    throw Error(Errc::invalid_argument, "a broker's address is mqtt:// or mqtts://, then [USER@]HOST[:PORT][/PREFIX]");
  uses_tls = scheme == "mqtts";
  host = part(CURLUPART_HOST);
  port = part(CURLUPART_PORT).empty() ? (uses_tls ? kTlsPort : kPlainPort) : std::stoi(part(CURLUPART_PORT));
  title = fmt::format("{}://{}:{}", scheme, host, port);
  if (host.starts_with('[')) host = host.substr(1, host.size() - 2);
  user = part(CURLUPART_USER);
  password = options.password_file.empty() ? part(CURLUPART_PASSWORD) : first_line_of(options.password_file);
  if (user.empty() && !password.empty())
    throw Error(Errc::invalid_argument, "a broker's password needs a user: mqtt://USER@HOST");
  if (!ca_file.empty() && !uses_tls)
    throw Error(Errc::invalid_argument, "a broker's authority needs TLS: mqtts://HOST");
  if (!ca_file.empty()) first_line_of(ca_file);

  prefix = part(CURLUPART_PATH);
  prefix.erase(0, prefix.find_first_not_of('/')).erase(prefix.find_last_not_of('/') + 1);
  if (prefix.empty()) prefix = "l1face";
  if (!std::ranges::all_of(prefix,
                           [](char c) { return std::isalnum(static_cast<unsigned char>(c)) || std::strchr("/_-", c); }))
    throw Error(Errc::invalid_argument, "a prefix for topics takes only letters, digits, -, _ and /");
  client_id = fmt::format("l1face-{:08x}", std::random_device()());
}

void Connection::Destroy::operator()(mosquitto* client) const { mosquitto_destroy(client); }

Connection::Connection(const Broker& broker, const Message& last_will) {
  [[maybe_unused]] static const int started = mosquitto_lib_init();
  client_.reset(mosquitto_new(broker.client_id.c_str(), true, this));
  if (!client_) throw std::bad_alloc();
  mosquitto* const client = client_.get();
  set_callbacks();
  check(mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1));
  if (!broker.user.empty())
    check(mosquitto_username_pw_set(client, broker.user.c_str(),
                                    broker.password.empty() ? nullptr : broker.password.c_str()));
  if (broker.uses_tls) {
    check(broker.ca_file.empty()
              ? mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, 1)
              : mosquitto_tls_set(client, broker.ca_file.c_str(), nullptr, nullptr, nullptr, nullptr));
  }
  check(mosquitto_will_set(client, last_will.topic.c_str(), static_cast<int>(last_will.payload.size()),
                           last_will.payload.data(), kAtLeastOnce, last_will.is_retained));
  check(mosquitto_connect_async(client, broker.host.c_str(), broker.port, kKeepAliveSeconds));
}

void Connection::set_callbacks() {
  mosquitto_connect_callback_set(client_.get(), [](mosquitto* /*client*/, void* self, int answer) {
    auto& connection = *static_cast<Connection*>(self);
    connection.is_up_ = answer == 0;
    if (answer != 0) connection.refusal_ = mosquitto_connack_string(answer);
  });
  mosquitto_log_callback_set(client_.get(), [](mosquitto* /*client*/, void* self, int level, const char* text) {
    auto& connection = *static_cast<Connection*>(self);
    if (level == MOSQ_LOG_ERR && connection.refusal_.empty()) connection.refusal_ = text;  // TLS says why only here.
  });
  mosquitto_publish_callback_set(client_.get(), [](mosquitto* /*client*/, void* self, int id) {
    std::erase_if(static_cast<Connection*>(self)->unconfirmed_, [&](const auto& entry) { return entry.first == id; });
  });
  mosquitto_message_callback_set(client_.get(),
                                 [](mosquitto* /*client*/, void* self, const mosquitto_message* message) {
                                   const auto* const bytes = static_cast<const char*>(message->payload);
                                   static_cast<Connection*>(self)->received_.push_back(
                                       {message->topic, {bytes, bytes + message->payloadlen}, message->retain});
                                 });
}

void Connection::check(int result) const {
  if (result == MOSQ_ERR_SUCCESS) return;
  std::string cause = refusal_.empty() ? mosquitto_strerror(result) : refusal_;
  if (cause.ends_with('.')) cause.pop_back();
  throw Error(Errc::network, cause);
}

std::vector<Message> Connection::turn() {
  check(mosquitto_loop(client_.get(), kTurnMilliseconds, 1));
  if (!is_up_ && std::chrono::steady_clock::now() > started_ + kTimeToConnect) throw Error(Errc::network, "no answer");
  return std::exchange(received_, {});
}

void Connection::subscribe(const std::string& filter) {
  check(mosquitto_subscribe(client_.get(), nullptr, filter.c_str(), 0));
}

bool Connection::has_room() const { return is_up_ && unconfirmed_.size() < kMostUnconfirmed; }

void Connection::publish(const Message& message) {
  int& id = unconfirmed_.emplace_back(0, message.topic).first;
  check(mosquitto_publish(client_.get(), &id, message.topic.c_str(), static_cast<int>(message.payload.size()),
                          message.payload.data(), kAtLeastOnce, message.is_retained));
}

size_t Connection::unconfirmed(std::string_view topic) const {
  return std::ranges::count_if(unconfirmed_, [&](const auto& entry) { return topic.empty() || entry.second == topic; });
}

void Connection::close() { mosquitto_disconnect(client_.get()); }

}  // namespace l1face::mqtt
