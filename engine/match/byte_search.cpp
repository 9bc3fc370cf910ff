// Exact search for a batch: an int8 scan gives an upper bound on every score, and only faces whose bound reaches the
// ranking get a float score.
//
// With centre c, a query is q = c + p and a face x = c + r, so q.x = q.c + c.r + p.r. The first term is one number a
// query, and the second is the face's bias. For the third, p = s (P + e) and r = t (R + f), where P and R are the
// integers and e and f what rounding lost. Then
//
//   p.r = s t (P.R + e.R + (p / s).f) <= s t (P.R + |e| |R| + |p| / s |f|)
//
// by Cauchy-Schwarz. With the largest |R| and |f| in the store, the last two terms are one integer a query: the slack.
#include <array>
#include <utility>

#include "engine/match/candidates.h"
#include "engine/match/search.h"

namespace l1face::match {
namespace {

using simd::kBlockFaces;
using simd::kQueryGroup;

/// Covers the float rounding in the bound's own terms, each of which is at most 4.
constexpr float kByteMargin = 2e-5F;
constexpr size_t kMaxBounds = 8192;

class ByteSearch {
 public:
  ByteSearch(const Store& store, const Batch& batch)
      : store_(store), kernels_(store.kernels()), batch_(batch), queue_(store) {
    for (size_t q = 0; q < batch.rankings.size(); ++q) {
      int8_t* values = &values_[q * store.width()];
      const simd::Rounding rounding =
          kernels_.round(query(q), store.centre(), store.width(), kernels_.query_limit, values);
      const float slack =
          rounding.error_length * store.longest_values() + rounding.length / rounding.scale * store.longest_error();
      rounded_[q] = {values, rounding.sum, static_cast<int32_t>(slack * 1.001F) + 1, rounding.scale};
      offsets_[q] = kernels_.dot(query(q), store.centre(), store.width()) + kByteMargin;
    }
  }

  void run();

 private:
  struct Candidate {
    uint64_t face : 56;
    uint64_t query : 8;
  };

  const float* query(size_t q) const { return batch_.queries + q * store_.width(); }
  /// The bound that a face needs to have a chance.
  float needed(size_t q) const { return batch_.rankings[q].floor() - offsets_[q]; }

  auto scorer() {
    return [this](Candidate candidate) {
      offer_face(store_, query(candidate.query), candidate.face, batch_.rankings[candidate.query]);
    };
  }

  void scan(size_t first_query, size_t first_block, size_t blocks, simd::Prefetch next) {
    const size_t queries = std::min(kQueryGroup, batch_.rankings.size() - first_query);
    const size_t faces = blocks * kBlockFaces;
    std::array<float, kQueryGroup> peaks;
    kernels_.bound_scores({&rounded_[first_query], queries, store_.block(first_block), blocks, store_.width(),
                           bounds_.data(), peaks.data(), next});
    for (size_t i = 0; i < queries; ++i) {
      const size_t q = first_query + i;
      if (peaks[i] < needed(q)) continue;
      const std::span bounds(&bounds_[i * faces], faces);
      const size_t first_face = first_block * kBlockFaces;
      if (batch_.rankings[q].has_floor() && queries > 1) {
        for (const uint32_t position : select(bounds, needed(q))) queue_.push({first_face + position, q}, scorer());
        continue;
      }
      // The likeliest face goes first, because its score rules out most of the others.
      rescore(q, first_face, bounds, peaks[i]);
      rescore(q, first_face, bounds, needed(q));
    }
  }

  std::span<const uint32_t> select(std::span<const float> bounds, float least) {
    return std::span(positions_).first(kernels_.select(bounds.data(), bounds.size(), least, positions_.data()));
  }

  void rescore(size_t q, size_t first_face, std::span<float> bounds, float least) {
    for (const uint32_t position : select(bounds, least)) {
      if (std::exchange(bounds[position], -INFINITY) < needed(q)) continue;
      offer_face(store_, query(q), first_face + position, batch_.rankings[q]);
    }
  }

  const Store& store_;
  const simd::MatchKernels& kernels_;
  const Batch& batch_;
  FetchQueue<Candidate> queue_;
  std::array<simd::RoundedQuery, Batch::kMaxQueries> rounded_;
  std::array<float, Batch::kMaxQueries> offsets_;
  alignas(kCacheLine) std::array<int8_t, Batch::kMaxValues> values_;
  alignas(kCacheLine) std::array<float, kMaxBounds> bounds_;
  std::array<uint32_t, kMaxBounds / 4> positions_;
};

void ByteSearch::run() {
  const size_t queries = batch_.rankings.size();
  const size_t groups = ceil_div(queries, kQueryGroup);
  const size_t end = ceil_div(batch_.end_face, kBlockFaces);
  // A lone query reads nothing twice, so its tile need not fit any cache.
  const size_t most = queries == 1 ? kMaxBounds / kBlockFaces / 4 : kMaxBounds / kBlockFaces / kQueryGroup;
  const size_t tile = queries == 1 ? most : std::clamp<size_t>(batch_.tile_bytes / store_.block_bytes(), 1, most);
  for (size_t first = batch_.first_face / kBlockFaces; first < end; first += tile) {
    const size_t blocks = std::min(tile, end - first);
    // Each group of queries fetches its share of the next tile.
    const size_t share = queries == 1 ? 0 : std::min(tile, end - first - blocks) * store_.block_bytes() / groups;
    for (size_t group = 0; group < groups; ++group) {
      scan(group * kQueryGroup, first, blocks, {store_.block(first + blocks) + group * share, share});
    }
  }
  queue_.drain(scorer());
}

}  // namespace

void search_bytes(const Store& store, const Batch& batch) { ByteSearch(store, batch).run(); }

}  // namespace l1face::match
