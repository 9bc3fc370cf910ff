// Exact search for one query, which waits for memory and so reads as few slices of the axis codes as its ranking
// allows. The higher the score to beat, the looser a bound may be. Where no axis code prunes, the int8 scan takes over.
#include <array>

#include "engine/match/byte_search.h"
#include "engine/match/slice_choice.h"

namespace l1face::match {
namespace {

constexpr size_t kTileFaces = 1024;
/// The slices are chosen anew after this many faces at most. Choosing takes as long as scanning a hundred.
constexpr size_t kStretchFaces = 8 * kTileFaces;
/// A tile that lets more through ends its stretch.
constexpr size_t kMostPasses = kTileFaces / 4;
/// A face whose estimate comes this near the ranking, as a share of its loss term, may well enter it, and is scored at
/// once.
constexpr float kPromisingShare = 0.1F;

class AxisSearch {
 public:
  AxisSearch(const Batch& batch, const AxisCodes& axis_codes, const float* offset)
      : store_(batch.store),
        axis_codes_(axis_codes),
        batch_(batch),
        ranking_(batch.rankings[0]),
        query_(axis_codes.prepare(batch.queries, offset)),
        choice_(query_, store_.width(), axis_codes.slice_axes()),
        bytes_(batch),
        queue_(store_) {}

  void run();

 private:
  struct Candidate {
    uint32_t face;
    float bound;
  };

  auto scorer() {
    return [this](Candidate candidate) { batch_.offer(0, candidate.face); };
  }
  auto fetcher() {
    return [this](Candidate candidate) {
      if (candidate.bound >= ranking_.floor()) queue_.push(candidate, scorer());
    };
  }

  /// Returns how many faces passed. If those are too many, it takes none of them.
  size_t scan_tile(size_t slices, size_t first, size_t end) {
    const std::span bounds = std::span(bounds_).first(round_up(end - first, simd::kBlockFaces));
    axis_codes_.bound(query_, slices, first, bounds);
    queue_.drain(scorer());
    const size_t passes = store_.kernels().select(bounds.data(), bounds.size(), ranking_.floor(), positions_.data());
    if (passes > kMostPasses) return passes;
    for (const uint32_t position : std::span(positions_).first(passes)) {
      const Candidate candidate{static_cast<uint32_t>(first + position), bounds[position]};
      if (candidate.face >= end) break;
      if (candidate.bound - (1 - kPromisingShare) * axis_codes_.loss_term(query_, slices, candidate.face) >=
          ranking_.floor()) {
        fetcher()(candidate);
      } else {
        waiting_.push(candidate, fetcher());
      }
    }
    return passes;
  }

  /// Returns where it stopped.
  size_t scan_stretch(size_t slices, size_t first, size_t end) {
    const float floor = ranking_.floor();
    size_t passes = 0;
    for (size_t tile = first; tile < end; tile += kTileFaces) {
      const size_t tile_end = std::min(tile + kTileFaces, end);
      const size_t more = scan_tile(slices, tile, tile_end);
      if (more > kMostPasses) {
        choice_.learn(slices, ranking_.floor(), more, tile_end - tile);
        return scan_bytes(tile, tile_end);
      }
      passes += more;
    }
    if (ranking_.floor() - floor < query_.usual.spread)
      choice_.learn(slices, (floor + ranking_.floor()) / 2, passes, end - first);
    return end;
  }

  size_t scan_bytes(size_t first, size_t end) {
    bytes_.scan(first, end);
    return end;
  }

  const Store& store_;
  const AxisCodes& axis_codes_;
  const Batch& batch_;
  Ranking& ranking_;
  const AxisCodes::Query query_;
  SliceChoice choice_;
  ByteSearch bytes_;
  FetchQueue<Candidate> queue_;
  WaitingList<Candidate> waiting_;
  alignas(kCacheLine) std::array<float, kTileFaces> bounds_;
  std::array<uint32_t, kTileFaces> positions_;
};

void AxisSearch::run() {
  const auto faces = static_cast<float>(batch_.end_face - batch_.first_face);
  for (size_t first = batch_.first_face; first < batch_.end_face;) {
    const size_t done = first - batch_.first_face;
    const size_t end = std::min(first + std::clamp(done, kTileFaces, kStretchFaces), batch_.end_face);
    const size_t slices = choice_.choose(ranking_.floor(), static_cast<float>(done) / faces);
    first = slices == SliceChoice::kNone || !ranking_.has_floor() ? scan_bytes(first, end)
                                                                  : scan_stretch(slices, first, end);
  }
  queue_.drain(scorer());
  waiting_.drain(fetcher());
  queue_.drain(scorer());
}

}  // namespace

void search_axis_codes(const Batch& batch, const AxisCodes& codes) {
  const Basis& basis = batch.store.basis();
  alignas(kCacheLine) std::array<float, kMaxAxes> offset;
  basis.project(batch.queries, 1, basis.axes(), offset.data());
  AxisSearch(batch, codes, offset.data()).run();
}

}  // namespace l1face::match
