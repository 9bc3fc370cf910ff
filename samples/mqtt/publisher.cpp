// Retained topics are never queued. The thread works out what the broker should hold, and sends where that differs from
// what it is known to hold. So a slow broker gets only the newest state, and one that returns is put right, whatever
// happened meanwhile. Only events wait in a queue.
#include "samples/mqtt/publisher.h"

#include <fmt/format.h>
#include <l1face/json_lines.h>

#include <condition_variable>
#include <csignal>
#include <deque>
#include <thread>

#include "samples/mqtt/connection.h"
#include "samples/mqtt/topics.h"

namespace l1face::mqtt {
namespace {
using Clock = std::chrono::steady_clock;

/// While the broker is away. The oldest go first.
constexpr size_t kMostWaitingEvents = 1000;
constexpr std::chrono::milliseconds kFirstRetry{500};
constexpr std::chrono::milliseconds kLongestRetry{8000};
constexpr std::chrono::milliseconds kGalleryInterval{250};
/// How long the program's end waits for the broker.
constexpr std::chrono::seconds kTimeToFinish{2};

/// For this thread and those that it starts. With TLS, libmosquitto raises it when it writes to a broker that has gone.
void block_sigpipe() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

class Publisher::State {
 public:
  State(Gallery gallery, PublisherOptions options)
      : options_(std::move(options)),
        broker_(options_),
        topics_(broker_.prefix, options_.faces.has_value()),
        gallery_(std::move(gallery)) {}

  void start(const std::vector<std::string>& cameras) {
    change([&] {
      for (const std::string& title : cameras) situation_.cameras.try_emplace(title);
    });
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  void tell(const Event& event) {
    change([&] {
      if (event.kind == Event::Kind::arrive) {
        situation_.present[event.visit] = event;
      } else {
        situation_.present.erase(event.visit);
      }
      if (event.name) situation_.last_seen[*event.name] = last_seen_in(event);
      if (waiting_.size() >= kMostWaitingEvents) waiting_.pop_front();
      waiting_.push_back(event);
    });
  }

  void tell(const std::string& camera, const SourceStatus& status) {
    change([&] { situation_.cameras[camera] = status; });
  }

 private:
  void change(const std::function<void()>& edit) {
    const std::lock_guard lock(mutex_);
    edit();
    has_changed_ = true;
  }

  void run(const std::stop_token& stop) {
    block_sigpipe();
    std::condition_variable_any sleeper;
    do {
      std::optional<Connection> connection;
      try {
        keep_up(connection.emplace(broker_, Message{topics_.status(), "offline", true}), stop);
      } catch (const std::exception& error) {
        complain(error.what(), stop);
        if (connection) take_back_events(*connection);
      }
      std::unique_lock lock(mutex_);
      sleeper.wait_for(lock, stop, std::exchange(retry_, std::min(2 * retry_, kLongestRetry)), [] { return false; });
    } while (!stop.stop_requested());
  }

  void complain(const char* cause, const std::stop_token& stop) {
    const std::string complaint = fmt::format("{}: {}, retrying", broker_.title, cause);
    if (std::exchange(complaint_, complaint) != complaint && options_.warn && !stop.stop_requested())
      options_.warn(complaint);
  }

  void keep_up(Connection& connection, const std::stop_token& stop) {
    std::optional<Clock::time_point> deadline;
    const auto is_late = [&] {
      if (!deadline && stop.stop_requested()) deadline = Clock::now() + kTimeToFinish;
      return deadline && Clock::now() > *deadline;
    };
    while (!connection.is_up()) {
      if (is_late()) return;
      if (connection.is_overdue()) complain(Connection::kNoAnswer, stop);
      connection.turn();
    }
    greet(connection);
    while (!is_late()) {
      const bool is_ending = deadline.has_value();
      follow_gallery();
      for (const Message& message : connection.turn()) hear(message);
      const bool is_level = send_events(connection) && send_states(connection, is_ending ? "offline" : "online");
      if (is_ending && is_level && connection.unconfirmed() == 0) return connection.close();
    }
  }

  /// The broker answers each subscription with what it holds, before it takes in anything that follows.
  void greet(Connection& connection) {
    if (!std::exchange(complaint_, "").empty() && options_.note) options_.note(broker_.title + ": connected again");
    retry_ = kFirstRetry;
    held_.clear();
    for (const std::string& filter : topics_.filters()) connection.subscribe(filter);
    connection.subscribe(topics_.status());
    connection.subscribe(Topics::home_assistants_status());
    is_level_ = false;
  }

  /// A broker confirms in order, so those that it has not are the last.
  void take_back_events(const Connection& lost) {
    const std::lock_guard lock(mutex_);
    for (size_t left = lost.unconfirmed(topics_.events()); left > 0; --left, sent_.pop_back())
      waiting_.push_front(std::move(sent_.back()));
    sent_.clear();
  }

  void hear(const Message& message) {
    if (message.topic == Topics::home_assistants_status()) {
      if (message.is_retained || message.payload != "online") return;
      for (auto& [topic, payload] : held_) payload.clear();  // It may have missed anything, so all is sent again.
    } else if (message.topic == topics_.status()) {
      if (message.payload != "offline" || held_[message.topic] == "offline") return;
      held_.erase(message.topic);  // The last will of a run that died.
    } else if (message.is_retained) {
      held_.try_emplace(message.topic, message.payload);
      change([&] { Topics::recall(message.payload, situation_); });
    } else {
      return;
    }
    is_level_ = false;
  }

  void follow_gallery() {
    if (Clock::now() < next_look_) return;
    next_look_ = Clock::now() + kGalleryInterval;
    try {
      gallery_.refresh();
      const int64_t revision = gallery_.revision();
      if (revision == revision_) return;
      std::set<std::string> names;
      for (Person& person : gallery_.people()) names.insert(std::move(person.name));
      change([&] {
        std::erase_if(situation_.last_seen, [&](const auto& entry) { return !names.contains(entry.first); });
        situation_.enrolled.swap(names);
      });
      revision_ = revision;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the watch reports it, and the known people will do.
    }
  }

  /// These two return whether all has been sent.
  bool send_events(Connection& connection) {
    while (connection.has_room()) {
      std::unique_lock lock(mutex_);
      if (waiting_.empty()) return true;
      Event event = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      next_look_ = {};
      follow_gallery();
      event.keep_names([&](const std::string& name) { return situation_.enrolled.contains(name); });
      std::string line = json_line(event);
      line.pop_back();
      while (sent_.size() > connection.unconfirmed(topics_.events())) sent_.pop_front();
      sent_.push_back(event);
      connection.publish({topics_.events(), std::move(line)});
      if (std::string jpeg = face_of(event); !jpeg.empty())
        connection.publish({topics_.face(event.source), std::move(jpeg)});
    }
    return false;
  }

  bool send_states(Connection& connection, const std::string& status) {
    std::unique_lock lock(mutex_);
    if (std::exchange(has_changed_, false)) {
      const Situation now = situation_;
      lock.unlock();
      wanted_ = topics_.retained(now);
      is_level_ = false;
    } else {
      lock.unlock();
    }
    const auto send = [&](const std::string& topic, const std::string& payload) {
      if (connection.has_room()) connection.publish({topic, held_[topic] = payload, true});
    };
    if (!is_level_) {
      for (const auto& [topic, payload] : wanted_) {
        if (!held_.contains(topic) || held_[topic] != payload) send(topic, payload);
      }
      std::erase_if(held_, [&](const auto& entry) {
        if (wanted_.contains(entry.first) || entry.first == topics_.status() || !connection.has_room()) return false;
        connection.publish({entry.first, "", true});
        return true;
      });
      is_level_ = connection.has_room();
    }
    // Last, so that nobody who waits for it sees a state from before.
    if (is_level_ && held_[topics_.status()] != status) send(topics_.status(), status);
    return is_level_ && held_[topics_.status()] == status;
  }

  std::string face_of(const Event& event) const try {
    return options_.faces && event.kind == Event::Kind::arrive ? options_.faces->picture(event.visit) : "";
  } catch (const Error&) {
    return {};  // The visit has just been erased.
  }

  const PublisherOptions options_;
  const Broker broker_;
  const Topics topics_;

  std::mutex mutex_;
  Situation situation_;  ///< Only the thread changes who is enrolled, and so reads that without the lock.
  std::deque<Event> waiting_;
  bool has_changed_ = true;

  // The thread's own.
  Gallery gallery_;
  std::optional<int64_t> revision_;
  Clock::time_point next_look_;
  Retained wanted_;
  Retained held_;  ///< By the broker, as far as is known.
  bool is_level_ = false;
  std::deque<Event> sent_;  ///< All that are unconfirmed, and perhaps some before.
  std::string complaint_;
  std::chrono::milliseconds retry_ = kFirstRetry;

  std::jthread thread_;
};

Publisher::Publisher(const Gallery& gallery, PublisherOptions options)
    : state_(std::make_unique<State>(gallery, std::move(options))) {}
Publisher::~Publisher() = default;

void Publisher::start(const std::vector<std::string>& cameras) { state_->start(cameras); }
void Publisher::tell(const Event& event) { state_->tell(event); }
void Publisher::tell(const std::string& camera, const SourceStatus& status) { state_->tell(camera, status); }

}  // namespace l1face::mqtt
