// Fast search: a scan of sign codes picks the faces whose estimate comes near enough to the ranking, and those get a
// float score. The better the ranking, the fewer pass, so no count of candidates has to be tuned to the gallery.
// A face that only just passes waits for the end of the scan, by when a clear match has usually ruled it out.
//
// A search for one face scores only faces that stand out from the strangers. Among long codes it gets a glance first.
// For most queries that finds a match and proves it the best, and only the others are scanned with whole codes.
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

/// The strangers that a search for one face scores at most, as a share of the gallery. Short codes need more of them
/// for the same recall, and no fewer than some hundreds.
constexpr float kRareShare = 0.001F;
constexpr float kShortCodesRareShare = 0.002F;
constexpr float kShortCodesRareFaces = 800;

bool has_long_codes(const Store& store) { return store.codes().signs(Length::glance).coder.bytes() != 0; }

/// A second place is nearly always a stranger's, who need not stand out. Nor need the best of a filter's few.
bool seeks_one_face(const Batch& batch) { return batch.rankings[0].places() == 1 && !batch.filter.ids; }

uint8_t highest_limit(const Batch& batch, const SignCode& code) {
  if (!seeks_one_face(batch)) return 255;
  if (has_long_codes(batch.store)) return code.rare_cost(kRareShare);
  return code.rare_cost(std::max(kShortCodesRareShare, kShortCodesRareFaces / static_cast<float>(batch.store.size())));
}

/// One scan of the gallery, for some of a batch's queries.
class CodePass {
 public:
  CodePass(const Batch& batch, Length length, std::span<uint8_t> queries)
      : store_(batch.store),
        code_(store_.codes().signs(length).coder),
        blocks_(store_.codes().signs(length).blocks),
        batch_(batch),
        queries_(queries),
        highest_limit_(highest_limit(batch, code_)),
        usual_radius_(std::sqrt(std::max(1 - store_.basis().centre_square(), 0.0F))),
        queue_(store_) {
    const Basis& basis = store_.basis();
    for (size_t q = 0; q < queries.size(); ++q) {
      const float* unit = batch.query(queries[q]);
      alignas(kCacheLine) std::array<float, Index::kMaxDim> offset;
      basis.project(unit, 1, round_up(code_.inputs(), Basis::kStep), offset.data());
      code_.make_tables(offset.data(), &tables_[q * code_.table_bytes()]);
      radii_[q] = std::sqrt(std::max(1 - 2 * basis.along_centre(unit) + basis.centre_square(), 1e-12F));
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

  Ranking& ranking(size_t q) const { return batch_.rankings[queries_[q]]; }

  // Query and face are at p and r from the centre, and |p - r|^2 = 2 - 2 score. A code does not hold |r|, so take the
  // length that needs the least cosine, but not one much shorter than both |p| and the usual |r|.
  uint8_t needed_limit(size_t q) const {
    const float p = radii_[q];
    const float gap_square = 2 - 2 * std::max(ranking(q).floor(), -1.0F);
    const float r = std::max(std::sqrt(std::max(p * p - gap_square, 0.0F)), 0.96F * std::min(p, usual_radius_));
    return code_.cost_limit((p * p + r * r - gap_square) / (2 * p * r));
  }

  void update_limit(size_t q) { limits_[q] = std::min(needed_limit(q), highest_limit_); }

  auto scorer() {
    return [this](Candidate candidate) {
      const size_t q = candidate.query;
      const float before = ranking(q).floor();
      batch_.offer(queries_[q], candidate.face);
      if (ranking(q).floor() != before) update_limit(q);
    };
  }
  auto fetcher() {
    return [this](Candidate candidate) {
      if (candidate.cost <= limits_[candidate.query]) queue_.push(candidate, scorer());
    };
  }

  void scan(size_t first_query, size_t first_block, size_t blocks, simd::Prefetch next) {
    const size_t queries = std::min(kQueryGroup, queries_.size() - first_query);
    const auto words = static_cast<uint32_t>(blocks * kCodeBlockFaces / 64);
    store_.kernels().scan_codes({&tables_[first_query * code_.table_bytes()], &limits_[first_query], queries,
                                 blocks_.block(first_block), blocks, code_.bytes(), costs_.data(), hits_.data(), next});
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
    waiting_.push(candidate, fetcher());
  }

  const Store& store_;
  const SignCode& code_;
  const FaceArray<uint8_t, kCodeBlockFaces>& blocks_;
  const Batch& batch_;
  std::span<uint8_t> queries_;  ///< Their places in the batch.
  uint8_t highest_limit_;
  float usual_radius_;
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
  const size_t block_bytes = blocks_.block_bytes();
  const size_t most = kMaxCosts / kCodeBlockFaces / std::clamp<size_t>(queries_.size(), 4, kQueryGroup);
  const size_t tile = groups == 1 ? most : std::clamp<size_t>(batch_.tile_bytes / block_bytes, 1, most);
  for (size_t first = batch_.first_face / kCodeBlockFaces; first < end; first += tile) {
    const size_t blocks = std::min(tile, end - first);
    const size_t share = groups == 1 ? 0 : std::min(tile, end - first - blocks) * block_bytes / groups;
    for (size_t group = 0; group < groups; ++group) {
      scan(group * kQueryGroup, first, blocks, {blocks_.block(first + blocks) + group * share, share});
    }
  }
  queue_.drain(scorer());
  waiting_.drain(fetcher());
  queue_.drain(scorer());
  size_t open = 0;
  for (size_t q = 0; q < queries_.size(); ++q) {
    if (needed_limit(q) > highest_limit_) queries_[open++] = queries_[q];
  }
  return open;
}

/// Out of line, so that a pass is not on the stack during an exact search. Returns the queries that are still open.
[[gnu::noinline]] std::span<uint8_t> run_pass(const Batch& batch, Length length, std::span<uint8_t> queries) {
  return queries.empty() ? queries : queries.first(CodePass(batch, length, queries).run());
}

}  // namespace

void search_fast(const Batch& batch) {
  if (batch.store.codes().signs(Length::whole).coder.bytes() == 0) return search_bytes(batch);
  std::array<uint8_t, Batch::kMaxQueries> places;
  std::iota(places.begin(), places.end(), 0);
  const std::span all = std::span(places).first(batch.rankings.size());
  if (!seeks_one_face(batch)) {
    const size_t opening_end = std::min(batch.first_face + kOpeningFaces, batch.end_face);
    search_bytes(batch.over(batch.first_face, opening_end));
    run_pass(batch.over(opening_end, batch.end_face), Length::whole, all);
    return;
  }
  const std::span open = has_long_codes(batch.store) ? run_pass(batch, Length::glance, all) : all;
  for (const size_t q : run_pass(batch, Length::whole, open)) {
    if (!batch.rankings[q].has_floor()) search_bytes(batch.only(q));  // No face stood out, and there must be an answer.
  }
}

}  // namespace l1face::match
