#include "engine/match/byte_search.h"

#include <l1face/index.h>

#include <cmath>
#include <numeric>
#include <utility>

namespace l1face::match {
namespace {

using simd::kBlockFaces;
using simd::kQueryGroup;

/// The queries choose their heads anew after this many tiles at most.
constexpr size_t kStretchTiles = 32;

}  // namespace

ByteSearch::ByteSearch(const Batch& batch)
    : batch_(batch),
      codes_(batch.filter.codes ? *batch.filter.codes : batch.store.codes().bytes()),
      kernels_(batch.store.kernels()),
      queue_(batch.store) {
  const Basis& basis = batch.store.basis();
  basis.each_offset({batch.queries, batch.rankings.size() * basis.width()}, [&](size_t q, const float* offset) {
    queries_[q] = codes_.prepare(batch.query(q), offset, &values_[q * basis.width()],
                                 &half_sums_[q * ByteCodes::half_sums_for(basis.width())]);
  });
}

void ByteSearch::scan(size_t first_face, size_t end_face) {
  const size_t end = ceil_div(end_face, kBlockFaces);
  if (batch_.rankings.size() > 1) return scan_together(first_face / kBlockFaces, end);
  // A lone query reads nothing twice, so its tile need not fit any cache.
  for (size_t first = first_face / kBlockFaces; first < end; first += kMaxBounds / kBlockFaces)
    scan_alone(0, first, std::min(kMaxBounds / kBlockFaces, end - first));
}

void ByteSearch::scan_alone(size_t q, size_t first_block, size_t blocks) {
  alignas(kCacheLine) std::array<float, kMaxBounds> bounds;
  std::array<uint32_t, kMaxBounds> positions;
  const float peak = kernels_.bound_scores(
      {queries_[q].rounded, codes_.block(first_block), blocks, batch_.store.width(), bounds.data()});
  const size_t first_face = first_block * kBlockFaces;
  const auto score_from = [&](float least) {
    std::span chosen(positions.data(), kernels_.select(bounds.data(), blocks * kBlockFaces, least, positions.data()));
    while (!chosen.empty() && first_face + chosen.back() >= batch_.end_face) chosen = chosen.first(chosen.size() - 1);
    for (size_t i = 0; i < chosen.size(); ++i) {
      if (i + kFetchedAhead < chosen.size() && bounds[chosen[i + kFetchedAhead]] >= needed(q))
        fetch_face(batch_.store, face_at(first_face + chosen[i + kFetchedAhead]));
      if (std::exchange(bounds[chosen[i]], NAN) >= needed(q)) batch_.offer(q, face_at(first_face + chosen[i]));
    }
  };
  if (peak < needed(q)) return;
  score_from(peak);  // The likeliest face goes first, because its score rules out most of the others.
  score_from(needed(q));
}

size_t ByteSearch::order_queries() {
  const std::span order = std::span(order_).first(batch_.rankings.size());
  const auto rank = [&](size_t q) {
    return batch_.rankings[q].has_floor() ? queries_[q].head_for(batch_.rankings[q].floor()) : ByteCodes::kWhole + 1;
  };
  std::array<size_t, ByteCodes::kWhole + 3> starts{};
  for (size_t q = 0; q < order.size(); ++q) ++starts[rank(q) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (size_t q = 0; q < order.size(); ++q) order[starts[rank(q)]++] = static_cast<uint8_t>(q);
  return starts[ByteCodes::kWhole];
}

void ByteSearch::scan_together(size_t first_block, size_t end_block) {
  constexpr size_t kMostBlocks = simd::kMaxSieved / kQueryGroup / kBlockFaces;
  const size_t tile = std::clamp<size_t>(batch_.tile_bytes / codes_.block_bytes(), 1, kMostBlocks);
  std::array<Group, Batch::kMaxQueries / kQueryGroup> groups;
  for (size_t first = first_block; first < end_block;) {
    const size_t with_floor = order_queries();
    const size_t group_count = ceil_div(with_floor, kQueryGroup);
    for (size_t i = 0; i < group_count; ++i) {
      const size_t end = std::min((i + 1) * kQueryGroup, with_floor);
      const size_t last = order_[end - 1];
      const size_t head = queries_[last].head_for(batch_.rankings[last].floor());
      groups[i] = {i * kQueryGroup, end - i * kQueryGroup, head};
      for (size_t place = groups[i].first; place < end; ++place) {
        const ByteCodes::Query& query = queries_[order_[place]];
        sifted_[place] = {query.rounded, 0, head == ByteCodes::kWhole ? 0 : query.tail_scales[head]};
      }
    }
    const size_t stretch_end = std::min(first + std::clamp(first - first_block, tile, kStretchTiles * tile), end_block);
    while (first < stretch_end) {
      const size_t blocks = std::min(tile, stretch_end - first);
      for (size_t place = with_floor; place < batch_.rankings.size(); ++place) scan_alone(order_[place], first, blocks);
      for (size_t i = 0; i < group_count; ++i) {
        // Each group fetches its share of the next tile.
        const size_t share = std::min(tile, end_block - first - blocks) * codes_.block_bytes() / group_count;
        sift(groups[i], first, blocks, {codes_.block(first + blocks) + i * share, share});
      }
      first += blocks;
    }
  }
  queue_.drain([this](Candidate candidate) { batch_.offer(candidate.query, candidate.face); });
}

void ByteSearch::sift(const Group& group, size_t first_block, size_t blocks, simd::Prefetch next) {
  for (size_t place = group.first; place < group.first + group.count; ++place)
    sifted_[place].needed = needed(order_[place]);
  std::array<simd::SieveHit, simd::kMaxSieved> hits;
  const size_t count =
      kernels_.sift({&sifted_[group.first], group.count, codes_.block(first_block), blocks, batch_.store.width(),
                     codes_.head_values(group.head), group.head % simd::kHeads, hits.data(), next});
  for (const simd::SieveHit& hit : std::span(hits).first(count)) {
    const size_t place = first_block * kBlockFaces + hit.face;
    const uint32_t q = order_[group.first + hit.query];
    if (place >= batch_.end_face || hit.bound < needed(q)) continue;
    queue_.push({static_cast<uint32_t>(face_at(place)), q},
                [this](Candidate candidate) { batch_.offer(candidate.query, candidate.face); });
  }
}

// Out of line, so that it is off the stack before another search starts.
[[gnu::noinline]] void search_bytes(const Batch& batch) { ByteSearch(batch).scan(batch.first_face, batch.end_face); }

}  // namespace l1face::match
