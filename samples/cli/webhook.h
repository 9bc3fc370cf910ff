// Posts events as JSON, in order, on a thread of its own. Any thread may call any member, and none waits for the
// network.
#pragma once

#include <l1face/events.h>
#include <l1face/history.h>

#include <condition_variable>
#include <deque>
#include <thread>
#include <variant>

namespace l1face::cli {

class Webhook {
 public:
  /// Throws a UsageError unless `address` is one of HTTP. A receiver that is away is only tried again.
  Webhook(std::string address, History history, bool with_pictures);
  /// Waits a moment for the receiver to take what is left.
  ~Webhook();

  /// Begins to post. Events link to their visits in `page`, unless that is empty.
  void start(std::string page);
  /// A string is JSON, and goes as it is.
  using Message = std::variant<Event, std::string>;
  void tell(Message message);

 private:
  using Clock = std::chrono::steady_clock;

  void run();
  std::string body_of(Message message) const;
  std::string picture_of(const Event& event) const;
  bool is_too_late();
  /// Requires the lock.
  void drop_what_does_not_fit();

  const std::string address_;
  const std::string title_;  ///< For messages. The path is often the secret, so it has none.
  const History history_;
  const bool with_pictures_;
  std::string page_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Message> waiting_;
  size_t dropped_ = 0;                         ///< Since that was last told.
  std::optional<Clock::time_point> deadline_;  ///< Once it is ending.
  std::thread thread_;
};

}  // namespace l1face::cli
