// Fast search: a scan of sign codes picks the faces whose estimate comes near enough to the ranking, and those get a
// float score. The better the ranking, the fewer pass, so no count of candidates has to be tuned to the gallery.
// A face that only just passes waits for the end of the scan, by when a clear match has usually ruled it out.
//
// Long codes get a glance first, which scores only faces that stand out. For most queries that finds a match and
// proves it the best. Only the others are scanned with whole codes.
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "engine/match/search.h"

namespace l1face::match {
namespace {

using simd::kCodeBlockFaces;
using simd::kQueryGroup;

/// Searched exactly, to give each query a ranking to beat. Until then, too many would pass for the codes to pay.
constexpr size_t kOpeningFaces = 8 * kPartFaces;
/// For all queries of a group together.
constexpr size_t kMaxCosts = 16384;
constexpr size_t kMaxWaiting = 8192;
/// A face that is this far within its limit is likely to lead the ranking, and is scored at once.
constexpr int kPromisingMargin = 24;
/// Candidates wait in a queue of this length while their vectors come from memory.
constexpr size_t kQueueLength = 16;

/// One scan of the gallery, for some of a batch's queries.
class CodePass {
 public:
  CodePass(const Store& store, const Batch& batch, Length length, std::span<uint8_t> queries)
      : store_(store),
        code_(store.sign_code()),
        batch_(batch),
        length_(length),
        queries_(queries),
        highest_limit_(length == Length::glance ? code_.rare_cost(length) : uint8_t{255}) {
    const float centre_square = store.kernels().dot(store.centre(), store.centre(), store.width());
    for (size_t q = 0; q < queries.size(); ++q) {
      code_.make_tables(length, query(q), store.centre(), &tables_[q * code_.table_bytes(length)]);
      const float along_centre = store.kernels().dot(query(q), store.centre(), store.width());
      radii_[q] = std::sqrt(std::max(1 - 2 * along_centre + centre_square, 1e-12F));
      update_limit(q);
    }
  }

  /// Moves the queries whose ranking calls for more faces than this pass would score to the front, and counts them.
  size_t run() {
    const size_t groups = ceil_div(queries_.size(), kQueryGroup);
    const size_t end = ceil_div(batch_.end_face, kCodeBlockFaces);
    const size_t block_bytes = store_.code_block_bytes(length_);
    const size_t most = kMaxCosts / kCodeBlockFaces / std::clamp<size_t>(queries_.size(), 4, kQueryGroup);
    const size_t tile = groups == 1 ? most : std::clamp<size_t>(batch_.tile_bytes / block_bytes, 1, most);
    for (size_t first = batch_.first_face / kCodeBlockFaces; first < end; first += tile) {
      const size_t blocks = std::min(tile, end - first);
      const size_t share = groups == 1 ? 0 : std::min(tile, end - first - blocks) * block_bytes / groups;
      for (size_t group = 0; group < groups; ++group) {
        scan(group * kQueryGroup, first, blocks, {store_.code_block(length_, first + blocks) + group * share, share});
      }
    }
    score_waiting();
    for (size_t i = queued_ - std::min(queued_, kQueueLength); i < queued_; ++i) score(queue_[i % kQueueLength]);
    size_t open = 0;
    for (size_t q = 0; q < queries_.size(); ++q) {
      if (needed_limit(q) > highest_limit_) queries_[open++] = queries_[q];
    }
    return open;
  }

 private:
  struct Candidate {
    uint64_t face : 48;
    uint64_t query : 8;
    uint64_t cost : 8;
  };

  const float* query(size_t q) const { return batch_.queries + queries_[q] * store_.width(); }
  Ranking& ranking(size_t q) const { return batch_.rankings[queries_[q]]; }

  // Query and face are at p and r from the centre, and |p - r|^2 = 2 - 2 score. A code does not hold |r|, so take the
  // length that needs the least cosine, but not one much shorter than both |p| and the usual |r|.
  uint8_t needed_limit(size_t q) const {
    const float p = radii_[q];
    const float gap_square = 2 - 2 * std::max(ranking(q).floor(), -1.0F);
    const float r = std::max(std::sqrt(std::max(p * p - gap_square, 0.0F)), 0.96F * std::min(p, store_.radius()));
    return code_.cost_limit(length_, (p * p + r * r - gap_square) / (2 * p * r));
  }

  void update_limit(size_t q) { limits_[q] = std::min(needed_limit(q), highest_limit_); }

  void scan(size_t first_query, size_t first_block, size_t blocks, simd::Prefetch next) {
    const size_t queries = std::min(kQueryGroup, queries_.size() - first_query);
    const auto words = static_cast<uint32_t>(blocks * kCodeBlockFaces / 64);
    store_.kernels().scan_codes({&tables_[first_query * code_.table_bytes(length_)], &limits_[first_query], queries,
                                 store_.code_block(length_, first_block), blocks, code_.bytes(length_), costs_.data(),
                                 hits_.data(), next});
    // Few words hold a hit, and a branch on each would be mispredicted on just those.
    size_t count = 0;
    for (uint32_t word = 0; word < queries * words; ++word) {
      busy_words_[count] = word;
      count += hits_[word] != 0 ? 1 : 0;
    }
    for (const uint32_t word : std::span(busy_words_).first(count)) {
      for (uint64_t bits = hits_[word]; bits != 0; bits &= bits - 1) {
        const size_t bit = std::countr_zero(bits);
        const size_t face = first_block * kCodeBlockFaces + word % words * 64 + bit;
        if (face < batch_.end_face) consider({face, first_query + word / words, costs_[word * 64 + bit]});
      }
    }
  }

  void consider(Candidate candidate) {
    if (candidate.cost + kPromisingMargin <= limits_[candidate.query]) return enqueue(candidate);
    if (waiting_count_ == kMaxWaiting) {
      const auto ruled_out = [&](Candidate waiting) { return waiting.cost > limits_[waiting.query]; };
      waiting_count_ -= std::ranges::remove_if(waiting_, ruled_out).size();
      if (waiting_count_ > kMaxWaiting * 3 / 4) score_waiting();
    }
    waiting_[waiting_count_++] = candidate;
  }

  void score_waiting() {
    for (const Candidate candidate : std::span(waiting_).first(std::exchange(waiting_count_, 0))) {
      if (candidate.cost <= limits_[candidate.query]) enqueue(candidate);
    }
  }

  void enqueue(Candidate candidate) {
    const float* vector = store_.vector(candidate.face);
    for (size_t i = 0; i < store_.width(); i += kCacheLine / sizeof(float)) __builtin_prefetch(vector + i, 0, 2);
    Candidate& place = queue_[queued_ % kQueueLength];
    if (queued_++ >= kQueueLength) score(place);
    place = candidate;
  }

  void score(Candidate candidate) {
    const size_t q = candidate.query;
    const float before = ranking(q).floor();
    offer_face(store_, query(q), candidate.face, ranking(q));
    if (ranking(q).floor() != before) update_limit(q);
  }

  const Store& store_;
  const SignCode& code_;
  const Batch& batch_;
  Length length_;
  std::span<uint8_t> queries_;  ///< Their places in the batch.
  uint8_t highest_limit_;
  size_t queued_ = 0;
  std::array<Candidate, kQueueLength> queue_;
  std::array<float, Batch::kMaxQueries> radii_;
  std::array<uint8_t, Batch::kMaxQueries> limits_;
  size_t waiting_count_ = 0;
  std::array<Candidate, kMaxWaiting> waiting_;
  std::array<uint64_t, kMaxCosts / 64> hits_;
  std::array<uint32_t, kMaxCosts / 64> busy_words_;
  alignas(kCacheLine) std::array<uint8_t, kMaxCosts> costs_;
  /// Four bytes a bit, and a code has up to an eighth more bits than its vector has values.
  alignas(kCacheLine) std::array<uint8_t, 4 * Batch::kMaxValues * 9 / 8> tables_;
};

}  // namespace

void search_fast(const Store& store, const Batch& batch) {
  Batch opening = batch;
  Batch rest = batch;
  const bool small = batch.end_face - batch.first_face <= 4 * kOpeningFaces;
  opening.end_face = rest.first_face = small ? batch.end_face : batch.first_face + kOpeningFaces;
  search_exact(store, opening);
  if (rest.first_face == rest.end_face) return;

  std::array<uint8_t, Batch::kMaxQueries> places;
  std::iota(places.begin(), places.end(), 0);
  std::span open = std::span(places).first(batch.rankings.size());
  // A second place is nearly always a stranger's, which no glance settles.
  if (store.sign_code().bytes(Length::glance) != 0 && batch.rankings[0].places() == 1) {
    open = open.first(CodePass(store, rest, Length::glance, open).run());
  }
  if (!open.empty()) CodePass(store, rest, Length::whole, open).run();
}

}  // namespace l1face::match
