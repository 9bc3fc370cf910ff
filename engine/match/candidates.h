// Faces that a scan has let through, on their way to a float score.
#pragma once

#include <array>

#include "engine/match/store.h"

namespace l1face::match {

/// So many faces are on their way from memory while one is scored.
inline constexpr size_t kFetchedAhead = 16;

/// Starts to bring a face's vector and its id from memory.
inline void fetch_face(const Store& store, size_t face) {
  const float* vector = store.vector(face);
  for (size_t i = 0; i < store.width(); i += kCacheLine / sizeof(float)) __builtin_prefetch(vector + i);
  __builtin_prefetch(&store.ids()[face]);
}

/// Holds candidates back, and lets the oldest go when it is full.
template <class Candidate, size_t kLength>
class Delay {
 public:
  template <class Take>
  void push(Candidate candidate, Take take) {
    if (end_ - begin_ == kLength) take(held_[begin_++ % kLength]);
    held_[end_++ % kLength] = candidate;
  }

  template <class Take>
  void drain(Take take) {
    while (begin_ != end_) take(held_[begin_++ % kLength]);
  }

 private:
  size_t begin_ = 0;
  size_t end_ = 0;
  std::array<Candidate, kLength> held_;
};

/// For candidates that only just passed. While they wait, better ones rule most of them out.
template <class Candidate>
using WaitingList = Delay<Candidate, 8192>;

/// Holds each candidate back while its vector comes from memory. A Candidate has a `face`.
template <class Candidate>
class FetchQueue {
 public:
  explicit FetchQueue(const Store& store) : store_(store) {}

  template <class Score>
  void push(Candidate candidate, Score score) {
    fetch_face(store_, candidate.face);
    queue_.push(candidate, score);
  }

  template <class Score>
  void drain(Score score) {
    queue_.drain(score);
  }

 private:
  const Store& store_;
  Delay<Candidate, kFetchedAhead> queue_;
};

}  // namespace l1face::match
