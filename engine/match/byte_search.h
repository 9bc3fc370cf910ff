// Exact search by the int8 codes: only faces whose bound reaches the ranking get a float score.
#pragma once

#include <array>

#include "engine/match/candidates.h"
#include "engine/match/search.h"

namespace l1face::match {

class ByteSearch {
 public:
  explicit ByteSearch(const Batch& batch);

  /// Takes a part of the batch's faces.
  void scan(size_t first_face, size_t end_face);

 private:
  struct Candidate {
    uint32_t face;
    uint32_t query;
  };
  /// Queries that pass over a tile together.
  struct Group {
    size_t first;  ///< In `order_`.
    size_t count;
    size_t head;
  };
  static constexpr size_t kMaxBounds = 2048;

  size_t face_at(size_t place) const { return batch_.filter.faces ? (*batch_.filter.faces)[place] : place; }
  /// The kernel's bound that a face needs to have a chance.
  float needed(size_t q) const { return batch_.rankings[q].floor() - queries_[q].offset; }

  void scan_alone(size_t q, size_t first_block, size_t blocks);
  void scan_together(size_t first_block, size_t end_block);
  /// Sorts the queries that have a floor by the head that suits them, and returns their number.
  size_t order_queries();
  void sift(const Group& group, size_t first_block, size_t blocks, simd::Prefetch next);

  const Batch& batch_;
  const ByteCodes& codes_;
  const simd::MatchKernels& kernels_;
  FetchQueue<Candidate> queue_;
  std::array<ByteCodes::Query, Batch::kMaxQueries> queries_;
  std::array<uint8_t, Batch::kMaxQueries> order_;
  std::array<simd::SieveQuery, Batch::kMaxQueries> sifted_;  ///< By place in `order_`.
  std::array<uint16_t, Batch::kMaxQueries * ByteCodes::half_sums_for(Batch::kMaxValues / Batch::kMaxQueries)>
      half_sums_;
  alignas(kCacheLine) std::array<int8_t, Batch::kMaxValues> values_;
};

}  // namespace l1face::match
