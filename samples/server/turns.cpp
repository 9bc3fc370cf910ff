#include "samples/server/turns.h"

#include "samples/server/http.h"
#include "samples/server/request_limits.h"

namespace l1face::server {

Turns::Turn::Turn(Turns& turns) : turns_(turns) {
  std::unique_lock lock(turns.mutex_);
  if (turns.asked_ - turns.ended_ >= turns.at_once_ + kMaxWaitingForTurn)
    throw HttpError(503, "the server is busy with other pictures; try again");
  const size_t ticket = turns.asked_++;
  turns.one_ended_.wait(lock, [&] { return ticket < turns.ended_ + turns.at_once_; });
}

Turns::Turn::~Turn() {
  const std::lock_guard lock(turns_.mutex_);
  ++turns_.ended_;
  turns_.one_ended_.notify_all();
}

}  // namespace l1face::server
