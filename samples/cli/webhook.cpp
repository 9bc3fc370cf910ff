#include "samples/cli/webhook.h"

#include <curl/curl.h>
#include <fmt/format.h>
#include <l1face/json_lines.h>

#include <set>

#include "samples/cli/command.h"
#include "samples/cli/console.h"
#include "samples/server/http.h"

namespace l1face::cli {
namespace {

/// While the receiver is away. The oldest go first.
constexpr size_t kMostWaitingPosts = 10'000;
constexpr std::chrono::milliseconds kFirstRetry{500};
constexpr std::chrono::milliseconds kLongestRetry{8000};
constexpr std::chrono::seconds kLongestPost{30};
constexpr std::chrono::seconds kLongestConnecting{10};
/// How long the program's end waits for the receiver.
constexpr std::chrono::seconds kTimeToFinish{2};

std::string title_of(const std::string& address) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  const auto part = [&](CURLUPart which) {
    char* text = nullptr;
    curl_url_get(url.get(), which, &text, CURLU_DEFAULT_PORT);
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
    return std::string(text != nullptr ? text : "");
  };
  const bool is_url = curl_url_set(url.get(), CURLUPART_URL, address.c_str(), 0) == CURLUE_OK;
  if (!is_url || !part(CURLUPART_SCHEME).starts_with("http"))
    throw UsageError("--webhook takes an address that starts with http:// or https://");
  return fmt::format("the webhook at {}:{}", part(CURLUPART_HOST), part(CURLUPART_PORT));
}

class Poster {
 public:
  struct Outcome {
    std::string problem{};  ///< Empty if it was taken.
    bool is_final = true;   ///< If not, it is worth another try.
  };

  /// A post is broken off once `is_too_late`.
  Poster(const std::string& address, std::function<bool()> is_too_late) : is_too_late_(std::move(is_too_late)) {
    CURL* curl = curl_.get();
    curl_easy_setopt(curl, CURLOPT_URL, address.c_str());
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "l1face");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers_.get());
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, long{kLongestPost.count()});
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, long{kLongestConnecting.count()});
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, +[](char*, size_t, size_t count, void*) { return count; });
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, this);
    curl_easy_setopt(
        curl, CURLOPT_XFERINFOFUNCTION, +[](void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
          return static_cast<Poster*>(self)->is_too_late_() ? 1 : 0;
        });
    if (const char* trusted = std::getenv("SSL_CERT_FILE")) curl_easy_setopt(curl, CURLOPT_CAINFO, trusted);
  }

  Outcome post(const std::string& body) {
    curl_easy_setopt(curl_.get(), CURLOPT_POSTFIELDS, body.c_str());
    if (const CURLcode code = curl_easy_perform(curl_.get()); code != CURLE_OK)
      return {curl_easy_strerror(code), false};
    long status = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
    if (status / 100 == 2) return {};
    // These find fault with the one post, which must not hold up the rest.
    return {fmt::format("it answers HTTP {}", status), std::set{400L, 413L, 415L, 422L}.contains(status)};
  }

 private:
  std::function<bool()> is_too_late_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{
      curl_slist_append(curl_slist_append(nullptr, "Content-Type: application/json"), "Expect:"), curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

Webhook::Webhook(std::string address, History history, bool with_pictures)
    : address_(std::move(address)),
      title_(title_of(address_)),
      history_(std::move(history)),
      with_pictures_(with_pictures) {}

Webhook::~Webhook() {
  {
    const std::lock_guard lock(mutex_);
    deadline_ = Clock::now() + kTimeToFinish;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void Webhook::start(std::string page) {
  page_ = std::move(page);
  thread_ = std::thread([this] { run(); });
}

void Webhook::tell(Message message) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(message));
  drop_what_does_not_fit();
  changed_.notify_all();
}

void Webhook::drop_what_does_not_fit() {
  if (waiting_.size() <= kMostWaitingPosts) return;
  waiting_.pop_front();
  if (dropped_++ == 0)
    warn(fmt::format("{}: {} events are waiting, so the oldest are lost", title_, kMostWaitingPosts));
}

bool Webhook::is_too_late() {
  const std::lock_guard lock(mutex_);
  return deadline_ && Clock::now() > *deadline_;
}

std::string Webhook::picture_of(const Event& event) const try {
  if (!with_pictures_ || event.kind != Event::Kind::arrive) return {};
  const std::string scene = history_.scene(event.visit);
  return scene.empty() ? history_.picture(event.visit) : scene;
} catch (const Error&) {
  return {};  // The visit has been erased.
}

// It is made for each try, so that it holds nothing of anyone who has been forgotten since.
std::string Webhook::body_of(Message message) const {
  if (const std::string* text = std::get_if<std::string>(&message)) return *text;
  auto& event = std::get<Event>(message);
  try {
    event.keep_names([&](const std::string& name) { return history_.gallery().find(name).has_value(); });
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the watch reports what is wrong with the gallery.
  }
  auto body = nlohmann::ordered_json::parse(json_line(event));
  if (!page_.empty()) body["link"] = fmt::format("{}#/visit/{}", page_, event.visit);
  if (const std::string jpeg = picture_of(event); !jpeg.empty()) body["picture"] = server::in_base64(jpeg);
  return body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void Webhook::run() {
  Poster poster(address_, [this] { return is_too_late(); });
  std::string complaint;
  std::unique_lock lock(mutex_);
  const auto tell_of_missed = [&] {
    if (const size_t missed = std::exchange(dropped_, 0) + waiting_.size(); missed > 0)
      warn(fmt::format("{}: has missed {}", title_, counted(missed, "event")));
  };
  for (auto retry = kFirstRetry;;) {
    changed_.wait(lock, [&] { return deadline_ || !waiting_.empty(); });
    if (waiting_.empty() || (deadline_ && Clock::now() > *deadline_)) break;
    Message message = std::move(waiting_.front());
    waiting_.pop_front();
    const bool is_last_try = deadline_.has_value();
    lock.unlock();
    const auto [problem, is_final] = poster.post(body_of(message));
    if (std::exchange(complaint, problem) != problem && !is_too_late()) {
      problem.empty() ? note(title_ + ": answers again")
                      : warn(fmt::format("{}: {}, {}", title_, problem, is_final ? "so an event is lost" : "retrying"));
    }
    lock.lock();
    if (is_final) {
      if (waiting_.empty()) tell_of_missed();
      retry = kFirstRetry;
      continue;
    }
    waiting_.push_front(std::move(message));
    drop_what_does_not_fit();
    if (is_last_try) break;
    changed_.wait_for(lock, std::exchange(retry, std::min(2 * retry, kLongestRetry)),
                      [&] { return deadline_.has_value(); });
  }
  tell_of_missed();
}

}  // namespace l1face::cli
