// Faces that a scan has let through, on their way to a float score.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "engine/match/store.h"

namespace l1face::match {

/// Holds each candidate back while its vector comes from memory. A Candidate has a `face`.
template <class Candidate>
class FetchQueue {
 public:
  explicit FetchQueue(const Store& store) : store_(store) {}

  /// Gives the oldest to `score` if the queue is full.
  template <class Score>
  void push(Candidate candidate, Score score) {
    const float* vector = store_.vector(candidate.face);
    for (size_t i = 0; i < store_.width(); i += kCacheLine / sizeof(float)) __builtin_prefetch(vector + i, 0, 2);
    if (end_ - begin_ == kLength) score(queue_[begin_++ % kLength]);
    queue_[end_++ % kLength] = candidate;
  }

  template <class Score>
  void drain(Score score) {
    while (begin_ != end_) score(queue_[begin_++ % kLength]);
  }

 private:
  static constexpr size_t kLength = 16;

  const Store& store_;
  size_t begin_ = 0;
  size_t end_ = 0;
  std::array<Candidate, kLength> queue_;
};

/// Candidates that only just passed. They wait for the end of the scan, by when better ones have ruled most out.
template <class Candidate>
class WaitingList {
 public:
  /// When it is full, those that are no longer `open` go. If few do, the others go to `take`.
  template <class Open, class Take>
  void push(Candidate candidate, Open open, Take take) {
    if (count_ == kLength) {
      count_ -= std::ranges::remove_if(waiting_, [&](Candidate other) { return !open(other); }).size();
      if (count_ > kLength * 3 / 4) drain(open, take);
    }
    waiting_[count_++] = candidate;
  }

  template <class Open, class Take>
  void drain(Open open, Take take) {
    for (const Candidate candidate : std::span(waiting_).first(std::exchange(count_, 0))) {
      if (open(candidate)) take(candidate);
    }
  }

 private:
  static constexpr size_t kLength = 8192;

  size_t count_ = 0;
  std::array<Candidate, kLength> waiting_;
};

}  // namespace l1face::match
