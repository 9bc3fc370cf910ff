// Fast search: a scan of sign codes picks the faces whose estimate comes near enough to the ranking, and those get a
// float score. The better the ranking, the fewer pass, so no count of candidates has to be tuned to the gallery.
// A face that only just passes waits for the end of the scan, by when a clear match has usually ruled it out.
//
// A search for one face among long codes gets a glance first. For most queries that finds a match and proves it the
// best. Only the others are scanned with whole codes. Both passes score only faces that stand out from the strangers.
#include <array>
#include <bit>
#include <numeric>

#include "engine/match/candidates.h"
#include "engine/match/search.h"

namespace l1face::match {
namespace {

using simd::kCodeBlockFaces;
using simd::kQueryGroup;

/// Searched exactly, to give each query a ranking to beat. Until then, too many would pass for the codes to pay.
constexpr size_t kOpeningFaces = 8 * kPartFaces;
/// For all queries of a group together.
constexpr size_t kMaxCosts = 16384;
/// A face that is this far within its limit is likely to lead the ranking, and is scored at once.
constexpr int kPromisingMargin = 24;

/// A second place is nearly always a stranger's, which no glance settles.
bool is_glanced(const Store& store, const Batch& batch) {
  return store.sign_code(Length::glance).bytes() != 0 && batch.rankings[0].places() == 1;
}

/// One scan of the gallery, for some of a batch's queries.
class CodePass {
 public:
  CodePass(const Store& store, const Batch& batch, Length length, std::span<uint8_t> queries)
      : store_(store),
        code_(store.sign_code(length)),
        batch_(batch),
        length_(length),
        queries_(queries),
        highest_limit_(is_glanced(store, batch) ? code_.rare_cost() : uint8_t{255}),
        queue_(store) {
    const float centre_square = store.kernels().dot(store.centre(), store.centre(), store.width());
    for (size_t q = 0; q < queries.size(); ++q) {
      alignas(kCacheLine) std::array<float, Index::kMaxDim> along_axes;
      store.basis().project(query(q), 1, round_up(code_.inputs(), Basis::kStep), along_axes.data());
      code_.make_tables(along_axes.data(), &tables_[q * code_.table_bytes()]);
      const float along_centre = store.kernels().dot(query(q), store.centre(), store.width());
      radii_[q] = std::sqrt(std::max(1 - 2 * along_centre + centre_square, 1e-12F));
      update_limit(q);
    }
  }

  /// Moves the queries whose ranking calls for more faces than this pass would score to the front, and counts them.
  size_t run();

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
    return code_.cost_limit((p * p + r * r - gap_square) / (2 * p * r));
  }

  void update_limit(size_t q) { limits_[q] = std::min(needed_limit(q), highest_limit_); }

  auto scorer() {
    return [this](Candidate candidate) {
      const size_t q = candidate.query;
      const float before = ranking(q).floor();
      offer_face(store_, query(q), candidate.face, ranking(q));
      if (ranking(q).floor() != before) update_limit(q);
    };
  }
  auto fetcher() {
    return [this](Candidate candidate) { queue_.push(candidate, scorer()); };
  }
  auto is_open() {
    return [this](Candidate candidate) { return candidate.cost <= limits_[candidate.query]; };
  }

  void scan(size_t first_query, size_t first_block, size_t blocks, simd::Prefetch next) {
    const size_t queries = std::min(kQueryGroup, queries_.size() - first_query);
    const auto words = static_cast<uint32_t>(blocks * kCodeBlockFaces / 64);
    store_.kernels().scan_codes({&tables_[first_query * code_.table_bytes()], &limits_[first_query], queries,
                                 store_.code_block(length_, first_block), blocks, code_.bytes(), costs_.data(),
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
    if (candidate.cost + kPromisingMargin <= limits_[candidate.query]) return fetcher()(candidate);
    waiting_.push(candidate, is_open(), fetcher());
  }

  const Store& store_;
  const SignCode& code_;
  const Batch& batch_;
  Length length_;
  std::span<uint8_t> queries_;  ///< Their places in the batch.
  uint8_t highest_limit_;
  FetchQueue<Candidate> queue_;
  std::array<float, Batch::kMaxQueries> radii_;
  std::array<uint8_t, Batch::kMaxQueries> limits_;
  WaitingList<Candidate> waiting_;
  std::array<uint64_t, kMaxCosts / 64> hits_;
  std::array<uint32_t, kMaxCosts / 64> busy_words_;
  alignas(kCacheLine) std::array<uint8_t, kMaxCosts> costs_;
  /// Four bytes a bit, and a batch's codes have no more bits than it can have values.
  alignas(kCacheLine) std::array<uint8_t, 4 * Batch::kMaxValues> tables_;
};

size_t CodePass::run() {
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
  queue_.drain(scorer());
  waiting_.drain(is_open(), fetcher());
  queue_.drain(scorer());
  size_t open = 0;
  for (size_t q = 0; q < queries_.size(); ++q) {
    if (needed_limit(q) > highest_limit_) queries_[open++] = queries_[q];
  }
  return open;
}

/// Out of line, so that a pass is not on the stack during an exact search. Returns the queries that are still open.
[[gnu::noinline]] std::span<uint8_t> run_pass(const Store& store, const Batch& batch, Length length,
                                              std::span<uint8_t> queries) {
  return queries.empty() ? queries : queries.first(CodePass(store, batch, length, queries).run());
}

}  // namespace

void search_fast(const Store& store, const Batch& batch) {
  if (store.sign_code(Length::whole).bytes() == 0) return search_bytes(store, batch);
  std::array<uint8_t, Batch::kMaxQueries> places;
  std::iota(places.begin(), places.end(), 0);
  const std::span all = std::span(places).first(batch.rankings.size());
  const size_t opening_end = std::min(batch.first_face + kOpeningFaces, batch.end_face);
  if (!is_glanced(store, batch)) {
    search_bytes(store, {batch.queries, batch.rankings, batch.first_face, opening_end, batch.tile_bytes});
    run_pass(store, {batch.queries, batch.rankings, opening_end, batch.end_face, batch.tile_bytes}, Length::whole, all);
    return;
  }
  for (const size_t q : run_pass(store, batch, Length::whole, run_pass(store, batch, Length::glance, all))) {
    if (batch.rankings[q].has_floor()) continue;  // Otherwise no face stood out, and there must still be an answer.
    search_bytes(
        store, {batch.queries + q * store.width(), batch.rankings.subspan(q, 1), batch.first_face, batch.end_face, 0});
  }
}

}  // namespace l1face::match
