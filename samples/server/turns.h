// Lets a few threads work at once, and the others wait in the order of their coming.
#pragma once

#include <condition_variable>
#include <mutex>

namespace l1face::server {

class Turns {
 public:
  explicit Turns(size_t at_once) : at_once_(at_once) {}

  /// Waits for a turn, which lasts for its scope. Throws a 503 if too many are waiting.
  class Turn {
   public:
    explicit Turn(Turns& turns);
    ~Turn();
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

   private:
    Turns& turns_;
  };

 private:
  const size_t at_once_;
  std::mutex mutex_;
  std::condition_variable one_ended_;
  size_t asked_ = 0;
  size_t ended_ = 0;
};

}  // namespace l1face::server
