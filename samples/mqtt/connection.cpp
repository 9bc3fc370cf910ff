#include "samples/mqtt/connection.h"

#include <curl/curl.h>
#include <fmt/format.h>
#include <mosquitto.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <random>
#include <thread>

namespace l1face::mqtt {
namespace {

constexpr int kPlainPort = 1883;
constexpr int kTlsPort = 8883;
constexpr int kAtLeastOnce = 1;
/// A silent broker is noticed after twice this, and our death after one and a half times.
constexpr int kKeepAliveSeconds = 15;
constexpr std::chrono::seconds kTimeToAnswer{10};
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

struct Connection::Client {
  explicit Client(const std::string& id) {
    [[maybe_unused]] static const int started = mosquitto_lib_init();
    handle.reset(mosquitto_new(id.c_str(), true, this));
    if (!handle) throw std::bad_alloc();
    mosquitto_connect_callback_set(handle.get(), [](mosquitto* /*handle*/, void* self, int answer) {
      auto& client = *static_cast<Client*>(self);
      client.is_up = answer == 0;
      if (answer != 0) client.refusal = mosquitto_connack_string(answer);
    });
    mosquitto_log_callback_set(handle.get(), [](mosquitto* /*handle*/, void* self, int level, const char* text) {
      auto& client = *static_cast<Client*>(self);
      if (level == MOSQ_LOG_ERR && client.refusal.empty()) client.refusal = text;  // TLS says why only here.
    });
    mosquitto_publish_callback_set(handle.get(), [](mosquitto* /*handle*/, void* self, int number) {
      std::erase_if(static_cast<Client*>(self)->unconfirmed, [&](const auto& entry) { return entry.first == number; });
    });
    mosquitto_message_callback_set(handle.get(), [](mosquitto* /*handle*/, void* self, const mosquitto_message* got) {
      const auto* const bytes = static_cast<const char*>(got->payload);
      static_cast<Client*>(self)->received.push_back({got->topic, {bytes, bytes + got->payloadlen}, got->retain});
    });
  }

  /// Empty for a success. It may read errno.
  std::string failure(int result) const {
    if (result == MOSQ_ERR_SUCCESS) return "";
    std::string cause = refusal.empty() ? mosquitto_strerror(result) : refusal;
    if (cause.ends_with('.')) cause.pop_back();
    return cause;
  }

  void check(int result) const {
    if (result != MOSQ_ERR_SUCCESS) throw Error(Errc::network, failure(result));
  }

  bool is_up = false;
  std::string refusal;
  std::vector<Message> received;
  std::vector<std::pair<int, std::string>> unconfirmed;  ///< Their ids and topics.
  std::unique_ptr<mosquitto, decltype(&mosquitto_destroy)> handle{nullptr, mosquitto_destroy};
};

Connection::Connection(const Broker& broker, const Message& last_will)
    : client_(std::make_shared<Client>(broker.client_id)) {
  mosquitto* const handle = client_->handle.get();
  client_->check(mosquitto_int_option(handle, MOSQ_OPT_TCP_NODELAY, 1));
  if (!broker.user.empty()) {
    client_->check(mosquitto_username_pw_set(handle, broker.user.c_str(),
                                             broker.password.empty() ? nullptr : broker.password.c_str()));
  }
  if (broker.uses_tls) {
    client_->check(broker.ca_file.empty()
                       ? mosquitto_int_option(handle, MOSQ_OPT_TLS_USE_OS_CERTS, 1)
                       : mosquitto_tls_set(handle, broker.ca_file.c_str(), nullptr, nullptr, nullptr, nullptr));
  }
  client_->check(mosquitto_will_set(handle, last_will.topic.c_str(), static_cast<int>(last_will.payload.size()),
                                    last_will.payload.data(), kAtLeastOnce, last_will.is_retained));
  // Only the blocking call tries each address of a host. It cannot be stopped, and the program's end must not wait.
  std::packaged_task<std::string()> connect([client = client_, host = broker.host, port = broker.port] {
    return client->failure(mosquitto_connect(client->handle.get(), host.c_str(), port, kKeepAliveSeconds));
  });
  connecting_ = connect.get_future();
  std::thread(std::move(connect)).detach();
}

bool Connection::is_up() const { return client_->is_up; }

bool Connection::is_overdue() const { return !is_up() && std::chrono::steady_clock::now() > asked_ + kTimeToAnswer; }

std::vector<Message> Connection::turn() {
  if (connecting_.valid()) {
    if (connecting_.wait_for(std::chrono::milliseconds(kTurnMilliseconds)) != std::future_status::ready) return {};
    if (const std::string failure = connecting_.get(); !failure.empty()) throw Error(Errc::network, failure);
    asked_ = std::chrono::steady_clock::now();
  }
  client_->check(mosquitto_loop(client_->handle.get(), kTurnMilliseconds, 1));
  if (is_overdue()) throw Error(Errc::network, kNoAnswer);
  return std::exchange(client_->received, {});
}

void Connection::subscribe(const std::string& filter) {
  client_->check(mosquitto_subscribe(client_->handle.get(), nullptr, filter.c_str(), 0));
}

bool Connection::has_room() const { return is_up() && client_->unconfirmed.size() < kMostUnconfirmed; }

void Connection::publish(const Message& message) {
  int& id = client_->unconfirmed.emplace_back(0, message.topic).first;
  client_->check(mosquitto_publish(client_->handle.get(), &id, message.topic.c_str(),
                                   static_cast<int>(message.payload.size()), message.payload.data(), kAtLeastOnce,
                                   message.is_retained));
}

size_t Connection::unconfirmed(std::string_view topic) const {
  return std::ranges::count_if(client_->unconfirmed,
                               [&](const auto& entry) { return topic.empty() || entry.second == topic; });
}

void Connection::close() { mosquitto_disconnect(client_->handle.get()); }

}  // namespace l1face::mqtt
